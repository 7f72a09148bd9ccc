package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.kafka.Broker;
import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * From a commit in the source to the commit that shows it in the target, through all four jobs. A
 * backlog gives their top rate, and then the source is written at half of that.
 *
 * <p>The figure stands beside the sum of the jobs' checkpoint intervals.
 */
public record Latency(Track track, Broker broker, Postgres postgres) {
    private static final int JOBS = 4;

    /** Each transaction is one second of readings, in event time. */
    private static final int BATCH = Workload.METERS;

    private static final String INSERT =
            "INSERT INTO readings SELECT %1$d * %2$d + i, i, timestamp '2025-01-01' + %1$d *"
                    + " interval '1 s', 210 + (%1$d + i) %% 20 FROM generate_series(0, %2$d - 1) i";

    private static final String DIFFERENCE =
            """
            SELECT count(*) FROM results r FULL JOIN (
                SELECT meter, date_trunc('minute', ts) AS start_time, count(*) AS n, avg(voltage) AS mean, min(voltage) AS low, max(voltage) AS high
                FROM readings WHERE meter >= 0 GROUP BY 1, 2) b USING (meter, start_time)
            WHERE meter >= 0 AND ((r.n, r.low, r.high) IS DISTINCT FROM (b.n, b.low, b.high) OR abs(r.mean - b.mean) > 1e-6)
            """;

    public void run() throws Exception {
        List<Double> percentiles = new ArrayList<>();
        track.race("Four jobs, top rate", Contestant.ours(size -> lap(size, percentiles::add)));
        // The warm-up came first.
        List<Double> timed =
                percentiles.stream().skip(percentiles.size() - track.rounds()).sorted().toList();
        track.scoreboard()
                .note(
                        "Commit to commit, p99, s",
                        "4 checkpoint intervals of 1 s",
                        timed.get(timed.size() / 2),
                        Target.atMost(JOBS + 1));
    }

    private Lap lap(int size, Consumer<Double> percentile) throws Exception {
        int batches = Math.max(size / 5 / BATCH, 2);
        String captured = broker.newTopic();
        String ordered = broker.newTopic();
        String windows = broker.newTopic();
        try (Postgres.Scratch database = postgres.newDatabase()) {
            database.execute(
                    RaceTables.READINGS
                            + "; ALTER TABLE readings REPLICA IDENTITY FULL; "
                            + RaceTables.RESULTS);
            String ingestScript =
                    database.table("readings", Workload.COLUMNS, "capture")
                            + broker.table("copied", Workload.COLUMNS, captured, false)
                            + "INSERT INTO copied SELECT * FROM readings;";
            String watermarkScript =
                    broker.table("readings", Workload.COLUMNS, captured, true)
                            + broker.table("sorted", Workload.COLUMNS, ordered, false)
                            + "CREATE STREAM ordered INTO sorted AS SELECT * FROM readings;";
            String mergeScript =
                    broker.table("windows", WindowTable.COLUMNS, windows, true)
                            + database.table("results", WindowTable.COLUMNS, "merge")
                            + PipelineRace.COPY;
            try (FlinkJob ingest = start(ingestScript);
                    FlinkJob watermark = start(watermarkScript);
                    FlinkJob window = broker.startWindows(ordered, windows, true);
                    FlinkJob merge = start(mergeScript)) {
                Load load = new Load(database, ingest, watermark, window, merge);
                load.write(1, 0);
                load.write(1, 0);
                Lap top = Load.topRate(load.write(batches, 0));
                percentile.accept(Load.p99(load.write(batches, 2 * BATCH / top.rate())));
                return top.withWrong(database.number(DIFFERENCE));
            }
        }
    }

    private static FlinkJob start(String script) throws Exception {
        return FlinkJob.ofScript(script, FlinkJob.CHECKPOINT_EACH_SECOND);
    }

    /** Writes the source, and notes when the target shows each transaction. */
    private static final class Load {
        /**
         * When a transaction was committed in the source, and the stopwatch's reading when it
         * reached the target.
         */
        record Passage(double committedSeconds, Lap arrived) {
            double delaySeconds() {
                return arrived.seconds() - committedSeconds;
            }
        }

        private final Postgres.Scratch database;
        private final FlinkJob[] jobs;
        private int written;

        Load(Postgres.Scratch database, FlinkJob... jobs) {
            this.database = database;
            this.jobs = jobs;
        }

        List<Passage> write(int batches, double periodSeconds) throws Exception {
            int first = written;
            written += batches;
            Stopwatch stopwatch = Stopwatch.start();
            FutureTask<List<Double>> commits =
                    new FutureTask<>(() -> commit(first, periodSeconds, stopwatch));
            new Thread(commits, "source writer").start();
            List<Lap> arrived = new ArrayList<>();
            FlinkJob.await(
                    () -> {
                        long whole =
                                database.number(
                                        "SELECT sum(n) FROM results WHERE meter = " + (BATCH - 1));
                        while (first + arrived.size() < whole) {
                            arrived.add(stopwatch.lap((whole - first) * BATCH));
                        }
                        return whole == written;
                    },
                    jobs);
            List<Double> committed = commits.get();
            return IntStream.range(0, arrived.size())
                    .mapToObj(i -> new Passage(committed.get(i), arrived.get(i)))
                    .toList();
        }

        private List<Double> commit(int first, double periodSeconds, Stopwatch stopwatch)
                throws SQLException {
            List<Double> committed = new ArrayList<>();
            try (Connection source = Postgres.connect(database.url())) {
                for (int batch = first; batch < written; batch++) {
                    LockSupport.parkNanos(
                            (long) (((batch - first) * periodSeconds - stopwatch.seconds()) * 1e9));
                    Sql.execute(source, INSERT.formatted(batch, BATCH));
                    committed.add(stopwatch.seconds());
                }
                // The watermark job holds the newest readings until it sees a newer one.
                Sql.execute(
                        source,
                        "INSERT INTO readings VALUES (-%1$d, -1, timestamp '2025-01-01' + %1$d * interval '1 s', 0)"
                                .formatted(written));
            }
            return committed;
        }

        /**
         * The rate between the target's first and last commit, which leaves out the time in
         * transit. If there was one commit, the rate since the start.
         */
        static Lap topRate(List<Passage> passages) {
            Lap first = passages.get(0).arrived();
            Lap last = passages.get(passages.size() - 1).arrived();
            return first.changes() == last.changes()
                    ? last
                    : new Lap(
                            last.changes() - first.changes(),
                            last.seconds() - first.seconds(),
                            last.cpuSeconds() - first.cpuSeconds(),
                            0,
                            0);
        }

        static double p99(List<Passage> passages) {
            double[] delays =
                    passages.stream().mapToDouble(Passage::delaySeconds).sorted().toArray();
            return delays[(int) Math.ceil(delays.length * 0.99) - 1];
        }
    }
}
