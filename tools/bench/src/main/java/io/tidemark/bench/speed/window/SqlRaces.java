package io.tidemark.bench.speed.window;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.cli.local.WorkFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Ordinary SQL over a workload from memory: standard windows, and a join.
 *
 * <ul>
 *   <li>{@code standard}: {@code TUMBLE} and {@code date_trunc} under {@code GROUP BY}, without the
 *       key index, against our own {@code CREATE STREAM} with the same trigger.
 *   <li>{@code join}: the workload joined with two tables of 500 rows, against Flink's joins and
 *       {@code GROUP BY} in mini-batches.
 * </ul>
 */
public record SqlRaces(Track track) {
    private static final String AGGREGATES = "count(*), avg(voltage), min(voltage), max(voltage)";
    private static final String READINGS =
            "CREATE TABLE readings ("
                    + Workload.COLUMNS
                    + ") WITH ('connector' = 'workload', 'deduplicate' = 'false');";

    /** Each meter has a site of its own number, so the windows are those of the other races. */
    private static final String JOINED =
            " FROM readings r JOIN meters m ON m.id = r.meter JOIN sites s ON s.id = m.site";

    private static final Target AS_FAST = Target.atLeast(0.9);

    public void standardWindows() throws Exception {
        String stream =
                "CREATE STREAM minutes %s INTO results AS SELECT meter, _wstart, "
                        + AGGREGATES
                        + " FROM readings PARTITION BY meter INTERVAL(1m); SELECT * FROM results;";
        // Both sides run the same code, so whichever went first would pay for compiling it.
        var unused = lap(track.changes(), stream.formatted(""));
        track.duel(
                "TUMBLE on our engine",
                Contestant.ours(
                        size ->
                                lap(
                                        size,
                                        "SELECT meter, window_start, "
                                                + AGGREGATES
                                                + " FROM TUMBLE(TABLE readings, DESCRIPTOR(ts),"
                                                + " INTERVAL '1' MINUTE) GROUP BY meter,"
                                                + " window_start, window_end;")),
                Contestant.ours("CREATE STREAM", size -> lap(size, stream.formatted(""))),
                AS_FAST);
        track.duel(
                "date_trunc on our engine",
                Contestant.ours(
                        size ->
                                lap(
                                        size,
                                        "SELECT meter, date_trunc('minute', ts), "
                                                + AGGREGATES
                                                + " FROM readings GROUP BY meter,"
                                                + " date_trunc('minute', ts);")),
                Contestant.ours(
                        "CREATE STREAM", size -> lap(size, stream.formatted("TRIGGER AT_ONCE"))),
                AS_FAST);
    }

    public void join() throws Exception {
        String dimension =
                "CREATE TABLE %s (id INT, site AS id) WITH ('connector' = 'datagen',"
                    + " 'fields.id.kind' = 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '"
                        + (Workload.METERS - 1)
                        + "');";
        StockWindows stock =
                StockWindows.GROUP_BY.of(
                        "SELECT s.site, FLOOR(ts TO MINUTE), "
                                + AGGREGATES
                                + JOINED
                                + " GROUP BY s.site, FLOOR(ts TO MINUTE)");
        try (WorkFolder folder = WorkFolder.temporary()) {
            Path rows =
                    Files.write(
                            folder.path().resolve("rows.jsonl"),
                            IntStream.range(0, Workload.METERS)
                                    .mapToObj(id -> "{\"id\":%d,\"site\":%1$d}".formatted(id))
                                    .toList());
            String ours =
                    """
                    CREATE TABLE meters (id INT, site INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '%s');
                    CREATE TABLE sites LIKE meters;
                    CREATE STREAM minutes TRIGGER AT_ONCE INTO results AS SELECT s.site, _wstart, %s%s PARTITION BY s.site INTERVAL(1m);
                    SELECT * FROM results;
                    """
                            .formatted(rows, AGGREGATES, JOINED);
            track.duel(
                    "Three tables from memory, joined",
                    Contestant.ours(size -> lap(size, ours)),
                    Contestant.peer(
                            "stock join and GROUP BY",
                            size ->
                                    stock.run(
                                            Workload.changing(size),
                                            dimension.formatted("meters")
                                                    + dimension.formatted("sites"))),
                    Target.atLeast(2));
        }
    }

    private static Lap lap(int size, String statements) throws Exception {
        Workload workload = Workload.changing(size);
        WindowTable results = new WindowTable(workload, 1);
        try (Playback playback = Playback.of(workload);
                FlinkJob job = FlinkJob.ofScript(READINGS + statements, Map.of(), results)) {
            return playback.lapOf(job).withWrong(results.wrong()).withState(job.stateBytes());
        }
    }
}
