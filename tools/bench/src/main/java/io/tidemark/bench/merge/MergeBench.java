package io.tidemark.bench.merge;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.support.BenchDatabase;
import io.tidemark.bench.support.ResultTable;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.sandbox.ClickHouseServer;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;

/** Commits one large checkpoint into each database, and then small ones into that table. */
public final class MergeBench {
    private static final int COMMITS = 15;

    private final int rows;
    private final ResultTable large = new ResultTable();
    private final ResultTable small = new ResultTable();

    /** The checkpoint has half as many changes as the table has rows in the end. */
    public MergeBench(int rows) {
        this.rows = rows;
    }

    /** Gives whether every result was right. */
    public boolean run(Set<DatabaseProduct> databases) throws Exception {
        BenchDatabase.onEach(
                databases,
                database -> measure(MergeDatabase.of(database)),
                "--cte-max-recursion-depth=" + rows);
        if (databases.contains(DatabaseProduct.CLICKHOUSE) && ClickHouseServer.isInstalled()) {
            try (WorkFolder folder = WorkFolder.temporary();
                    ClickHouseServer server = ClickHouseServer.start(folder.path())) {
                String url = server.jdbcUrl("default");
                measure(MergeDatabase.of(url, "default", sql -> server.send("default", sql)));
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%nMerging one checkpoint of %,d changes, in a heap of at most %,d MiB%n%n",
                rows / 2,
                Runtime.getRuntime().maxMemory() >> 20);
        large.print("database", "changes/s", "of its own INSERT", "heap, MiB");
        System.out.printf(Locale.ROOT, "%nA commit of 100 changes, median of %d%n%n", COMMITS);
        small.print("database", "changes", "empty, ms", whole(rows) + " rows, ms", "ratio");
        return large.allRight() && small.allRight();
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
                checkpoint.right(),
                warehouse.name(),
                whole(rate),
                format("%.3f", rate / peerRate),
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
                    empty.isRight() && full.isRight(),
                    warehouse.name(),
                    mix.title,
                    format("%.1f", empty.medianMs()),
                    format("%.1f", full.medianMs()),
                    format("%.1f", full.medianMs() / empty.medianMs()));
        }
    }

    private static void add(ResultTable report, boolean right, String... cells) {
        System.err.println("merge: " + report.add(right, cells));
    }
}
