package io.tidemark.bench.speed.database;

import static java.util.Objects.requireNonNull;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Standing;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What a change costs where results depend on the row before. One meter has a reading every 6
 * minutes.
 *
 * <p>Each time runs from a commit until the result equals PostgreSQL's {@code lag}, so ours include
 * a wait of up to 0.4 s for the next emit. {@code delta} for each hour is corrected beside itself
 * with a twentieth of the history. {@code diff} for each of 1,500 rows is purged beside Flink's
 * {@code LAG} over the same source.
 */
public record CounterRace(Track track, Postgres postgres) {
    private static final int PURGED = 1_000;

    /** Flink's LAG takes time by the square of this. */
    private static final int ROWS_BEFORE_PURGE = 1_500;

    private static final String STEPS =
            "SELECT id, coalesce(kwh - lag(kwh) OVER (ORDER BY ts), 0) AS step FROM readings";

    /**
     * One kind of lap.
     *
     * @param statements end with a SELECT of the result
     * @param reference the same result from PostgreSQL
     */
    private record Course(String statements, String reference) {}

    private static final Course HOURS =
            new Course(
                    """
                    CREATE STREAM s TRIGGER AT_ONCE INTO hours AS SELECT min(id) / 10 AS hr, delta(kwh) AS step FROM grid.readings PARTITION BY meter INTERVAL(1h);
                    SELECT hr, step FROM hours;
                    """,
                    "SELECT id / 10, sum(step) FROM (" + STEPS + ") steps GROUP BY 1");
    private static final Course DIFF =
            new Course(
                    """
                    CREATE STREAM s INTO steps AS SELECT id, diff(kwh) AS step FROM grid.readings PARTITION BY meter;
                    SELECT id, coalesce(step, 0) FROM steps;
                    """,
                    STEPS);
    private static final Course LAG =
            new Course(
                    "SELECT id, coalesce(kwh - LAG(kwh) OVER (PARTITION BY meter ORDER BY ts), 0)"
                            + " FROM grid.readings;",
                    STEPS);

    public void run() throws Exception {
        Map<String, Double> sent = new HashMap<>();
        List<Standing> histories =
                track.race(
                        "Changed readings under delta",
                        Contestant.ours("a short history", size -> correct(size, 1, sent)),
                        Contestant.ours("20 times the history", size -> correct(size, 20, sent)));
        track.scoreboard()
                .note(
                        "Changed readings, 20 times the history",
                        "a short history",
                        histories.get(1).rate() / histories.get(0).rate(),
                        Target.atLeast(0.5));
        track.scoreboard()
                .note(
                        "Results sent for a changed reading",
                        "",
                        requireNonNull(sent.get("changed")),
                        Target.atMost(2));

        String purge = "DELETE FROM readings WHERE id < " + PURGED;
        track.duel(
                "Purging 1,000 readings",
                Contestant.ours(
                        size ->
                                lap(
                                        DIFF,
                                        ROWS_BEFORE_PURGE,
                                        purge,
                                        PURGED,
                                        each -> sent.put("ours", each))),
                Contestant.peer(
                        "Flink's LAG",
                        size ->
                                lap(
                                        LAG,
                                        ROWS_BEFORE_PURGE,
                                        purge,
                                        PURGED,
                                        each -> sent.put("Flink's", each))),
                null);
        track.scoreboard()
                .note(
                        "Results sent for a purged reading",
                        "",
                        requireNonNull(sent.get("ours")),
                        Target.atMost(1.01));
        track.scoreboard()
                .note(
                        "Results sent for a purged reading by Flink's LAG",
                        "",
                        requireNonNull(sent.get("Flink's")),
                        null);
    }

    /**
     * Changes the last reading of every other hour, over as long a time in the middle of either
     * history.
     */
    private Lap correct(int size, int times, Map<String, Double> sent) throws Exception {
        int changed = Math.max(size / 800, 1);
        int first = 20 * changed * (times / 2);
        return lap(
                HOURS,
                20 * changed * times,
                "UPDATE readings SET kwh = kwh + 1 WHERE id %% 20 = 9 AND id BETWEEN %d AND %d"
                        .formatted(first, first + 20 * changed),
                changed,
                each -> sent.merge("changed", each, Math::max));
    }

    /**
     * From the commit of one statement until the result is right. {@code sent} gets the results for
     * each of its rows.
     */
    private Lap lap(Course course, int rows, String statement, int changed, Consumer<Double> sent)
            throws Exception {
        try (Postgres.Scratch database = postgres.newDatabase()) {
            database.execute(
                    """
                    CREATE TABLE readings AS SELECT n::bigint AS id, 1 AS meter, (timestamp '2010-01-01' + n * interval '6 min')::timestamp(3) AS ts,
                      7::bigint * n + n %% 5 AS kwh FROM generate_series(0, %d - 1) n;
                    ALTER TABLE readings ADD PRIMARY KEY (id); ANALYZE readings
                    """
                            .formatted(rows));
            JudgedNumbers result = new JudgedNumbers();
            result.expect(database, course.reference);
            try (FlinkJob job =
                    FlinkJob.ofChanges(
                            database.connect("grid", "capture") + course.statements,
                            FlinkJob.CHECKPOINT_EACH_SECOND,
                            result)) {
                FlinkJob.await(() -> result.wrong() == 0, job);
                // So that no change of the load is counted.
                job.longestCheckpointMs(0);
                database.execute("BEGIN; " + statement);
                result.expect(database, course.reference);
                Stopwatch stopwatch = Stopwatch.start();
                database.execute("COMMIT");
                FlinkJob.await(() -> result.wrong() == 0, job);
                Lap lap = stopwatch.lap(changed);
                job.longestCheckpointMs(0);
                sent.accept((double) result.changes() / changed);
                return lap.withWrong(result.wrong());
            }
        }
    }
}
