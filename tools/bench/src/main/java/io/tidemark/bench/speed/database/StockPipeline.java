package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.window.StockWindows;
import io.tidemark.cli.console.LogFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The first load's peer, as a process: Flink CDC, {@code GROUP BY} and the JDBC connector in one
 * job.
 */
public final class StockPipeline {
    private StockPipeline() {}

    static String script(LoadedTable table) {
        Postgres.Scratch database = table.database();
        URI server = URI.create(database.url().substring("jdbc:".length()));
        return """
        CREATE TABLE readings (%s) WITH ('connector' = 'postgres-cdc', 'hostname' = '%s', 'port' = '%d',
          'username' = '%s', 'password' = 'unused', 'database-name' = '%s', 'schema-name' = 'public',
          'table-name' = 'readings', 'slot.name' = '%5$s', 'decoding.plugin.name' = 'pgoutput',
          'scan.incremental.snapshot.enabled' = 'true', 'debezium.poll.interval.ms' = '50');
        %s
        INSERT INTO hourly SELECT FLOOR(ts TO HOUR), city, count(*), max(volts) FROM readings GROUP BY FLOOR(ts TO HOUR), city;
        """
                .formatted(
                        table.columns(),
                        server.getHost(),
                        server.getPort(),
                        Postgres.USER,
                        database.name(),
                        database.stockTable("hourly", LoadedTable.RESULT_COLUMNS));
    }

    /** Runs the script of that name until it is killed. */
    public static void main(String[] arguments) throws Exception {
        LogFile.choose();
        try (FlinkJob job =
                FlinkJob.ofStockSql(
                        Files.readString(Path.of(arguments[0])),
                        StockWindows.GROUP_BY.with(FlinkJob.CHECKPOINT_EACH_SECOND).tuning())) {
            job.awaitEnd();
        }
    }
}
