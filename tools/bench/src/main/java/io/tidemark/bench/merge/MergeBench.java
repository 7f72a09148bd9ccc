package io.tidemark.bench.merge;

import io.tidemark.cli.local.WorkFolder;
import io.tidemark.cli.output.TextTable;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.ClickHouseServer;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Commits one large checkpoint into each database, and then small ones into that table. */
public final class MergeBench {
    private static final int COMMITS = 15;

    private final int rows;
    private final List<List<String>> large = new ArrayList<>();
    private final List<List<String>> small = new ArrayList<>();
    private boolean allRight = true;

    /** The checkpoint has half as many changes as the table has rows in the end. */
    public MergeBench(int rows) {
        this.rows = rows;
    }

    /** Gives whether every result was right. */
    public boolean run(Set<DatabaseProduct> databases) throws Exception {
        if (databases.contains(DatabaseProduct.POSTGRESQL)) {
            try (WorkFolder folder = WorkFolder.temporary();
                    PostgresServer server = PostgresServer.start(folder.path(), Ports.free());
                    Connection connection =
                            DriverManager.getConnection(
                                    server.jdbcUrl("postgres"), "postgres", "")) {
                measure(MergeDatabase.of(server.jdbcUrl("postgres"), "postgres", connection));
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
                                    "--sync-binlog=0",
                                    "--cte-max-recursion-depth=" + rows);
                    Connection connection = server.connect("mysql")) {
                Sql.execute(connection, "CREATE DATABASE bench; USE bench");
                measure(MergeDatabase.of(server.jdbcUrl("bench"), "root", connection));
            }
        }
        if (databases.contains(DatabaseProduct.CLICKHOUSE) && ClickHouseServer.isInstalled()) {
            try (WorkFolder folder = WorkFolder.temporary();
                    ClickHouseServer server = ClickHouseServer.start(folder.path())) {
                measure(
                        MergeDatabase.of(
                                server.jdbcUrl("default"),
                                "default",
                                sql -> server.send("default", sql)));
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%nMerging one checkpoint of %,d changes, in a heap of at most %,d MiB%n%n",
                rows / 2,
                Runtime.getRuntime().maxMemory() >> 20);
        TextTable.print(
                List.of("database", "changes/s", "of its own INSERT", "heap, MiB", "result"),
                large,
                System.out);
        System.out.printf(Locale.ROOT, "%nA commit of 100 changes, median of %d%n%n", COMMITS);
        TextTable.print(
                List.of(
                        "database",
                        "changes",
                        "empty, ms",
                        String.format(Locale.ROOT, "%,d rows, ms", rows),
                        "ratio",
                        "result"),
                small,
                System.out);
        return allRight;
    }

    private void measure(MergeDatabase warehouse) throws Exception {
        long changes = rows / 2;
        long keys = changes - changes / 10;
        LargeCheckpoint checkpoint = LargeCheckpoint.run(warehouse, "large", changes, keys);
        long startNs = System.nanoTime();
        warehouse.fill("large", keys, rows);
        double peerRate = (double) (rows - keys) * 1e9 / (double) (System.nanoTime() - startNs);
        double rate = (double) changes / checkpoint.seconds();
        add(
                large,
                warehouse,
                checkpoint.right(),
                String.format(Locale.ROOT, "%,.0f", rate),
                String.format(Locale.ROOT, "%.3f", rate / peerRate),
                String.valueOf(checkpoint.heapBytes() >> 20));
        warehouse.compact("large");
        for (SmallCommits.Mix mix : SmallCommits.Mix.values()) {
            if (mix != SmallCommits.Mix.MARKED || warehouse.isClickHouse()) {
                compare(warehouse, mix);
            }
        }
    }

    /** The two tables take turns, so that a slow spell of the machine hits both. */
    private void compare(MergeDatabase warehouse, SmallCommits.Mix mix) throws SQLException {
        try (SmallCommits empty = new SmallCommits(warehouse, "small", mix);
                SmallCommits full = new SmallCommits(warehouse, "large", mix)) {
            warehouse.execute("TRUNCATE TABLE small");
            for (int i = 0; i < COMMITS; i++) {
                empty.commit(rows);
                full.commit(rows);
            }
            add(
                    small,
                    warehouse,
                    empty.isRight() && full.isRight(),
                    mix.title,
                    String.format(Locale.ROOT, "%.1f", empty.medianMs()),
                    String.format(Locale.ROOT, "%.1f", full.medianMs()),
                    String.format(Locale.ROOT, "%.1f", full.medianMs() / empty.medianMs()));
        }
    }

    private void add(
            List<List<String>> report, MergeDatabase warehouse, boolean right, String... cells) {
        List<String> line = new ArrayList<>(List.of(cells));
        line.add(0, warehouse.database().product().toString());
        line.add(right ? "right" : "WRONG");
        System.err.println("merge: " + String.join("  ", line));
        report.add(line);
        allRight &= right;
    }
}
