package io.tidemark.bench;

import io.tidemark.cli.local.EmbeddedCluster;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;

/** Stock Flink SQL's correct plan: GROUP BY on the floored time, with mini-batch. */
final class StockContestant implements Contestant {
    private static final Map<String, String> TUNING =
            Map.of(
                    "table.exec.mini-batch.enabled", "true",
                    "table.exec.mini-batch.allow-latency", "1 s",
                    "table.exec.mini-batch.size", "1000000",
                    "table.optimizer.agg-phase-strategy", "ONE_PHASE",
                    "pipeline.object-reuse", "true");

    @Override
    public String name() {
        return "stock Flink SQL";
    }

    @Override
    public double run(boolean byKey, ResultTable results, Path scratch) throws Exception {
        Configuration configuration = Configuration.fromMap(SETTINGS);
        TUNING.forEach(configuration::setString);
        configuration.set(ExecutionConfigOptions.TABLE_EXEC_SOURCE_CDC_EVENTS_DUPLICATE, byKey);
        configuration.set(
                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                "file://" + scratch.resolve("checkpoints"));
        configuration.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(configuration);
        StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
        tables.executeSql(
                "CREATE TABLE readings ("
                        + Workload.COLUMNS
                        + ") WITH ('connector' = 'stock-workload')");
        tables.executeSql(
                "CREATE TABLE results (meter INT, start_time TIMESTAMP(3), n BIGINT, mean DOUBLE,"
                        + " low DOUBLE, high DOUBLE) WITH ('connector' = 'stock-workload')");
        tables.createStatementSet()
                .addInsertSql(
                        """
                        INSERT INTO results
                        SELECT meter, FLOOR(ts TO MINUTE), count(*), avg(voltage), min(voltage), max(voltage)
                        FROM readings GROUP BY meter, FLOOR(ts TO MINUTE)\
                        """)
                .attachAsDataStream();
        StockTables.results = results;
        StreamGraph job = environment.getStreamGraph();
        try (MiniCluster cluster = EmbeddedCluster.startFor(job, configuration, scratch)) {
            cluster.requestJobResult(cluster.submitJob(job).get().getJobID())
                    .get()
                    .toJobExecutionResult(getClass().getClassLoader());
            return Workload.current.elapsedSeconds();
        }
    }
}
