package io.tidemark.e2e.queries;

import static io.tidemark.e2e.support.Databases.connect;
import static io.tidemark.e2e.support.Databases.shopAndWarehouse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Scripts that declare no table. */
class ConnectedDatabasesIT {
    private static final String TABLES =
            """
            CREATE TABLE customers (id int PRIMARY KEY, name varchar(20), region varchar(9));
            CREATE TABLE orders (id int PRIMARY KEY, customer_id int, placed timestamp(3) NULL, total decimal(9, 2), note varchar(9));
            INSERT INTO customers VALUES (1, 'Ann', 'north'), (2, 'Bo', NULL);
            INSERT INTO orders VALUES (1, 1, '2025-01-01 08:00', 5, 'a'), (2, 2, '2025-01-01 08:30', 7, 'b'), (3, 9, '2025-01-01 09:00', 1, 'c')
            """;
    private static final String HOURLY =
            "CREATE STREAM s TRIGGER AT_ONCE INTO dw.hourly AS SELECT _wstart AS hr, sum(total) AS"
                    + " total FROM shop.orders INTERVAL(1h);";

    @TempDir Path folder;

    private Outcome check(String script, String... more) throws IOException {
        Path file = Files.writeString(folder.resolve("checked.sql"), script);
        return Cli.call(
                Stream.concat(Stream.of("check", file.toString()), Stream.of(more))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void targetsAreMadeWithTheKeysOfTheirQueriesOrTakenAsTheyExist(DatabaseProduct product)
            throws Exception {
        Map<String, String> queries =
                Map.of(
                        "copied", "SELECT * FROM @customers",
                        "enriched",
                                "SELECT o.id, c.name, o.total FROM @orders o LEFT JOIN @customers c"
                                        + " ON c.id = o.customer_id",
                        "regions", "SELECT region, count(*) AS n FROM @customers GROUP BY region");
        try (TestDatabase database = TestDatabase.create(product)) {
            database.execute(
                    TABLES
                            + "; CREATE TABLE theirs (amount decimal(20, 2), remark varchar(9)"
                            + " DEFAULT 'kept', order_id int PRIMARY KEY)");
            StringBuilder script =
                    new StringBuilder(shopAndWarehouse(database))
                            .append(
                                    "INSERT INTO dw.theirs SELECT id AS order_id, total AS amount"
                                            + " FROM shop.orders;")
                            .append(
                                    "INSERT INTO dw.versions /*+ OPTIONS('strategy' = 'snapshot')"
                                            + " */ SELECT id, total FROM shop.orders;");
            queries.forEach(
                    (name, query) ->
                            script.append(
                                    "CREATE TABLE dw."
                                            + name
                                            + " AS "
                                            + query.replace("@", "shop.")
                                            + ";"));

            assertThat(check(script.toString()).lines()).hasSize(1);
            assertThatThrownBy(() -> database.rows("SELECT * FROM copied"), "check writes nothing")
                    .isInstanceOf(SQLException.class);

            try (Cli job = Cli.start(folder, script.toString())) {
                job.until(() -> assertThat(database.rows("SELECT id FROM versions")).hasSize(3));
                database.execute(
                        """
                        UPDATE customers SET name = 'Cy', region = 'north' WHERE id = 2; INSERT INTO customers VALUES (9, 'Di', NULL);
                        DELETE FROM orders WHERE id = 1; UPDATE orders SET total = 2 WHERE id = 3
                        """);
                job.until(
                        () -> {
                            assertThat(database.rows("SELECT id, name, region FROM copied"))
                                    .isEqualTo(
                                            database.rows(queries.get("copied").replace("@", "")));
                            assertThat(database.rows("SELECT id, name, total FROM enriched"))
                                    .containsExactly("2,Cy,7.00", "3,Di,2.00");
                            assertThat(database.rows("SELECT region, n FROM regions"))
                                    .containsExactly("north,2", "null,1");
                            assertThat(database.rows("SELECT amount, remark, order_id FROM theirs"))
                                    .containsExactly("2.00,kept,3", "7.00,kept,2");
                            assertThat(
                                            database.rows(
                                                    "SELECT id, total FROM versions WHERE valid_to"
                                                            + " IS NOT NULL"))
                                    .containsExactly("1,5.00", "3,1.00");
                        });
            }
        }
    }

    @Test
    void aMistakeNamesWhatIsNear() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(TABLES + "; ALTER TABLE orders ADD span interval");
            String head = shopAndWarehouse(database);

            assertThat(check(head + "SELECT id FROM shop.order").error(2))
                    .contains("checked.sql:4:");
            assertThat(check(head + "SELECT id FROM shop.ordres").error(2))
                    .contains("checked.sql:4:16", "Did you mean 'orders'?");
            assertThat(check(head + "SELECT totl FROM shop.orders").error(2))
                    .contains("checked.sql:4:8", "Did you mean 'total'");
            assertThat(check(head + "SELECT span FROM shop.orders").lines()).hasSize(1);
            assertThat(check(head + "SELECT id FROM dw.orders").error(2))
                    .contains("can only be written");
            assertThat(check(head + "CREATE TABLE dw.x AS SELECT total FROM shop.orders").error(2))
                    .contains("PRIMARY KEY");
            String copy = "INSERT INTO dw.x SELECT id, total FROM shop.orders;";
            assertThat(check(head + copy + copy).error(2))
                    .contains("earlier statement", "CREATE TABLE dw.x (");
            assertThat(
                            check(
                                            head
                                                    + "CREATE TABLE dw.x (id INT PRIMARY KEY NOT"
                                                    + " ENFORCED, total DOUBLE);"
                                                    + copy
                                                    + copy)
                                    .lines())
                    .hasSize(1);
            String counts =
                    "SELECT customer_id, count(*) AS n FROM shop.orders GROUP BY customer_id";
            assertThat(
                            check(head + "CREATE TABLE dw.x AS " + counts + " UNION ALL " + counts)
                                    .error(2))
                    .contains("PRIMARY KEY");
            assertThat(check(head + "CREATE TABLE dw.x AS " + counts + ", note").error(2))
                    .contains("PRIMARY KEY");
            assertThat(
                            check(
                                            head.replace(
                                                            database.login(),
                                                            "'username' = '"
                                                                    + Servers.GUARDED_USER
                                                                    + "', 'password' ="
                                                                    + " 'wrong-5ecret'")
                                                    + HOURLY)
                                    .error(1))
                    .contains("refused the login")
                    .doesNotContain("5ecret");
        }
    }

