package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.TimedProcess;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.cli.local.WorkFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/**
 * Three tables of a shop, joined into revenue for each hour and category, by whole processes with
 * default settings: from the start of the command until the target is right after a burst.
 *
 * <p>At the usual size there are 250,000 orders, 750,000 items and 1,000 products. The burst
 * refunds 5% of the orders, deletes 2% of the items and moves 1% of the products. The peer is Flink
 * CDC with Flink's joins and {@code GROUP BY}, in mini-batches.
 */
public record JoinRace(Track track, Postgres postgres) {
    private static final String FROM =
            " FROM @orders o JOIN @items i ON i.order_id = o.id JOIN @products p ON p.id ="
                    + " i.product_id WHERE o.status = 'paid'";
    private static final String BURST =
            """
            UPDATE orders SET status = 'refunded' WHERE id % 20 = 3;
            UPDATE products SET category = 'sale' WHERE id % 100 = 1;
            DELETE FROM items WHERE id % 50 = 7
            """;

    public void run() throws Exception {
        TimedProcess.buildTidemark();
        track.duel(
                "Three tables from PostgreSQL, joined",
                Contestant.ours(size -> lap(size / 2, true)),
                Contestant.peer("stock pipeline", size -> lap(size / 2, false)),
                Target.atLeast(2));
    }

    private Lap lap(int rows, boolean ours) throws Exception {
        try (Postgres.Scratch database = postgres.newDatabase();
                WorkFolder work = WorkFolder.temporary()) {
            create(database, rows / 4);
            Path script =
                    Files.writeString(
                            work.path().resolve(database.name() + ".sql"),
                            ours ? ourScript(database) : stockScript(database));
            try (TimedProcess job =
                    ours
                            ? TimedProcess.tidemark(work.path(), List.of("run", script.toString()))
                            : TimedProcess.java(
                                    work.path(), StockPipeline.class, script.toString())) {
                long wrong = job.lapUntilRight(rows, () -> wrong(database, "loaded")).wrong();
                database.execute(BURST);
                Lap lap = job.lapUntilRight(rows, () -> wrong(database, "burst"));
                return lap.withWrong(wrong + lap.wrong());
            }
        }
    }

    /** Flink CDC needs whole old rows in the log, so both contestants get them. */
    private static void create(Postgres.Scratch database, int orders) throws SQLException {
        database.execute(
                """
                CREATE TABLE products AS SELECT n::bigint AS id, 'category ' || n %% 20 AS category FROM generate_series(0, 999) n;
                CREATE TABLE orders AS SELECT n::bigint AS id, (timestamp '2025-01-01' + n * 168.0 / %1$d * interval '1 h')::timestamp(3) AS placed,
                  CASE WHEN n %% 10 = 0 THEN 'new' ELSE 'paid' END AS status FROM generate_series(0, %1$d - 1) n;
                CREATE TABLE items AS SELECT n::bigint AS id, n / 3::bigint AS order_id, abs(hashint4(n) %% 1000)::bigint AS product_id, 1 + n %% 4 AS qty,
                  (abs(hashint4(-n) %% 9000) / 100.0)::numeric(10, 2) AS price FROM generate_series(0, 3 * %1$d - 1) n;
                CREATE TABLE revenue (hr timestamp(3), category text, revenue numeric(38, 2), PRIMARY KEY (category, hr))
                """
                        .formatted(orders));
        for (String table : List.of("products", "orders", "items")) {
            database.execute(
                    "ALTER TABLE "
                            + table
                            + " ADD PRIMARY KEY (id), REPLICA IDENTITY FULL; CREATE TABLE copy_"
                            + table
                            + " AS TABLE "
                            + table);
        }
        database.execute(BURST.replaceAll("(UPDATE|FROM) ", "$1 copy_"));
        database.execute("VACUUM ANALYZE");
        // Flink CDC's three sources would each create it, and two would fail.
        database.execute("CREATE PUBLICATION dbz_publication FOR TABLE products, orders, items");
        recompute(database, "loaded", "");
        recompute(database, "burst", "copy_");
        database.execute("CHECKPOINT");
    }

    private static void recompute(Postgres.Scratch database, String name, String prefix)
            throws SQLException {
        database.execute(
                "CREATE TABLE %s AS SELECT date_trunc('hour', placed) AS hr, category, sum(qty * price) AS revenue%s GROUP BY 1, 2"
                        .formatted(name, FROM.replace("@", prefix)));
    }

    private static long wrong(Postgres.Scratch database, String right) throws SQLException {
        return database.number(
                "SELECT count(*) FROM revenue t FULL JOIN "
                        + right
                        + " r USING (category, hr) WHERE t.revenue IS DISTINCT FROM r.revenue");
    }

    private static String ourScript(Postgres.Scratch database) {
        return database.connect("shop", "capture")
                + database.connect("dw", "merge")
                + "CREATE STREAM hourly INTO dw.revenue AS SELECT _wstart AS hr, p.category,"
                + " sum(i.qty * i.price) AS revenue"
                + FROM.replace("@", "shop.")
                + " PARTITION BY p.category INTERVAL(1h);";
    }

    private static String stockScript(Postgres.Scratch database) {
        String key = ", PRIMARY KEY (id) NOT ENFORCED";
        return database.stockSource("products", "id BIGINT, category STRING" + key)
                + database.stockSource(
                        "orders", "id BIGINT, placed TIMESTAMP(3), status STRING" + key)
                + database.stockSource(
                        "items",
                        "id BIGINT, order_id BIGINT, product_id BIGINT, qty INT, price DECIMAL(10,"
                                + " 2)"
                                + key)
                + database.stockTable(
                        "revenue",
                        "hr TIMESTAMP(3), category STRING, revenue DECIMAL(38, 2), PRIMARY KEY"
                                + " (category, hr) NOT ENFORCED")
                + "INSERT INTO revenue SELECT FLOOR(o.placed TO HOUR), p.category, sum(i.qty *"
                + " i.price)"
                + FROM.replace("@", "")
                + " GROUP BY FLOOR(o.placed TO HOUR), p.category;";
    }
}
