package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.RowReceiver;
import io.tidemark.bench.speed.race.Standing;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.Workload;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A running job reads one transaction of a tenth of the usual changes from PostgreSQL's log.
 *
 * <p>This is the race {@code cdc}. Our job has its key index, and the peer is Flink CDC's source
 * alone.
 */
public record CaptureRace(Track track, Postgres postgres) {
    private static final String INSERT =
            "INSERT INTO readings SELECT i, i %% 500, timestamp '2025-01-01' + i / 500 * interval"
                    + " '1 s', 210 + i %% 20 FROM generate_series(%d, %d) i";

    private interface Capture {
        FlinkJob start(Postgres.Scratch database, RowReceiver rows) throws Exception;
    }

    public void run() throws Exception {
        List<Standing> both =
                track.race(
                        "Log capture",
                        Contestant.ours(size -> lap(size / 10, CaptureRace::ours)),
                        Contestant.peer("bare Flink CDC", size -> lap(size / 10, BareCdc::start)));
        double ratio = both.get(1).rate() / both.get(0).rate();
        track.scoreboard().note("Log capture, time", "bare Flink CDC", ratio, Target.atMost(1.1));
    }

    private Lap lap(int rows, Capture capture) throws Exception {
        BitSet missing = new BitSet();
        missing.set(1, rows + 1);
        AtomicLong last = new AtomicLong(Long.MIN_VALUE);
        RowReceiver receiver =
                (row, added) -> {
                    long id = row.getLong(0);
                    if (id > 0) {
                        boolean right =
                                added
                                        && row.getInt(1) == id % 500
                                        && row.getDouble(3) == (double) (210 + id % 20);
                        missing.set((int) id, !right);
                    }
                    last.set(id);
                };
        try (Postgres.Scratch database = postgres.newDatabase()) {
            database.execute(RaceTables.READINGS + "; ALTER TABLE readings REPLICA IDENTITY FULL");
            database.execute(INSERT.formatted(-1, -1));
            try (FlinkJob job = capture.start(database, receiver)) {
                // One row through the snapshot, and one through the log.
                FlinkJob.await(() -> last.get() == -1, job);
                database.execute(INSERT.formatted(0, 0));
                FlinkJob.await(() -> last.get() == 0, job);
                database.execute(INSERT.formatted(1, rows));
                Stopwatch stopwatch = Stopwatch.start();
                FlinkJob.await(() -> last.get() == rows, job);
                return stopwatch.lap(rows).withWrong(missing.cardinality());
            }
        }
    }

    private static FlinkJob ours(Postgres.Scratch database, RowReceiver rows) throws Exception {
        return FlinkJob.ofScript(
                database.table("readings", Workload.COLUMNS, "capture") + "SELECT * FROM readings;",
                FlinkJob.CHECKPOINT_EACH_SECOND,
                rows);
    }
}