    @Test
    void aTablesDefinitionIsShownWithoutItsSecrets() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(TABLES);
            String script =
                    "CREATE DATABASE shop WITH ('connector' = 'capture', 'url' = '%s', 'username' = '%s', 'password' = '%s'); SHOW CREATE TABLE shop.orders;"
                            .formatted(database.url(), Servers.GUARDED_USER, Servers.PASSWORD);

            assertThat(Cli.run(folder, script).out())
                    .contains("`total` DECIMAL(9, 2)", "'password' = '******'")
                    .doesNotContain(Servers.PASSWORD);
        }
    }

    @Test
    void onlyAColumnThatIsUsedMattersToSavedState() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(TABLES);
            String script = shopAndWarehouse(database) + HOURLY;
            String state = folder.resolve("state").toString();
            try (Cli job = Cli.start(folder, script, "--state", state)) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT total FROM hourly"))
                                        .containsExactly("1.00", "12.00"));
            }

            database.execute(
                    "ALTER TABLE orders ALTER note TYPE int USING 0, DROP customer_id, ADD span"
                            + " interval; DELETE FROM orders WHERE id = 1");
            assertThat(check(script, "--against", state).lines())
                    .noneMatch(line -> line.contains("refused"));
            try (Cli job = Cli.start(folder, script, "--state", state)) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT total FROM hourly"))
                                        .containsExactly("1.00", "7.00"));
            }

            database.execute("ALTER TABLE orders ALTER total TYPE decimal(12, 3)");
            Outcome verdict = check(script, "--against", state);
            assertThat(verdict.status()).isOne();
            assertThat(verdict.out()).contains("refused", "--rebuild s");
            try (Cli job = Cli.start(folder, script, "--state", state, "--rebuild", "s")) {
                database.execute("UPDATE orders SET total = 8 WHERE id = 2");
                job.until(
                        () ->
                                assertThat(database.rows("SELECT total::int FROM hourly"))
                                        .containsExactly("1", "8"));
            }

            database.execute("ALTER TABLE orders ALTER total TYPE int");
            assertThat(Cli.run(folder, script, "--state", state).error(1))
                    .contains("table 'shop.orders'", "`total` DECIMAL(12, 3)", "`total` INT");
        }
    }

    @Test
    void aReaderWaitsForItsWriterAndJoinsTheTablesOfOneTopic() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(TABLES);
            String topic = Servers.freshName("shop");
            String kafka = "SET 'tidemark.kafka' = '" + Servers.kafka() + "';";
            String reader =
                    kafka
                            + connect("dw", "merge", database)
                            + """
                            SET 'tidemark.name' = '%1$s-reader';
                            CREATE DATABASE shop WITH ('connector' = 'changelog', 'topic' = '%1$s');
                            CREATE STREAM s INTO dw.hourly AS SELECT _wstart AS hr, c.name, sum(total) AS total
                            FROM shop.orders o JOIN shop.customers c ON c.id = o.customer_id PARTITION BY c.name INTERVAL(1h);
                            """
                                    .formatted(topic);

            assertThat(check(reader).error(2)).contains(topic, "Start the job that writes it");
            try (Cli reading = Cli.start(folder.resolve("reader"), reader)) {
                reading.until(() -> assertThat(reading.err()).contains("Waiting", topic));
                try (Cli writing =
                        Cli.start(
                                folder.resolve("writer"),
                                kafka
                                        + shopAndWarehouse(database)
                                        + "CREATE TOPIC "
                                        + topic
                                        + " AS DATABASE shop;")) {
                    writing.until(
                            () ->
                                    assertThat(database.rows("SELECT name, total FROM hourly"))
                                            .containsExactly("Ann,5.00", "Bo,7.00"));
                    database.execute("UPDATE orders SET customer_id = 1 WHERE id = 2");
                    reading.until(
                            () ->
                                    assertThat(database.rows("SELECT name, total FROM hourly"))
                                            .containsExactly("Ann,12.00"));
                }
            }
        }
    }
}
