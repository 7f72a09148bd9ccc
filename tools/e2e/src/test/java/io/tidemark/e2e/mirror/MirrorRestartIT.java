package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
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

    @ParameterizedTest
    @EnumSource(
            value = DatabaseProduct.class,
            names = {"POSTGRESQL", "MYSQL"})
    void theRowsOfADroppedPartitionStayAlsoWithoutState(DatabaseProduct product) throws Exception {
        try (Mirrored mirror = new Mirrored(product, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    shop.pick(
                            """
                            CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
                            CREATE TABLE t_old PARTITION OF t FOR VALUES FROM (0) TO (10);
                            CREATE TABLE t_new PARTITION OF t FOR VALUES FROM (10) TO (20)
                            """,
                            "CREATE TABLE t (id int) PARTITION BY RANGE (id) (PARTITION t_old"
                                    + " VALUES LESS THAN (10), PARTITION t_new VALUES LESS THAN"
                                    + " (20))"));
            shop.execute("INSERT INTO t VALUES (1), (11)");
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(() -> mirror.assertEqual("t"));
                shop.execute(shop.pick("DROP TABLE t_old", "ALTER TABLE t DROP PARTITION t_old"));
                job.until(() -> assertThat(job.err()).contains(".t has mended 0"));
            }
            assertThat(
                            Cli.run(
                                            folder,
                                            mirror.shop("'startup' = 'snapshot'")
                                                    + mirror.copyOf("shop"))
                                    .err())
                    .contains("none of them is deleted");

            assertThat(mirror.rows("SELECT id FROM t")).containsExactly("1", "11");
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
            Cli.run(
                            folder,
                            mirror.shop("'startup' = 'snapshot'")
                                    + mirror.copyOf("shop", "'schema' = 'Copy'"))
                    .lines();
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

    @Test
    void anotherJobsHistoryIsNotUndoneAtARestart() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, DatabaseProduct.CLICKHOUSE)) {
            mirror.source.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
            String script = mirror.oneJob("'strategy' = 'append'");
            Cli.run(
                            folder,
                            mirror.shop("'startup' = 'snapshot'")
                                    + mirror.copyOf("shop", "'strategy' = 'append'"))
                    .lines();
            mirror.target.execute("INSERT INTO t (id, load_version) VALUES (2, 5000)");
            mirror.source.execute("CREATE TABLE u (id int PRIMARY KEY)");
            for (int run = 1; run <= 2; run++) {
                String id = String.valueOf(run);
                try (Cli job = resume(script)) {
                    mirror.source.execute("INSERT INTO u VALUES (" + id + ")");
                    job.until(() -> assertThat(mirror.rows("SELECT id FROM u")).contains(id));
                    job.until(() -> assertThat(job.err()).contains("load versions of another job"));
                }
            }
            assertThat(mirror.rows("SELECT id FROM t")).containsExactly("1", "2");
        }
    }

    @Test
    void aCopyKeepsItsColumnsWhileItsTopicIsReadAgain() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            shop.execute("CREATE TABLE t (id int PRIMARY KEY, a int); INSERT INTO t VALUES (1, 1)");
            try (Cli ingest = Cli.start(folder.resolve("ingest"), mirror.ingest())) {
                try (Cli merge = Cli.start(folder.resolve("first"), mirror.merge())) {
                    merge.until(mirror::assertAllEqual);
                }
                // The copy as it will be after the rename, which a reader from the start has yet to
                // come to.
                String stamp = mirror.rows("SELECT obj_description('t'::regclass)").get(0);
                mirror.target.execute(
                        "ALTER TABLE t RENAME a TO b",
                        "INSERT INTO t (id, b) VALUES (9, 9)",
                        "COMMENT ON TABLE t IS '" + stamp.replace("/0/0", "/0/1") + "'");
                try (Cli merge = Cli.start(folder.resolve("second"), mirror.merge())) {
                    merge.until(() -> assertThat(merge.err()).contains("has later columns"));
                    shop.execute("ALTER TABLE t RENAME a TO b; INSERT INTO t VALUES (2, 2)");
                    merge.until(
                            () ->
                                    assertThat(mirror.rows("SELECT * FROM t"))
                                            .containsExactly("1,1", "2,2"));
                }
                assertThat(ingest.err()).doesNotContain("stopped");
            }
        }
    }
}
