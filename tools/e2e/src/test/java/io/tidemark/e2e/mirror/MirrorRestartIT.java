package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A mirror over saved state, and over an earlier copy. */
class MirrorRestartIT {
    @TempDir Path folder;

    private Cli resume(String script, String... flags) throws IOException {
        return Cli.start(
                folder,
                script,
                Stream.concat(
                                Stream.of("--state", folder.resolve("state").toString()),
                                Stream.of(flags))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource(
            value = DatabaseProduct.class,
            names = {"POSTGRESQL", "MYSQL"})
    void whatChangesWhileTheJobIsDownArrivesAndAnExcludedTableIsLetGo(DatabaseProduct product)
            throws Exception {
        try (Mirrored mirror = new Mirrored(product, product)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, a int, b int); INSERT INTO t VALUES (1, 1,"
                            + " 1), (2, 2, 2); CREATE TABLE u (id int PRIMARY KEY)");
            try (Cli job = resume(mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
            }
            shop.execute(
                    "INSERT INTO t VALUES (3, 3, 3); ALTER TABLE t RENAME COLUMN a TO c; INSERT"
                            + " INTO t VALUES (4, 4, 4); ALTER TABLE t DROP b");
            shop.execute(
                    "ALTER TABLE t ADD d int DEFAULT 9; DELETE FROM t WHERE id = 1; ALTER TABLE t"
                            + " RENAME COLUMN id TO code; INSERT INTO u VALUES (1)");

            try (Cli job = resume(mirror.shop("'exclude-tables' = 'u'") + mirror.copyOf("shop"))) {
                job.until(() -> mirror.assertEqual("t"));
                assertThat(mirror.rows("SELECT * FROM t WHERE code = 2"))
                        .containsExactly("2,2,2,9");
                assertThat(mirror.rows("SELECT * FROM u")).isEmpty();
            }
            try (Cli job = resume(mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(DatabaseProduct.class)
    void aStartWithoutStateDeletesWhatItsSourceHasLostButNotTheCopyOfAnother(DatabaseProduct to)
            throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, to);
                TestDatabase other = TestDatabase.create()) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    "CREATE TABLE t (at timestamptz, n numeric(5, 2), ok boolean, name char(3),"
                            + " PRIMARY KEY (at, n, ok, name))");
            shop.execute(
                    "INSERT INTO t SELECT '2025-06-01 08:00:00.5Z', i, i % 2 = 0, 'a' FROM"
                            + " generate_series(1, 4) i");
            mirror.createBag("bag", "v int");
            shop.execute("INSERT INTO bag VALUES (1), (1), (2)");
            String once = mirror.shop("'startup' = 'snapshot'") + mirror.copyOf("shop");
            Cli.run(folder, once).lines();

            shop.execute(
                    "DELETE FROM t WHERE n < 3; DELETE FROM bag WHERE ctid <> (SELECT min(ctid)"
                            + " FROM bag)");
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
            }

            other.execute("CREATE TABLE bag (v int); INSERT INTO bag VALUES (7)");
            String elsewhere = once.replace(shop.url(), other.url());
            assertThat(Cli.run(folder, elsewhere).error(1))
                    .contains("in another database", "tidemark.stale-rows=delete");
            mirror.assertAllEqual();
            Cli.run(folder, elsewhere, "-D", "tidemark.stale-rows=delete").lines();
            assertThat(mirror.rows("SELECT v FROM " + mirror.target.merged("bag")))
                    .containsExactly("7");
        }
    }

    @Test
    void resnapshotMendsOneTableOrAll() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            mirror.source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE u (LIKE t INCLUDING"
                            + " ALL); INSERT INTO t VALUES (1, 1); INSERT INTO u VALUES (1, 1)");
            try (Cli job = resume(mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
            }
            mirror.target.execute("UPDATE t SET v = 0; INSERT INTO t VALUES (2, 2); DELETE FROM u");
            assertThat(Cli.verify(folder).out()).contains("different", "extra", "missing");

            assertThat(Cli.run(folder, mirror.oneJob(), "--resnapshot", "shop.x").error(2))
                    .contains("shop, shop.t, shop.u");
            try (Cli job = resume(mirror.oneJob(), "--resnapshot", "shop.t")) {
                job.until(() -> mirror.assertEqual("t"));
                assertThat(mirror.rows("SELECT * FROM u")).isEmpty();
            }
            try (Cli job = resume(mirror.oneJob(), "--resnapshot", "shop")) {
                job.until(mirror::assertAllEqual);
            }
        }
    }

    @Test
    void theRowsOfADroppedPartitionStayAlsoWithoutAKeyAndWithoutState() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            for (String table : List.of("keyed", "bag")) {
                shop.execute(
                        """
                        CREATE TABLE %1$s (id int %2$s) PARTITION BY RANGE (id); ALTER TABLE %1$s REPLICA IDENTITY FULL;
                        CREATE TABLE %1$s_old PARTITION OF %1$s FOR VALUES FROM (0) TO (10); ALTER TABLE %1$s_old REPLICA IDENTITY FULL;
                        CREATE TABLE %1$s_new PARTITION OF %1$s FOR VALUES FROM (10) TO (20); ALTER TABLE %1$s_new REPLICA IDENTITY FULL;
                        INSERT INTO %1$s VALUES (1), (11)
                        """
                                .formatted(table, table.equals("bag") ? "" : "PRIMARY KEY"));
            }
            String both = "SELECT id FROM keyed UNION ALL SELECT id FROM bag";
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(() -> assertThat(mirror.rows(both)).hasSize(4));
                shop.execute("DROP TABLE keyed_old, bag_old");
                job.until(
                        () ->
                                assertThat(job.err())
                                        .contains(
                                                "the scan of table public.keyed has mended 0",
                                                "the scan of table public.bag has mended 0"));
            }
            assertThat(
                            Cli.run(
                                            folder,
                                            mirror.shop("'startup' = 'snapshot'")
                                                    + mirror.copyOf("shop"))
                                    .err())
                    .contains("none of them is deleted");

            assertThat(mirror.rows(both)).containsExactly("1", "1", "11", "11");
        }
    }

    @Test
    void aStreamSharesTheSlotOfAMirrorAndAMissingSchemaIsCreated() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            mirror.source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 5)");
            String script =
                    mirror.oneJob("'schema' = 'Copy'")
                            + "CREATE TABLE dw.sums AS SELECT v, count(*) AS n FROM shop.t GROUP BY"
                            + " v;";
            try (Cli job = Cli.start(folder, script)) {
                job.until(() -> mirror.assertEqual("t", "\"Copy\".t"));
                mirror.source.execute("INSERT INTO t VALUES (2, 5)");
                job.until(() -> mirror.assertEqual("t", "\"Copy\".t"));
                job.until(
                        () ->
                                assertThat(mirror.rows("SELECT v, n FROM \"Copy\".sums"))
                                        .containsExactly("5,2"));
                assertThat(
                                mirror.source.number(
                                        "SELECT count(*) FROM pg_replication_slots WHERE database ="
                                                + " current_database()"))
                        .isOne();
            }
        }
    }
}
