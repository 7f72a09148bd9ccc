package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.RowTable;
import io.tidemark.bench.speed.workload.Workload;
import java.util.Map;
import org.apache.flink.util.function.FunctionWithException;

/**
 * A quarter of the usual changes go from memory into a table with their key.
 *
 * <p>The peer is the JDBC connector, at least once, with rewritten batches of 50,000. Merge writes
 * each row twice, to the stage and then to the target, which is the price of exactly once.
 */
public record MergeRace(Track track, Postgres postgres) {
    private static final String COPY = "INSERT INTO readings SELECT * FROM changes;";

    public void run() throws Exception {
        track.duel(
                "Merge into PostgreSQL",
                Contestant.ours(size -> lap(size, MergeRace::ours)),
                Contestant.peer("JDBC connector", size -> lap(size, MergeRace::stock)),
                Target.atLeast(0.9));
    }

    private Lap lap(
            int size, FunctionWithException<Postgres.Scratch, FlinkJob, Exception> contestant)
            throws Exception {
        Workload workload = Workload.changing(size / 4);
        try (Postgres.Scratch database = postgres.newDatabase();
                Playback playback = Playback.of(workload)) {
            database.execute(RaceTables.READINGS);
            try (FlinkJob job = contestant.apply(database)) {
                return playback.lapOf(job)
                        .withWrong(RaceTables.wrongReadings(database, new RowTable(workload)));
            }
        }
    }

    private static FlinkJob ours(Postgres.Scratch database) throws Exception {
        return FlinkJob.ofScript(
                "CREATE TABLE changes (%s) WITH ('connector' = 'workload', 'deduplicate' = 'false');"
                                .formatted(Workload.COLUMNS)
                        + database.table("readings", Workload.COLUMNS, "merge")
                        + COPY,
                Map.of());
    }

    private static FlinkJob stock(Postgres.Scratch database) throws Exception {
        return FlinkJob.ofStockSql(
                "CREATE TABLE changes (%s) WITH ('connector' = 'stock-workload');"
                                .formatted(Workload.COLUMNS)
                        + database.stockTable("readings", Workload.COLUMNS)
                        + COPY,
                Map.of());
    }
}
