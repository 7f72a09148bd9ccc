package io.tidemark.bench.capture;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.support.BenchDatabase;
import io.tidemark.bench.support.ResultTable;
import io.tidemark.common.change.Change;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.ingest.table.CaptureMethod;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * Loads a table by its log, and then alters it so that one row in a hundred has another value, of
 * which the log says nothing.
 *
 * <p>The job has the defaults of {@code tidemark run}, so it takes a checkpoint every second. A
 * heal must send exactly as many rows as differ.
 *
 * <ul>
 *   <li>First load: from when the job's tasks run until the last row has come.
 *   <li>Noticed after: from the end of the {@code ALTER TABLE} until the scan starts.
 *   <li>Heal: from then until the scan has ended, with its search for deleted rows.
 *   <li>Rows sent: the metric {@code rowsMended}, which counts ahead of the key index.
 *   <li>Longest checkpoint: Flink's end-to-end duration, of all checkpoints during that step and
 *       the first after it. It grows with the table, and varies much.
 * </ul>
 */
public final class HealBench {
    private final int rows;
    private final ResultTable report = new ResultTable();
    private volatile Readings.Total captured = Readings.Total.EMPTY;
    private volatile long changes;

    public HealBench(int rows) {
        this.rows = rows;
    }

    /** Gives whether every result was right. */
    public boolean run(Set<DatabaseProduct> databases) throws Exception {
        BenchDatabase.onEach(databases, this::measure);
        System.out.printf(
                Locale.ROOT,
                "%nHealing %,d rows, in a heap of at most %,d MiB%n%n",
                rows,
                Runtime.getRuntime().maxMemory() >> 20);
        report.print(
                "database",
                "step",
                "noticed after, s",
                "took, s",
                "times a plain read",
                "times the load",
                "rows that differ",
                "rows sent",
                "longest checkpoint, s");
        return report.allRight();
    }

    private void measure(BenchDatabase database) throws Exception {
        Readings source =
                new Readings(
                        database.product(), database.url(), database.user(), database.connection());
        String product = source.product().toString();
        System.err.println("heal: filling " + product + " ...");
        source.create(rows);
        Readings.Total before = source.total();
        long differing = source.countOutliers();
        long readStartMs = System.currentTimeMillis();
        boolean readRight = source.readPlainly().equals(before);
        double readMs = (double) Math.max(1, System.currentTimeMillis() - readStartMs);
        add(readRight, product, "plain read", "", seconds(readMs), "", "", "", "", "");

        captured = Readings.Total.EMPTY;
        changes = 0;
        try (FlinkJob job =
                FlinkJob.ofChanges(
                        source.script(CaptureMethod.LOG), TableGauges.SETTINGS, this::apply)) {
            boolean loaded = await(job::isRunning, job);
            long loadStartMs = System.currentTimeMillis();
            loaded &=
                    await(
                            () -> changes >= rows && TableGauges.read(CaptureMetrics.RUNNING) == 0,
                            job);
            double loadMs = (double) (System.currentTimeMillis() - loadStartMs);
            String loadCheckpoint = seconds(job.longestCheckpointMs(loadStartMs));
            add(
                    loaded && captured.equals(before) && changes == rows,
                    product,
                    "first load",
                    "",
                    seconds(loadMs),
                    format("%.1f", loadMs / readMs),
                    "",
                    whole(rows),
                    whole((double) changes),
                    loadCheckpoint);

            source.clampOutliers();
            long alteredMs = System.currentTimeMillis();
            boolean healed =
                    await(
                            () ->
                                    TableGauges.read(CaptureMetrics.RUNNING)
                                                    + TableGauges.read(CaptureMetrics.HEALS)
                                            > 0,
                            job);
            long noticedMs = System.currentTimeMillis();
            healed =
                    healed
                            && await(
                                    () ->
                                            TableGauges.read(CaptureMetrics.HEALS) > 0
                                                    && TableGauges.read(CaptureMetrics.RUNNING)
                                                            == 0,
                                    job);
            double healMs = (double) (System.currentTimeMillis() - noticedMs);
            String healCheckpoint = seconds(job.longestCheckpointMs(alteredMs));
            // Counted ahead of the key index too, which would hide a row that was sent in vain.
            long sent = TableGauges.read(CaptureMetrics.MENDED);
            add(
                    healed
                            && captured.equals(source.total())
                            && sent == differing
                            && changes - rows == differing,
                    product,
                    "heal",
                    seconds((double) (noticedMs - alteredMs)),
                    seconds(healMs),
                    format("%.1f", healMs / readMs),
                    format("%.2f", healMs / loadMs),
                    whole((double) differing),
                    whole((double) sent),
                    healCheckpoint);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the job's one sink writes.
    private void apply(Change change) {
        captured = captured.plus(change);
        changes++;
    }

    /** Waits for as long as rows still come. */
    private boolean await(Callable<Boolean> condition, FlinkJob job) throws Exception {
        for (long seen = -1; seen != changes; ) {
            seen = changes;
            if (FlinkJob.await(condition, job)) {
                return true;
            }
        }
        return false;
    }

    private static String seconds(double ms) {
        return format("%.1f", ms / 1000);
    }

    private void add(boolean right, String... cells) {
        System.err.println("heal: " + report.add(right, cells));
    }
}
