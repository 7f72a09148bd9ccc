package io.tidemark.bench.capture;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.whole;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.support.BenchDatabase;
import io.tidemark.bench.support.HeapUsage;
import io.tidemark.bench.support.ResultTable;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Loads tables with rows of 100 KB and of 10 MB, each of which is larger than the heap at its full
 * size.
 *
 * <p>That is 1.2 GB, and less in proportion with {@code --rows} below 1,000,000. The job has the
 * defaults of {@code tidemark run}. A row's text repeats its id, so it compresses well on disk, and
 * each of its bytes is checked.
 */
public final class LargeRowsBench {
    private static final long FULL_TABLE_BYTES = 1_200_000_000;

    /** With a smaller size of the benchmark, the tables are smaller in proportion. */
    private static final int FULL_SIZE = 1_000_000;

    /** A row's text is its id in so many digits, again and again. */
    private static final int DIGITS = 10;

    private final long tableBytes;
    private final ResultTable report = new ResultTable();

    public LargeRowsBench(int size) {
        this.tableBytes = FULL_TABLE_BYTES / FULL_SIZE * Math.min(size, FULL_SIZE);
    }

    /** Gives whether every result was right. */
    public boolean run(Set<DatabaseProduct> databases) throws Exception {
        BenchDatabase.onEach(
                databases,
                database -> {
                    measure(database, 100_000);
                    measure(database, 10_000_000);
                });
        System.out.printf(
                Locale.ROOT,
                "%nLoading large rows, in a heap of at most %,d MiB%n%n",
                Runtime.getRuntime().maxMemory() >> 20);
        report.print(
                "database",
                "rows",
                "KB each",
                "took, s",
                "times a plain read",
                "heap, MiB",
                "full collections",
                "longest checkpoint, s");
        return report.allRight();
    }

    private void measure(BenchDatabase database, int rowBytes) throws Exception {
        int rows = (int) Math.max(1, tableBytes / rowBytes);
        String table = "documents_" + rowBytes;
        System.err.println("large: filling " + database.product() + " ...");
        create(database, table, rows, rowBytes);
        long readStartMs = System.currentTimeMillis();
        boolean right = countPlainly(database, table, rowBytes) == rows;
        long readMs = Math.max(1, System.currentTimeMillis() - readStartMs);

        String script =
                """
                CREATE TABLE documents (id INT PRIMARY KEY NOT ENFORCED, body STRING)
                WITH ('connector' = 'capture', 'url' = '%s', 'username' = '%s', 'table-name' = '%s');
                SELECT * FROM documents;
                """
                        .formatted(database.url(), database.user(), table);
        AtomicLong changes = new AtomicLong();
        Set<Integer> intact = ConcurrentHashMap.newKeySet();
        ManagementFactory.getMemoryMXBean().gc();
        long collectionsBefore = HeapUsage.fullCollections();
        try (FlinkJob job =
                FlinkJob.ofScript(
                        script,
                        FlinkJob.CHECKPOINT_EACH_SECOND,
                        (row, added) -> {
                            if (added
                                    && isIntact(
                                            row.getInt(0), row.getString(1).toBytes(), rowBytes)) {
                                intact.add(row.getInt(0));
                            }
                            changes.incrementAndGet();
                        })) {
            right &= FlinkJob.await(job::isRunning, job);
            long startMs = System.currentTimeMillis();
            AtomicLong heapBytes = new AtomicLong();
            right &=
                    FlinkJob.await(
                            () -> {
                                heapBytes.accumulateAndGet(HeapUsage.afterCollection(), Math::max);
                                return changes.get() >= rows;
                            },
                            job);
            double tookMs = (double) (System.currentTimeMillis() - startMs);
            double checkpointMs = job.longestCheckpointMs(startMs);
            System.err.println(
                    "large: "
                            + report.add(
                                    right && intact.size() == rows && changes.get() == rows,
                                    database.product().toString(),
                                    whole(rows),
                                    whole(rowBytes / 1000.0),
                                    format("%.1f", tookMs / 1000),
                                    format("%.1f", tookMs / (double) readMs),
                                    String.valueOf(heapBytes.get() >> 20),
                                    String.valueOf(HeapUsage.fullCollections() - collectionsBefore),
                                    format("%.1f", checkpointMs / 1000)));
        }
        Sql.execute(database.connection(), "DROP TABLE " + table);
    }

    private static void create(BenchDatabase database, String table, int rows, int rowBytes)
            throws SQLException {
        Connection connection = database.connection();
        Sql.execute(
                connection,
                "CREATE TABLE %s (id int PRIMARY KEY, body %s)"
                        .formatted(
                                table,
                                database.product() == DatabaseProduct.MYSQL ? "longtext" : "text"));
        Sql.execute(
                connection,
                "INSERT INTO %s SELECT i, repeat(lpad(concat(i), %d, '0'), %d) FROM %s"
                        .formatted(
                                table,
                                DIGITS,
                                rowBytes / DIGITS,
                                Numbers.between(1, rows, database.product(), connection)));
    }

    /** The baseline: one query that streams the rows, and counts those that are intact. */
    private static int countPlainly(BenchDatabase database, String table, int rowBytes)
            throws SQLException {
        int intact = 0;
        database.connection().setAutoCommit(false);
        try (Statement query = database.connection().createStatement()) {
            query.setFetchSize(
                    database.product() == DatabaseProduct.MYSQL
                            ? Integer.MIN_VALUE
                            : 10_000_000 / rowBytes);
            try (ResultSet rows = query.executeQuery("SELECT id, body FROM " + table)) {
                while (rows.next()) {
                    intact +=
                            isIntact(rows.getInt(1), rows.getString(2).getBytes(UTF_8), rowBytes)
                                    ? 1
                                    : 0;
                }
            }
        }
        database.connection().setAutoCommit(true);
        return intact;
    }

    private static boolean isIntact(int id, byte[] body, int length) {
        return body.length == length
                && Integer.parseInt(new String(body, 0, DIGITS, UTF_8)) == id
                && Arrays.equals(body, 0, length - DIGITS, body, DIGITS, length);
    }
}
