package io.tidemark.e2e.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code --resnapshot}, on single jobs. */
class ResnapshotIT {
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void everyMethodFindsWhatItCouldNotSee(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            CaptureJob capture = new CaptureJob(folder);
            List<String> methods = List.of("log", "trigger", "timestamp", "id", "version", "flag");

            for (String method : methods) {
                String table = "by_" + method;
                database.execute(
                        "CREATE TABLE %s (id %s PRIMARY KEY, v varchar(9),  c_timestamp timestamp NULL DEFAULT CURRENT_TIMESTAMP, c_version int DEFAULT 1, c_flag int DEFAULT 1)"
                                        .formatted(
                                                table,
                                                database.pick("serial", "int AUTO_INCREMENT"))
                                + database.pick(
                                        "; ALTER TABLE " + table + " REPLICA IDENTITY FULL", ""));
                database.execute("INSERT INTO " + table + " (v) VALUES ('a'), ('b'), ('c')");
                String cursor =
                        method.matches("log|trigger")
                                ? ""
                                : CaptureJob.options(
                                        "cursor-column="
                                                + (method.equals("id") ? "id" : "c_" + method));
                capture.add(
                        CaptureJob.ID_AND_V,
                        database.options("capture", table)
                                + CaptureJob.options("method=" + method)
                                + cursor,
                        () -> database.rows("SELECT id, v FROM " + table));
            }
            capture.catchUp();
            onEach(
                    methods,
                    database,
                    "DELETE FROM %s WHERE id = 1",
                    "UPDATE %s SET v = 'B' WHERE id = 2");

            try (Cli job = capture.start("--resnapshot", "t0,t1,t2,t3,t4,t5")) {
                job.until(capture::assertCopies);
                // With a higher version, or only the next comparison would find it.
                onEach(methods, database, "INSERT INTO %s (v, c_version) VALUES ('d', 2)");
                job.until(capture::assertCopies);
            }
            onEach(methods, database, "INSERT INTO %s (v, c_version) VALUES ('e', 3)");
            capture.catchUp();
        }
    }

    private static void onEach(List<String> methods, TestDatabase database, String... statements)
            throws SQLException {
        for (String method : methods) {
            for (String statement : statements) {
                database.execute(statement.formatted("by_" + method));
            }
        }
    }

    @Test
    void aLostSlotIsMadeGoodInACopyAndInWhatKeepsStateWithOrWithoutTheFlag() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    """
                    CREATE TABLE r (id int PRIMARY KEY, v int, note text); ALTER TABLE r REPLICA IDENTITY FULL;
                    INSERT INTO r SELECT n, n % 7, 'note ' || n FROM generate_series(1, 5000) n
                    """);
            String script =
                    """
                    CREATE TABLE plain (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s);
                    CREATE TABLE indexed WITH (%1$s) LIKE plain (EXCLUDING OPTIONS);
                    CREATE TABLE copied WITH (%s) LIKE plain (EXCLUDING OPTIONS);
                    CREATE TABLE counts (v INT, n BIGINT, PRIMARY KEY (v) NOT ENFORCED) WITH (%s);
                    INSERT INTO copied SELECT * FROM plain;
                    INSERT INTO counts SELECT v, count(*) FROM indexed GROUP BY v;
                    """
                            .formatted(
                                    database.options("capture", "r"),
                                    database.options("merge", "copied"),
                                    database.options("merge", "counts"));
            String[] state = {"--state", folder.resolve("state").toString()};
            try (Cli job = Cli.start(folder, script, state)) {
                awaitTargets(job, database, "id, v");
                database.execute("UPDATE r SET v = 9 WHERE id = 1");
                awaitTargets(job, database, "id, v");
            }

            dropSlot(database);
            database.execute(
                    "DELETE FROM r WHERE v = 3; UPDATE r SET v = 8 WHERE id % 10 = 0; INSERT INTO r"
                            + " VALUES (0, 0)");
            try (Cli job = Cli.start(folder, script, state)) {
                awaitTargets(job, database, "id, v");
            }

            dropSlot(database);
            // No heal would find the row that is missing in the target alone.
            database.execute("DELETE FROM r WHERE v = 4; DELETE FROM copied WHERE id = 2");
            try (Cli job =
                    Cli.start(
                            folder,
                            script.replace("id INT, v INT,", "id INT, v INT, note STRING,"),
                            state[0],
                            state[1],
                            "--resnapshot",
                            "plain",
                            "--resnapshot",
                            "indexed",
                            "-D",
                            "parallelism.default=2")) {
                awaitTargets(job, database, "id, v, note");
                database.execute("DELETE FROM r WHERE v = 8");
                awaitTargets(job, database, "id, v, note");
                assertThat(job.err()).doesNotContain("is NULL");
            }
        }
    }

    @Test
    void aTableThatBeganWithItsLatestChangesGetsItsOlderRows() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE r (id int PRIMARY KEY, v int); INSERT INTO r VALUES (1, 1), (2,"
                            + " 2)");
            String script =
                    "CREATE TABLE r (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s, 'startup' = 'latest'); CREATE TABLE copied WITH (%s) LIKE r (EXCLUDING OPTIONS); INSERT INTO copied SELECT * FROM r;"
                            .formatted(
                                    database.options("capture", "r"),
                                    database.options("merge", "copied"));
            String state = folder.resolve("state").toString();
            try (Cli job = Cli.start(folder, script, "--state", state)) {
                job.until(
                        () -> {
                            database.execute("UPDATE r SET v = v + 1 WHERE id = 2");
                            assertThat(database.rows("SELECT id FROM copied")).containsExactly("2");
                        });
            }
            try (Cli job = Cli.start(folder, script, "--state", state, "--resnapshot", "r")) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id, v FROM copied"))
                                        .isEqualTo(database.rows("SELECT * FROM r")));
            }
            database.execute("DELETE FROM r WHERE id = 1");
            try (Cli job = Cli.start(folder, script, "--state", state)) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id FROM copied"))
                                        .containsExactly("2"));
            }
        }
    }

    @Test
    void anotherReaderOfARebuiltStreamsTableGetsEveryVersionAlsoWithoutChaining() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE r (id int PRIMARY KEY, ts timestamp(3), v int); INSERT INTO r"
                            + " VALUES (1, '2025-01-01', 1)");
            String script =
