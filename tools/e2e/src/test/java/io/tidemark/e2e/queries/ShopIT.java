package io.tidemark.e2e.queries;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** sql/shop.sql in a process of its own, against PostgreSQL's answer to its two queries. */
class ShopIT {
    private static final String FILTER = " AND i.qty > 1";
    private static final String REVENUE =
            """
            SELECT date_trunc('hour', placed, 'UTC'), p.category, sum(i.qty * i.price)
            FROM orders o JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id
            WHERE o.status = 'paid'%s GROUP BY 1, 2 HAVING sum(i.qty * i.price) > 500
            """;

    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void itEqualsPostgresqlAfterRefundsDeletesACrashAndAnAddedFilter(int parallelism)
            throws Exception {
        try (TestDatabase shop = TestDatabase.create()) {
            shop.execute(Files.readString(Project.SQL.resolve("postgres/shop.sql")));
            shop.execute(
                    """
                    INSERT INTO products (name, category, attributes)
                    SELECT 'p' || n, 'c' || n % 4, jsonb_build_object('size', n) FROM generate_series(1, 40) n
                    """);
            sell(shop, 0, 1_500);
            Path script = Files.copy(Project.SQL.resolve("shop.sql"), folder.resolve("shop.sql"));
            String name = Servers.freshName("shop");

            try (Child job = start(shop, name, parallelism)) {
                job.until(() -> assertRight(shop, ""));
                correct(shop, 0);
                job.until(() -> assertRight(shop, ""));
                correct(shop, 1);
                job.kill();
            }
            correct(shop, 2);
            try (Child job = start(shop, name, parallelism)) {
                job.until(() -> assertRight(shop, ""));
                assertThat(job.interrupt().err())
                        .contains("stopped with savepoint")
                        .doesNotContain("rejected");
            }

            Files.writeString(
                    script,
                    Files.readString(script)
                            .replace("o.status = 'paid'", "o.status = 'paid'" + FILTER));
            assertThat(
                            Cli.call(
                                            arguments(
                                                    shop,
                                                    name,
                                                    "check",
                                                    "--against",
                                                    folder.resolve("state").toString()))
                                    .out())
                    .contains("refused", "WHERE", "--rebuild hourly");
            correct(shop, 3);
            try (Child job = start(shop, name, parallelism, "--rebuild", "hourly")) {
                job.until(() -> assertRight(shop, FILTER));
                correct(shop, 4);
                job.until(() -> assertRight(shop, FILTER));
                // Healing, behind the join.
                shop.execute("TRUNCATE order_items");
                sell(shop, 100, 800);
                job.until(() -> assertRight(shop, FILTER));
            }
            assertThat(Cli.call(arguments(shop, name, "verify", "--settle", "0")).status())
                    .isZero();
        }
    }

    /** Orders of three items, two minutes apart. */
    private static void sell(TestDatabase shop, int first, int orders) throws SQLException {
        shop.execute(
                """
                WITH placed AS (
                  INSERT INTO orders (status, placed, shipping)
                  SELECT (enum_range(NULL::order_status))[least(n %% 5 + 1, 2)], timestamptz '2025-06-01 08:00Z' + n * interval '2 min', '{"express": true}'
                  FROM generate_series(%d, %d) n RETURNING id, extract(epoch FROM placed)::bigint / 120 AS n)
                INSERT INTO order_items (order_id, product_id, qty, price)
                SELECT placed.id, p.id, 1 + (n + line) %% 3, 15 + (n * line) %% 1900 / 100.0
                FROM placed, generate_series(1, 3) line, products p WHERE p.name = 'p' || 1 + (n * 7 + line * 11) %% 40
                """
                        .formatted(first, first + orders - 1));
    }

    /** Refunds, deletes that cascade, products in other categories, and late orders. */
    private static void correct(TestDatabase shop, int round) throws SQLException {
        shop.execute(
                """
                UPDATE orders SET status = 'refunded' WHERE extract(epoch FROM placed)::bigint / 120 %% 23 = %1$d;
                DELETE FROM orders WHERE extract(epoch FROM placed)::bigint / 120 %% 41 = %1$d;
                DELETE FROM order_items WHERE price = 16 + %1$d;
                UPDATE products SET category = 'c%2$d', attributes = '{}' WHERE name LIKE 'p%%%1$d'
                """
                        .formatted(round, (round + 2) % 5));
        sell(shop, 300 * round, 100);
    }

    private static void assertRight(TestDatabase shop, String filter) throws SQLException {
        assertThat(shop.rows("SELECT hr, category, revenue FROM revenue"))
                .hasSizeGreaterThan(10)
                .isEqualTo(shop.rows(REVENUE.formatted(filter)));
        assertThat(shop.rows("SELECT d, orders FROM daily"))
                .isEqualTo(
                        shop.rows(
                                "SELECT date_trunc('day', placed), count(*) FROM orders GROUP BY"
                                        + " 1"));
    }

    private Child start(TestDatabase shop, String name, int parallelism, String... more)
            throws IOException {
        List<String> all = new ArrayList<>(List.of(arguments(shop, name, "run", more)));
        all.addAll(
                List.of(
                        "--state",
                        folder.resolve("state").toString(),
                        "-D",
                        "parallelism.default=" + parallelism));
        return Child.tidemark(folder, Map.of(), all.toArray(String[]::new));
    }

    private String[] arguments(TestDatabase shop, String name, String command, String... more) {
        return Stream.concat(
                        Stream.of(
                                command,
                                folder.resolve("shop.sql").toString(),
                                "-D",
                                "DB_URL=" + shop.url(),
                                "-D",
                                "DW_URL=" + shop.url(),
                                "-D",
                                "tidemark.name=" + name),
                        Stream.of(more))
                .toArray(String[]::new);
    }
}
