package io.tidemark.bench.capture;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.support.BenchDatabase;
import io.tidemark.bench.support.ResultTable;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.ingest.table.CaptureMethod;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Captures one large table by each method on each database, beside a plain read of it.
 *
 * <p>The job has the Flink settings of the races. After the snapshot, one transaction updates a
 * tenth of the rows; for the method {@code id} it inserts as many.
 */
public final class CaptureBench {
    private final int rows;
    private final List<CaptureMethod> methods;
    private final Map<String, String> settings;
    private final ResultTable report = new ResultTable();

    /** The table has {@code rows} rows, and the timed transaction writes a tenth as many. */
    public CaptureBench(int rows, List<CaptureMethod> methods, Map<String, String> settings) {
        this.rows = rows;
        // ID runs last, because its transaction adds rows to the table.
        this.methods =
                methods.stream()
                        .sorted(Comparator.comparing(method -> method == CaptureMethod.ID))
                        .toList();
        this.settings = settings;
    }

    /** Gives whether every result was right. */
    public boolean run(Set<DatabaseProduct> databases) throws Exception {
        BenchDatabase.onEach(databases, this::measure);
        System.out.printf(
                Locale.ROOT,
                "%nCapturing %,d rows and a transaction of %,d, in a heap of at most %,d MiB%n%n",
                rows,
                rows / 10,
                Runtime.getRuntime().maxMemory() >> 20);
        report.print(
                "database",
                "method",
                "snapshot rows/s",
                "of a plain read",
                "heap, MiB",
                "transaction rows/s",
                "heap, MiB");
        return report.allRight();
    }

    private void measure(BenchDatabase database) throws Exception {
        Readings source =
                new Readings(
                        database.product(), database.url(), database.user(), database.connection());
        String product = source.product().toString();
        System.err.println("capture: filling " + product + " ...");
        source.create(rows);
        source.indexCursors();
        Readings.Total expected = source.total();
        long startNs = System.nanoTime();
        boolean right = source.readPlainly().equals(expected);
        double plainSeconds = (double) (System.nanoTime() - startNs) / 1e9;
        add(right, product, "plain read", whole(rows / plainSeconds), "", "", "", "");
        int written = rows / 10;
        for (CaptureMethod method : methods) {
            CaptureRun.Costs costs = new CaptureRun().run(source, method, written, settings);
            add(
                    costs.snapshot().right() && costs.transaction().right(),
                    product,
                    method.toString(),
                    whole(rows / costs.snapshot().seconds()),
                    format("%.2f", plainSeconds / costs.snapshot().seconds()),
                    String.valueOf(costs.snapshot().heapBytes() >> 20),
                    whole(written / costs.transaction().seconds()),
                    String.valueOf(costs.transaction().heapBytes() >> 20));
        }
    }

    private void add(boolean right, String... cells) {
        System.err.println("capture: " + report.add(right, cells));
    }
}
