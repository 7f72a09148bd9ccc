package io.tidemark.e2e.queries;

import static java.util.stream.Collectors.joining;

import io.tidemark.e2e.support.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Three tables of a shop, and random changes to them. Rows need not have a match in the others. */
final class RandomShop {
    private static final int CUSTOMERS = 12;
    private static final int ORDERS = 150;
    private static final int ITEMS = 400;

    private final TestDatabase database;
    private final Random random;

    RandomShop(TestDatabase database, Random random) throws SQLException {
        this.database = database;
        this.random = random;
        database.execute(
                """
                CREATE TYPE status AS ENUM ('new', 'paid', 'refunded');
                CREATE TABLE customers (id int PRIMARY KEY, region text, tier int NOT NULL);
                CREATE TABLE orders (id int PRIMARY KEY, customer_id int, status status NOT NULL, placed timestamp(3) NOT NULL,
                  paid_at timestamp(3), total numeric(9, 2), points int);
                CREATE TABLE items (id int PRIMARY KEY, order_id int, qty int, price numeric(7, 2) NOT NULL);
                CREATE SCHEMA dw
                """);
        change(1_200);
    }

    /** In transactions of one to twenty statements. */
    void change(int statements) throws SQLException {
        for (int left = statements; left > 0; ) {
            int size = 1 + random.nextInt(20);
            database.execute(Stream.generate(this::statement).limit(size).collect(joining(";")));
            left -= size;
        }
    }

    private String statement() {
        return switch (random.nextInt(10)) {
            case 0 ->
                    statement(
                            "customers",
                            CUSTOMERS,
                            id ->
                                    Map.of(
                                            "region",
                                            orNull("'r" + random.nextInt(3) + "'"),
                                            "tier",
                                            random.nextInt(3)));
            case 1, 2, 3, 4 -> statement("orders", ORDERS, this::order);
            default ->
                    statement(
                            "items",
                            ITEMS,
                            id ->
                                    Map.of(
                                            "order_id",
                                            orNull(random.nextInt(ORDERS)),
                                            "qty",
                                            orNull(random.nextInt(6)),
                                            "price",
                                            random.nextInt(5_000) / 100.0));
        };
    }

    /** Many orders are placed at one time, or on a window's bound. No two are paid at one time. */
    private Map<String, Object> order(int id) {
        return Map.of(
                "customer_id", orNull(random.nextInt(CUSTOMERS)),
                "status", List.of("'new'", "'paid'", "'paid'", "'refunded'").get(random.nextInt(4)),
                "placed", time(),
                "paid_at", orNull(time() + " + interval '" + id + " ms'"),
                "total", orNull(random.nextInt(20_000) / 100.0),
                "points", orNull(random.nextInt(40) - 5));
    }

    /** Around the end of a week, a month and a year. */
    private String time() {
        return "timestamp '2023-12-30 12:00' + interval '" + 15 * random.nextInt(240) + " min'";
    }

    private Object orNull(Object value) {
        return random.nextInt(8) == 0 ? "NULL" : value;
    }

    private String statement(String table, int ids, IntFunction<Map<String, Object>> rows) {
        int id = random.nextInt(ids);
        Map<String, Object> row = new TreeMap<>(rows.apply(id));
        String column = List.copyOf(row.keySet()).get(random.nextInt(row.size()));
        return switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM %s WHERE id = %d".formatted(table, id);
            case 1, 2, 3 ->
                    "UPDATE %s SET %s = %s WHERE id = %d"
                            .formatted(table, column, row.get(column), id);
            default ->
                    "INSERT INTO %s (id, %s) VALUES (%d, %s) ON CONFLICT DO NOTHING"
                            .formatted(
                                    table,
                                    String.join(", ", row.keySet()),
                                    id,
                                    row.values().stream()
                                            .map(String::valueOf)
                                            .collect(joining(", ")));
        };
    }
}
