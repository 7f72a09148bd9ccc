package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.kafka.Broker;
import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.window.StockWindows;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.util.function.FunctionWithException;

/**
 * Two jobs, from a topic of changes through a topic of windows into a table, until that table is
 * right.
 *
 * <p>The peer is made of {@code debezium-json}, {@code GROUP BY}, {@code upsert-kafka} and the JDBC
 * connector.
 */
public record PipelineRace(Track track, Broker broker, Postgres postgres) {
    static final String COPY = "INSERT INTO results SELECT * FROM windows;";

    private static final String UPSERTS =
            "'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'";

    /** Polling more often would take CPU from the jobs. */
    private static final Duration POLL_PERIOD = Duration.ofMillis(100);

    public void run() throws Exception {
        track.duel(
                "Kafka to window to Kafka to PostgreSQL",
                Contestant.ours(this::ours),
                Contestant.peer("stock parts", this::stock),
                Target.atLeast(5));
    }

    private Lap ours(int size) throws Exception {
        String changes = broker.changes(size);
        String topic = broker.newTopic();
        return lap(
                size,
                database ->
                        FlinkJob.ofScript(
                                broker.table("windows", WindowTable.COLUMNS, topic, false)
                                        + database.table("results", WindowTable.COLUMNS, "merge")
                                        + COPY,
                                FlinkJob.CHECKPOINT_EACH_SECOND),
                () -> broker.startWindows(changes, topic, false));
    }

    private Lap stock(int size) throws Exception {
        String changes = broker.changes(size);
        String topic = broker.newTopic();
        StockWindows plan = StockWindows.GROUP_BY.with(FlinkJob.CHECKPOINT_EACH_SECOND);
        String source =
                "'connector' = 'kafka', 'format' = 'debezium-json', 'scan.startup.mode' ="
                        + " 'earliest-offset'";
        String sink =
                "%s, 'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = '%s'"
                        .formatted(UPSERTS, topic);
        String windows =
                broker.stockTable("readings", Workload.COLUMNS, changes, source)
                        + broker.stockTable("windows", WindowTable.COLUMNS, topic, sink)
                        + "INSERT INTO windows %s;".formatted(plan.query());
        return lap(
                size,
                database ->
                        FlinkJob.ofStockSql(
                                broker.stockTable("windows", WindowTable.COLUMNS, topic, UPSERTS)
                                        + database.stockTable("results", WindowTable.COLUMNS)
                                        + COPY,
                                FlinkJob.CHECKPOINT_EACH_SECOND),
                () -> FlinkJob.ofStockSql(windows, plan.tuning()));
    }

    private Lap lap(
            int size,
            FunctionWithException<Postgres.Scratch, FlinkJob, Exception> mergeJob,
            Callable<FlinkJob> windowJob)
            throws Exception {
        WindowTable right = new WindowTable(Workload.changing(size), 1);
        long readings = right.rows();
        try (Postgres.Scratch database = postgres.newDatabase()) {
            database.execute(RaceTables.RESULTS);
            try (FlinkJob merge = mergeJob.apply(database);
                    FlinkJob windows = windowJob.call()) {
                FlinkJob.await(windows::isRunning, windows);
                Stopwatch stopwatch = Stopwatch.start();
                FlinkJob.await(
                        () -> {
                            LockSupport.parkNanos(POLL_PERIOD.toNanos());
                            return RaceTables.countedReadings(database) == readings
                                    && RaceTables.wrongResults(database, right) == 0;
                        },
                        merge,
                        windows);
                return stopwatch.lap(size).withWrong(RaceTables.wrongResults(database, right));
            }
        }
    }
}
