package io.tidemark.bench.capture;

import io.tidemark.cli.local.WorkFolder;
import io.tidemark.cli.output.TextTable;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Captures one large table by each method on each database, beside a plain read of it. */
public final class CaptureBench {
    private final int rows;
    private final List<CaptureMethod> methods;
    private final Map<String, String> settings;
    private final List<List<String>> report = new ArrayList<>();
    private boolean allRight = true;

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
        if (databases.contains(DatabaseProduct.POSTGRESQL)) {
            try (WorkFolder folder = WorkFolder.temporary();
                    PostgresServer server = PostgresServer.start(folder.path(), Ports.free());
                    Connection connection =
                            DriverManager.getConnection(
                                    server.jdbcUrl("postgres"), "postgres", "")) {
                measure(
                        new Readings(
                                DatabaseProduct.POSTGRESQL,
                                server.jdbcUrl("postgres"),
                                "postgres",
                                connection));
            }
        }
        if (databases.contains(DatabaseProduct.MYSQL) && MySqlServer.isInstalled()) {
            try (WorkFolder folder = WorkFolder.temporary();
                    MySqlServer server =
                            MySqlServer.start(
                                    folder.path(),
                                    "--innodb-buffer-pool-size=2G",
                                    "--innodb-redo-log-capacity=1G",
                                    "--innodb-flush-log-at-trx-commit=0",
                                    "--sync-binlog=0");
                    Connection connection = server.connect("mysql")) {
                Sql.execute(connection, "CREATE DATABASE bench; USE bench");
                measure(
                        new Readings(
                                DatabaseProduct.MYSQL,
                                server.jdbcUrl("bench"),
                                "root",
                                connection));
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%nCapturing %,d rows and a transaction of %,d, in a heap of at most %,d MiB%n%n",
                rows,
                rows / 10,
                Runtime.getRuntime().maxMemory() >> 20);
        TextTable.print(
                List.of(
                        "database",
                        "method",
                        "snapshot rows/s",
                        "of a plain read",
                        "heap, MiB",
                        "transaction rows/s",
                        "heap, MiB",
                        "result"),
                report,
                System.out);
        return allRight;
    }

    private void measure(Readings source) throws Exception {
        System.err.println("capture: filling " + source.product() + " ...");
        source.create(rows);
        Readings.Total expected = source.total();
        long startNs = System.nanoTime();
        boolean right = source.readPlainly().equals(expected);
        double plainSeconds = (double) (System.nanoTime() - startNs) / 1e9;
        add(source, "plain read", rate(rows, plainSeconds), "", "", "", "", resultCell(right));
        for (CaptureMethod method : methods) {
            CaptureRun.Costs costs = new CaptureRun().run(source, method, rows / 10, settings);
            add(
                    source,
                    method.toString(),
                    rate(rows, costs.snapshot().seconds()),
                    String.format(Locale.ROOT, "%.2f", plainSeconds / costs.snapshot().seconds()),
                    String.valueOf(costs.snapshot().heapBytes() >> 20),
                    rate(rows / 10, costs.transaction().seconds()),
                    String.valueOf(costs.transaction().heapBytes() >> 20),
                    resultCell(costs.snapshot().right() && costs.transaction().right()));
        }
    }

    private void add(Readings source, String... cells) {
        List<String> line =
                Stream.concat(Stream.of(source.product().toString()), Stream.of(cells)).toList();
        System.err.println("capture: " + String.join("  ", line));
        report.add(line);
    }

    private static String rate(int count, double seconds) {
        return String.format(Locale.ROOT, "%,.0f", count / seconds);
    }

    private String resultCell(boolean right) {
        allRight &= right;
        return right ? "right" : "WRONG";
    }
}
