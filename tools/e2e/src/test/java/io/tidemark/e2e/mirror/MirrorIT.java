package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A whole database follows its source's rows and columns, from each database into each. */
class MirrorIT {
    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, POSTGRESQL",
        "POSTGRESQL, MYSQL",
        "POSTGRESQL, CLICKHOUSE",
        "MYSQL, POSTGRESQL",
        "MYSQL, MYSQL",
        "MYSQL, CLICKHOUSE"
    })
    void rowsTablesAndColumnsFlowWhileTheJobRuns(DatabaseProduct from, DatabaseProduct to)
            throws Exception {
        try (Mirrored mirror = new Mirrored(from, to)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    "CREATE TABLE orders (id int PRIMARY KEY, note varchar(5), total decimal(6, 2), paid boolean, legacy int, placed %s)"
                            .formatted(shop.pick("timestamptz", "timestamp(6) NULL")));
            shop.execute(
                    "CREATE TABLE items (order_id int, sku varchar(10), qty int, PRIMARY KEY (sku,"
                            + " order_id))");
            shop.execute("CREATE TABLE unused (id int PRIMARY KEY)");
            mirror.createBag("visits", "page varchar(10), n int");
            shop.execute(
                    "INSERT INTO orders VALUES (1, 'a', 1.50, true, 7, '2025-06-01 08:00:00.25'),"
                            + " (2, '北京', NULL, false, 8, NULL)");
            shop.execute("INSERT INTO items VALUES (1, 'x', 2), (1, 'X2', 3)");
            shop.execute(
                    "INSERT INTO visits VALUES ('home', 1), ('home', 1), ('home', 1), (NULL,"
                            + " NULL)");

            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(mirror::assertAllEqual);

                shop.execute(
                        "UPDATE orders SET total = 2.25 WHERE id = 2; UPDATE items SET sku = 'y'"
                                + " WHERE sku = 'x'; DELETE FROM items WHERE qty = 3");
                shop.execute(
                        shop.pick(
                                "DELETE FROM visits WHERE ctid = (SELECT min(ctid) FROM visits"
                                        + " WHERE n = 1)",
                                "DELETE FROM visits WHERE n = 1 LIMIT 1"));
                shop.execute(
                        "UPDATE visits SET page = 'cart' WHERE n IS NULL; INSERT INTO visits VALUES"
                                + " ('cart', NULL)");
                job.until(mirror::assertAllEqual);

                shop.execute(
                        "ALTER TABLE orders ADD status varchar(10) NOT NULL DEFAULT 'it''s new',"
                                + " ADD seen boolean DEFAULT true, ADD memo text");
                shop.execute("ALTER TABLE orders RENAME COLUMN total TO amount");
                shop.execute(
                        shop.pick(
                                "ALTER TABLE orders ALTER note TYPE varchar(20), ALTER id TYPE"
                                        + " bigint, ALTER amount TYPE decimal(12, 4)",
                                "ALTER TABLE orders MODIFY note varchar(20), MODIFY id bigint,"
                                        + " MODIFY amount decimal(12, 4)"));
                shop.execute(
                        "INSERT INTO orders (id, note, amount, status) VALUES (5000000000, 'longer"
                                + " than five', 12345678.1234, 'paid')");
                shop.execute(
                        "ALTER TABLE visits ADD weight int DEFAULT 3; CREATE TABLE later (id int"
                                + " PRIMARY KEY, v int); INSERT INTO later VALUES (1, 1)");
                shop.execute("TRUNCATE items");
                job.until(mirror::assertAllEqual);
                assertThat(
                                mirror.rows(
                                        "SELECT * FROM "
                                                + mirror.target.merged("orders")
                                                + " WHERE id = 1"))
                        .as("renamed, and not added")
                        .containsExactly("1,a,1.5,1,7,2025-06-01T08:00:00.250,it's new,1,null");

                shop.execute(
                        "ALTER TABLE orders DROP legacy; UPDATE orders SET note = 'b' WHERE id = 1;"
                                + " DROP TABLE later");
                shop.execute("ALTER TABLE visits DROP n");
                job.until(mirror::assertAllEqual);
                job.until(() -> assertThat(job.err()).contains("later is gone. Its copy stays"));
                assertThat(mirror.rows("SELECT id, legacy FROM " + mirror.target.merged("orders")))
                        .containsExactly("1,7", "2,8", "5000000000,null");
                assertThat(mirror.rows("SELECT v FROM later")).containsExactly("1");
                job.until(
                        () ->
                                assertThat(
                                                mirror.rows(
                                                        "SELECT page, n FROM "
                                                                + mirror.target.tables().stream()
                                                                        .filter(
                                                                                table ->
                                                                                        table
                                                                                                .startsWith(
                                                                                                        "visits_until_"))
                                                                        .collect(joining(","))))
                                        .containsExactly(
                                                "cart,null", "cart,null", "home,1", "home,1"));

                shop.execute("ALTER TABLE orders ADD legacy varchar(3) DEFAULT 'new'");
                job.until(mirror::assertAllEqual);
                assertThat(
                                mirror.rows(
                                        "SELECT legacy_dropped_1 FROM "
                                                + mirror.target.merged("orders")
                                                + " WHERE id < 3"))
                        .containsExactly("7", "8");

                Outcome verified = Cli.verify(folder);
                assertThat(verified.lines()).isEmpty();
                assertThat(verified.err())
                        .contains("dw.orders: 3 equal", "dw.visits: 4 equal", "dw.unused: 0 equal");
                assertThat(mirror.rows("SELECT detail FROM tidemark_rejects")).isEmpty();
                assertThat(job.err()).doesNotContain("stopped", "restart");
            }
        }
    }

    @Test
    void twoJobsCarryTheSchemaThroughATopicWhichOtherReadersCanUseToo() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    "CREATE TABLE orders (id int PRIMARY KEY, total numeric(6, 2), token uuid,"
                            + " placed timestamptz); INSERT INTO orders VALUES (1, 1.50,"
                            + " gen_random_uuid(), '2025-06-01 08:00Z')");
            mirror.createBag("visits", "page text");
            shop.execute("INSERT INTO visits VALUES ('home'), ('home')");

            try (Cli ingest = Cli.start(folder.resolve("ingest"), mirror.ingest());
                    Cli merge = Cli.start(folder.resolve("merge"), mirror.merge())) {
                merge.until(mirror::assertAllEqual);
                shop.execute(
                        "ALTER TABLE orders RENAME token TO code; ALTER TABLE orders ADD tags"
                            + " text[] DEFAULT '{a,b}'; INSERT INTO orders VALUES (2, 3), (3, 4)");
                shop.execute(
                        "DELETE FROM orders WHERE id = 3; UPDATE visits SET page = 'cart'; CREATE"
                            + " TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1)");
                merge.until(mirror::assertAllEqual);

                assertThat(
                                mirror.rows(
                                        "SELECT attname, format_type(atttypid, NULL) FROM"
                                            + " pg_attribute WHERE attrelid = 'orders'::regclass"
                                            + " AND attnum > 0"))
                        .containsExactly(
                                "code,uuid",
                                "id,integer",
                                "placed,timestamp with time zone",
                                "tags,text[]",
                                "total,numeric");
                assertThat(
                                Cli.call(
                                                "verify",
                                                folder.resolve("ingest/job.sql").toString(),
                                                folder.resolve("merge/job.sql").toString(),
                                                "--settle",
                                                "0")
                                        .lines())
                        .isEmpty();
                assertThat(Cli.verify(folder.resolve("merge")).error(2))
                        .contains("Name the script that writes that topic too");
                assertThat(
                                Cli.call(
                                                "subscribe",
                                                mirror.job,
                                                "-D",
                                                "bootstrap.servers=" + Servers.kafka(),
                                                "--until-end")
                                        .lines())
                        .anyMatch(line -> line.startsWith("#") && line.contains("tags"))
                        .anyMatch(line -> line.startsWith("-D"));

                String reader =
                        "SET 'tidemark.kafka' = '%s'; CREATE DATABASE changes WITH ('connector' ="
                            + " 'changelog', 'topic' = '%s', 'bounded' = 'true'); SELECT id, total,"
                            + " placed FROM changes.orders;";
                assertThat(
                                Cli.run(
                                                folder.resolve("reader"),
                                                reader.formatted(Servers.kafka(), mirror.job),
                                                "--output",
                                                "csv")
                                        .lines())
                        .containsExactly(
                                "id,total,placed", "1,1.50,2025-06-01 08:00:00Z", "2,3.00,");
                assertThat(Cli.rejects(folder)).isEmpty();
                assertThat(ingest.err()).doesNotContain("stopped");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = DatabaseProduct.class,
            names = {"POSTGRESQL", "MYSQL"})
    void whatIsExcludedIsNeverRead(DatabaseProduct product) throws Exception {
        try (Mirrored mirror = new Mirrored(product, product)) {
            TestDatabase shop = mirror.source;
            for (String table : List.of("users", "users_tmp", "other")) {
                shop.execute(
                        "CREATE TABLE %s (id int PRIMARY KEY, name text, secret text); INSERT INTO %1$s VALUES (1, 'a', 'hush')"
                                .formatted(table));
            }
            String user = shop.createUser();
            shop.execute(
                    shop.pick(
                                    "ALTER ROLE %1$s REPLICATION; GRANT SELECT (id, name) ON users"
                                            + " TO %1$s",
                                    "GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO"
                                            + " %1$s; GRANT SELECT ON users TO %1$s")
                            .formatted(user));
            String admin =
                    mirror.shop(
                                    "'tables' = 'users.*'",
                                    "'exclude-tables' = '.*_tmp'",
                                    "'exclude-columns' = 'users\\.secret'")
                            + mirror.copyOf("shop");
            Cli.call(
                            "capture",
                            "install",
                            Files.writeString(folder.resolve("admin.sql"), admin).toString())
                    .lines();

            try (Cli job =
                    Cli.start(
                            folder,
                            admin.replaceFirst(
                                    Pattern.quote(shop.login()), TestDatabase.loginAs(user)))) {
                job.until(
                        () ->
                                assertThat(mirror.rows("SELECT * FROM users"))
                                        .containsExactly("1,a"));
                shop.execute("UPDATE users SET name = 'b', secret = 'shh'");
                job.until(
                        () ->
                                assertThat(mirror.rows("SELECT * FROM users"))
                                        .containsExactly("1,b"));
                assertThat(mirror.target.tables())
                        .filteredOn(table -> !table.startsWith("tidemark_"))
                        .containsExactly("users");
                shop.execute(
                        shop.pick("GRANT SELECT ON users TO " + user + "; ", "")
                                + "ALTER TABLE users RENAME COLUMN secret TO old_secret");
                job.until(
                        () ->
                                assertThat(job.err())
                                        .containsPattern(
                                                "users has stopped.*'old_secret' may be the"
                                                        + " excluded column 'secret'"));
                shop.execute(
                        "ALTER TABLE users RENAME COLUMN old_secret TO secret; UPDATE users SET"
                                + " name = 'c'");
                job.until(
                        () ->
                                assertThat(mirror.rows("SELECT * FROM users"))
                                        .containsExactly("1,c"));
            }
            String select =
                    mirror.shop(
                                    "'exclude-columns' = '.*\\.secret'",
                                    "'exclude-tables' = 'other'",
                                    "'startup' = 'snapshot'")
                            + "SELECT * FROM shop.";
            assertThat(Cli.run(folder, select + "users;", "--output", "csv").lines())
                    .containsExactly("id,name", "1,c");
            assertThat(Cli.run(folder, select + "other;").error(2))
                    .contains("unknown table 'other'");
        }
    }
}