"""
SET 'pipeline.operator-chaining.enabled' = 'false';
CREATE TABLE r (id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s);
CREATE TABLE versions WITH (%s, 'strategy' = 'snapshot') LIKE r (EXCLUDING OPTIONS);
CREATE TABLE sums (ts TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, v BIGINT) WITH (%s);
INSERT INTO versions SELECT * FROM r;
CREATE STREAM s TRIGGER AT_ONCE INTO sums AS SELECT _wstart, sum(v) FROM r INTERVAL(1h);
"""
                            .formatted(
                                    database.options("capture", "r"),
                                    database.options("merge", "versions"),
                                    database.options("merge", "sums"));
            String state = folder.resolve("state").toString();
            try (Cli job = Cli.start(folder, script, "--state", state)) {
                job.until(
                        () -> assertThat(database.rows("SELECT v FROM sums")).containsExactly("1"));
            }
            for (int v = 2; v <= 4; v++) {
                database.execute("UPDATE r SET v = " + v);
            }
            try (Cli job = Cli.start(folder, script, "--state", state, "--rebuild", "s")) {
                job.until(
                        () -> assertThat(database.rows("SELECT v FROM sums")).containsExactly("4"));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT v FROM versions"))
                                        .containsExactly("1", "2", "3", "4"));
            }
        }
    }

    private static void dropSlot(TestDatabase database) {
        Eventually.holds(
                () ->
                        database.execute(
                                "SELECT pg_drop_replication_slot(slot_name) FROM"
                                    + " pg_replication_slots WHERE database = current_database()"));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void olderRowsGetTheDefaultOfAColumnThatIsDeclaredLaterWithNoFlag(DatabaseProduct product)
            throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            database.execute("CREATE TABLE r (id int PRIMARY KEY, v int)");
            database.execute("INSERT INTO r VALUES (1, 1), (2, 1), (3, 2)");
            String script =
                    """
                    CREATE TABLE plain (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s);
                    CREATE TABLE indexed WITH ('method' = 'trigger') LIKE plain;
                    CREATE TABLE copied WITH (%s) LIKE plain (EXCLUDING OPTIONS);
                    CREATE TABLE filtered WITH (%s) LIKE plain (EXCLUDING OPTIONS);
                    INSERT INTO copied SELECT * FROM plain;
                    INSERT INTO filtered SELECT * FROM indexed WHERE v = 1;
                    """
                            .formatted(
                                    database.options("capture", "r"),
                                    database.options("merge", "copied"),
                                    database.options("merge", "filtered"));
            String[] state = {"--state", folder.resolve("state").toString()};
            try (Cli job = Cli.start(folder, script, state)) {
                awaitCopies(job, database, "id, v");
                database.execute("ALTER TABLE r ADD w int DEFAULT 7");
                database.execute("INSERT INTO r VALUES (4, 1, 8)");
                awaitCopies(job, database, "id, v");
            }
            database.execute("UPDATE r SET w = 9 WHERE id = 2");
            try (Cli job = Cli.start(folder, script.replace("v INT,", "v INT, w INT,"), state)) {
                awaitCopies(job, database, "id, v, w");
                assertThat(job.err()).doesNotContain("is NULL");
            }
        }
    }

    private static void awaitCopies(Cli job, TestDatabase database, String columns) {
        String select = "SELECT " + columns + " FROM ";
        job.until(
                () -> {
                    assertThat(database.rows(select + "copied"))
                            .isEqualTo(database.rows(select + "r"));
                    assertThat(database.rows(select + "filtered"))
                            .isEqualTo(database.rows(select + "r WHERE v = 1"));
                });
    }

    private static void awaitTargets(Cli job, TestDatabase database, String columns) {
        job.until(
                () -> {
                    assertThat(database.rows("SELECT v, n FROM counts"))
                            .isEqualTo(database.rows("SELECT v, count(*) FROM r GROUP BY v"));
                    assertThat(database.rows("SELECT " + columns + " FROM copied"))
                            .isEqualTo(database.rows("SELECT " + columns + " FROM r"));
                });
    }

    @Test
    void aTableThatAnotherJobWritesTooKeepsItsRows() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            String script = copyOfFile("id INT", "*", database.options(database.url(), "t"));
            for (int id = 1; id <= 2; id++) {
                Files.writeString(folder.resolve("rows.jsonl"), "{\"id\":" + id + "}");
                Cli.run(folder, script, "--resnapshot", "m").lines();
                assertThat(database.rows("SELECT id FROM t"))
                        .as("without state too")
                        .containsExactly("" + id);
            }

            Files.writeString(folder.resolve("rows.jsonl"), "{\"id\":3}");
            assertThat(
                            Cli.run(
                                            folder,
                                            script,
                                            "--resnapshot",
                                            "m",
                                            "-D",
                                            "tidemark.name=other")
                                    .error(1))
                    .contains("lists another job");
            assertThat(database.rows("SELECT id FROM t")).containsExactly("2");
        }
    }

    @Test
    void theTargetsVersionsDecideWhichRowsAreReadAgain() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            String script =
                    copyOfFile(
                            "id INT, v INT",
                            "*",
                            database.options(database.url(), "t") + ", 'version-column' = 'v'");
            write("{'id':1,'v':1}", "{'id':2,'v':1}", "{'id':3,'v':1}", "{'id':4,'v':1}");
            Cli.run(folder, script).lines();

            write(
                    "{'id':1,'v':3}",
                    "{'id':1,'v':2}",
                    "{'id':2,'v':3}",
                    "{'op':'d','before':{'id':2,'v':2}}",
                    "{'op':'d','before':{'id':3,'v':5}}",
                    "{'id':3,'v':4}");
            Cli.run(folder, script, "--resnapshot", "m").lines();
            assertThat(database.rows("SELECT id, v FROM t")).containsExactly("1,3", "2,3");

            write("{'id':3,'v':4}");
            Cli.run(folder, script).lines();
            assertThat(database.rows("SELECT id, v FROM t")).containsExactly("1,3", "2,3");
        }
    }

    @Test
    void theVersionColumnOfAClickHouseEngineDecidesToo() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.CLICKHOUSE)) {
            database.execute(
                    "CREATE TABLE t (id Int32, v UInt32) ENGINE = ReplacingMergeTree(v) ORDER BY"
                            + " id",
                    "INSERT INTO t VALUES (1, 1), (2, 1)");
            write("{'id':1,'v':3}", "{'id':1,'v':2}");
            Cli.run(
                            folder,
                            copyOfFile(
                                    "id INT, v BIGINT", "*", database.options(database.url(), "t")),
                            "--resnapshot",
                            "m")
                    .lines();
            assertThat(database.rows("SELECT id, v FROM t FINAL")).containsExactly("1,3");
        }
    }

    @Test
    void aStartWithoutStateDeletesWhatIsGoneBehindAKeyIndexToo() throws Exception {
        try (TargetDatabase database = new TargetDatabase(DatabaseProduct.POSTGRESQL)) {
            String script =
                    copyOfFile("id INT, v INT", "id, v + 1", database.options(database.url(), "t"));
            write("{'id':1,'v':1}", "{'id':2,'v':1}");
            Cli.run(folder, script).lines();
            write("{'id':2,'v':5}");
            Cli.run(folder, script, "--resnapshot", "m").lines();
            assertThat(database.rows("SELECT id, v FROM t")).containsExactly("2,6");
        }
    }

    @Test
    void aTopicThatAnotherJobFilledWithOneSnapshotKeepsItsRows() throws Exception {
        TestTopic topic = TestTopic.unborn();
        String script =
                copyOfFile(
                        "id INT",
                        "*",
                        "'connector' = 'changelog', 'topic' = '" + topic.name() + "'");
        String kafka = "tidemark.kafka=" + topic.brokers();
        write("{'op':'r','after':{'id':1}}");
        Cli.run(folder, script, "-D", kafka).lines();
        write("{'id':2}");
        assertThat(
                        Cli.run(
                                        folder,
                                        script,
                                        "-D",
                                        kafka,
                                        "--resnapshot",
                                        "m",
                                        "-D",
                                        "tidemark.name=other")
                                .error(1))
                .contains("another job's");
        assertThat(topic.table()).containsExactly("1");
    }

    @Test
    void aTopicsRowsAreReplacedAlsoIfTheyDoNotFitItsNewColumns() throws Exception {
        TestTopic topic = TestTopic.unborn();
        String kafka = "tidemark.kafka=" + topic.brokers();
        write("{'id':1,'v':'one'}", "{'id':2,'v':'two'}", "{'id':3,'v':'three'}");
        Cli.run(folder, copyOfFile("id INT, v STRING", "*", topic.options()), "-D", kafka).lines();
        write("{'id':1,'v':1}", "{'id':3}");

        Cli.run(
                        folder,
                        copyOfFile("id INT, v INT", "*", topic.options()),
                        "-D",
                        kafka,
                        "--resnapshot",
                        "m")
                .lines();

        Eventually.holds(
                () -> {
                    List<String> changes = new ArrayList<>();
                    for (ConsumerRecord<String, String> record : topic.read()) {
                        if (record.value() != null && !record.value().isEmpty()) {
                            JsonNode message = Json.parse(record.value().getBytes(UTF_8));
                            changes.add(
                                    record.key()
                                            + message.get("op").asText()
                                            + message.get("after"));
                        }
                    }
                    assertThat(
                                    changes.stream()
                                            .filter(change -> !change.contains("}c{"))
                                            .map(change -> change.replace("\"", "")))
                            .containsExactlyInAnyOrder(
                                    "{id:1}u{id:1,v:1}", "{id:2}dnull", "{id:3}u{id:3,v:null}");
                });
    }

    private static String copyOfFile(String columns, String selected, String target) {
        return "CREATE TABLE m (%s, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '${DIR}/rows.jsonl'); CREATE TABLE t WITH (%s) LIKE m (EXCLUDING OPTIONS); INSERT INTO t SELECT %s FROM m;"
                .formatted(columns, target, selected);
    }

    private void write(String... messages) throws IOException {
        Files.writeString(
                folder.resolve("rows.jsonl"), String.join("\n", messages).replace('\'', '"'));
    }
}
