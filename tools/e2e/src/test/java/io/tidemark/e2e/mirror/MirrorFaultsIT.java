package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.MYSQL;
import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What cannot be copied is named with its remedy, and the other tables go on. */
class MirrorFaultsIT {
    private static final Pattern STATEMENT = Pattern.compile("[Rr]un ((?:ALTER|RENAME) TABLE .*;)");

    @TempDir Path folder;

    /** Waits for a warning about a table, and gives the statement that it ends with. */
    private static String remedyFor(String words, Cli job) {
        job.until(() -> assertThat(job.err()).contains(words));
        Matcher statement = STATEMENT.matcher(job.err().substring(job.err().lastIndexOf(words)));
        assertThat(statement.find()).as(job.err()).isTrue();
        return statement.group(1);
    }

    @Test
    void aTableThatTheLogCannotFollowIsLeftOutUntilItsStatementIsRun() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    """
                    CREATE TABLE "Good ""名"" $1" (id int PRIMARY KEY, "a?b" text, "A?B" text); INSERT INTO "Good ""名"" $1" VALUES (1, 'a', 'b');
                    CREATE TABLE keyless (v int); INSERT INTO keyless VALUES (1), (1);
                    CREATE TABLE parted (v int) PARTITION BY RANGE (v); ALTER TABLE parted REPLICA IDENTITY FULL;
                    CREATE UNLOGGED TABLE cache (id int PRIMARY KEY)
                    """);
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(() -> mirror.assertEqual("Good \"名\" $1"));
                assertThat(job.err())
                        .containsOnlyOnce("table public.keyless is left out")
                        .contains(
                                "table public.cache is left out",
                                "SET LOGGED",
                                "public.parted is partitioned and has no key");
                shop.execute(
                        "UPDATE keyless SET v = 2; UPDATE \"Good \"\"名\"\" $1\" SET \"A?B\" = 'c'");
                job.until(() -> mirror.assertEqual("Good \"名\" $1"));
                assertThat(Cli.verify(folder).err()).contains("table public.keyless is left out");

                shop.execute(remedyFor("public.keyless is left out", job));
                job.until(() -> mirror.assertEqual("keyless"));

                shop.execute("ALTER TABLE keyless REPLICA IDENTITY DEFAULT");
                String remedy = remedyFor("public.keyless has stopped", job);
                job.until(
                        () ->
                                assertThat(shop.rows("SELECT tablename FROM pg_publication_tables"))
                                        .doesNotContain("keyless"));
                shop.execute("UPDATE keyless SET v = 3; " + remedy);
                job.until(() -> mirror.assertEqual("keyless"));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(DatabaseProduct.class)
    void aTableOfOthersIsWrittenButNeverAlteredOrEmptiedAndItsChangesWaitOverARestart(
            DatabaseProduct to) throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, to)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    "CREATE TABLE theirs (id int PRIMARY KEY, v int); CREATE TABLE other (id int"
                            + " PRIMARY KEY); INSERT INTO theirs VALUES (1, 1)");
            mirror.target.execute(
                    "CREATE TABLE theirs "
                            + mirror.target.pick(
                                    "(id int PRIMARY KEY, v int)",
                                    "(id int PRIMARY KEY, v int)",
                                    "(id Int32, v Nullable(Int32)) ENGINE = ReplacingMergeTree()"
                                            + " ORDER BY id"),
                    "INSERT INTO theirs VALUES (99, 99)");
            String all = "SELECT * FROM " + mirror.target.merged("theirs");
            String state = folder.resolve("state").toString();
            String remedy;

            try (Cli job = Cli.start(folder, mirror.oneJob(), "--state", state)) {
                job.until(() -> assertThat(mirror.rows(all)).containsExactly("1,1", "99,99"));
                assertThat(job.err()).contains("none of them is deleted");
                shop.execute(
                        "ALTER TABLE theirs ADD w int DEFAULT 5; INSERT INTO theirs VALUES (2, 2,"
                                + " 6)");
                remedy = remedyFor("the copy of table 'theirs' has stopped", job);
                shop.execute("UPDATE theirs SET v = 3 WHERE id = 2; INSERT INTO other VALUES (1)");
                job.until(() -> mirror.assertEqual("other"));
                assertThat(mirror.rows(all)).containsExactly("1,1", "99,99");
            }
            try (Cli job = Cli.start(folder, mirror.oneJob(), "--state", state)) {
                shop.execute("INSERT INTO other VALUES (2)");
                job.until(() -> mirror.assertEqual("other"));
                mirror.target.execute(remedy.replaceFirst(";$", ""));
                job.until(
                        () ->
                                assertThat(mirror.rows(all))
                                        .containsExactly("1,1,5", "2,3,6", "99,99,5"));
                job.until(
                        () -> assertThat(job.err()).contains("the copy of table 'theirs' goes on"));
            }
        }
    }

    @Test
    void aChangeThatTheCopyCannotTakeStopsThatTableWithTheStatementThatMendsIt() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            for (String table : List.of("retyped", "rekeyed", "viewed", "narrowed")) {
                shop.execute(
                        "CREATE TABLE %s (id int PRIMARY KEY, v int NOT NULL, doc json, name varchar(9)); INSERT INTO %1$s VALUES (1, 2, '[ 1 ]', 'abc')"
                                .formatted(table));
            }
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
                mirror.target.execute("CREATE VIEW report AS SELECT v FROM viewed");
                shop.execute(
                        """
                        ALTER TABLE retyped ALTER doc TYPE jsonb; ALTER TABLE rekeyed DROP CONSTRAINT rekeyed_pkey, ADD PRIMARY KEY (v);
                        ALTER TABLE viewed RENAME name TO label; ALTER TABLE viewed ALTER v TYPE bigint; UPDATE viewed SET v = 5000000000;
                        ALTER TABLE narrowed ALTER name TYPE varchar(2) USING left(name, 2)
                        """);
                String retype = remedyFor("table 'retyped' has stopped", job);
                String rename = remedyFor("table 'rekeyed' has stopped", job);
                job.until(
                        () ->
                                assertThat(job.err())
                                        .containsPattern("'viewed' has stopped.*used by a view"));
                shop.execute(
                        "ALTER TABLE viewed RENAME label TO title; ALTER TABLE narrowed ADD later"
                                + " int");
                job.until(() -> mirror.assertEqual("narrowed"));
                mirror.target.execute(retype, rename, "DROP VIEW report");
                job.until(mirror::assertAllEqual);
                assertThat(mirror.rows("SELECT id FROM rekeyed_until_1")).containsExactly("1");

                mirror.target.execute("DROP TABLE viewed");
                shop.execute("UPDATE viewed SET v = 1; UPDATE narrowed SET v = 1");
                job.until(
                        () ->
                                assertThat(job.err())
                                        .containsPattern(
                                                "'viewed' has stopped.*is gone.*--resnapshot"));
                job.until(() -> mirror.assertEqual("narrowed"));
            }
        }
    }

    @Test
    void namesThatCollideInTheTargetAreRefused() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, MYSQL)) {
            mirror.source.execute("CREATE TABLE t (id int PRIMARY KEY, name text, \"Name\" text)");
            assertThat(Cli.run(folder, mirror.oneJob()).error(1))
                    .contains("columns 'name' and 'Name' of table 't'", "exclude-columns");

            mirror.source.execute(
                    "ALTER TABLE t DROP \"Name\"; CREATE TABLE t_current (id int PRIMARY KEY)");
            assertThat(Cli.run(folder, mirror.oneJob("'strategy' = 'snapshot'")).error(1))
                    .contains("tables 't' and 't_current'");
            assertThat(mirror.target.tables()).isEmpty();
            assertThat(mirror.source.rows("SELECT pubname FROM pg_publication")).isEmpty();

            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
                mirror.source.execute(
                        "ALTER TABLE t ADD \"NAME\" text; INSERT INTO t VALUES (1, 'small',"
                                + " 'BIG')");
                job.until(
                        () ->
                                assertThat(job.err())
                                        .containsPattern(
                                                "'t' has stopped.*columns 'name' and 'NAME'"));
                mirror.source.execute("ALTER TABLE t RENAME \"NAME\" TO loud");
                job.until(mirror::assertAllEqual);
            }
        }
        try (Mirrored mirror = new Mirrored(MYSQL, POSTGRESQL)) {
            String stem = "t".repeat(63);
            mirror.source.execute(
                    "CREATE TABLE %sa (id int PRIMARY KEY); CREATE TABLE %1$sb (id int PRIMARY KEY)"
                            .formatted(stem));
            assertThat(Cli.run(folder, mirror.oneJob()).error(1))
                    .contains(stem + "a", stem + "b", "exclude-tables");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = DatabaseProduct.class,
            names = {"POSTGRESQL", "MYSQL"})
    void aCopyIntoItsOwnSourceIsRefused(DatabaseProduct product) throws Exception {
        try (Mirrored mirror = new Mirrored(product, product)) {
            mirror.source.execute("CREATE TABLE t (id int PRIMARY KEY)");
            String script = mirror.oneJob().replace(mirror.target.url(), mirror.source.url());

            assertThat(Cli.run(folder, script).error(1)).contains("into its own source");
        }
    }

    @Test
    void aTopicOfAnotherKindIsRefused() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            String declared =
                    "SET 'tidemark.kafka' = '%s'; CREATE DATABASE d; CREATE TABLE d.t (id INT) WITH"
                        + " ('connector' = 'datagen', 'number-of-rows' = '1'); CREATE TOPIC %s WITH"
                        + " META AS DATABASE d;";
            Cli.run(folder, declared.formatted(Servers.kafka(), mirror.job)).lines();

            assertThat(Cli.run(folder, mirror.merge()).err())
                    .contains("does not hold a whole database");
        }
    }

    @Test
    void aNewTableHasTheRowsOfATransactionThatWroteBeforeItWasPublished() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL);
                Connection writer = mirror.source.connect()) {
            TestDatabase shop = mirror.source;
            shop.execute("CREATE TABLE t (id int PRIMARY KEY)");
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
                Sql.execute(writer, "CREATE TABLE u (id int PRIMARY KEY)");
                writer.setAutoCommit(false);
                Sql.execute(writer, "INSERT INTO u VALUES (1)");
                job.until(() -> assertThat(mirror.target.tables()).contains("u"));
                shop.execute("INSERT INTO t VALUES (1)");
                job.until(() -> mirror.assertEqual("t"));
                writer.commit();
                job.until(mirror::assertAllEqual);
            }
        }
    }
}
