package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another tool's truncate, in whole jobs with default settings. */
class TruncateMessagesIT {
    @TempDir Path folder;

    private static String insert(String table, int lsn, int id) {
        return "{'op':'c','after':{'id':%d,'ts':%d},'source':{'table':'%s','lsn':%d}}"
                .formatted(id, id * 1_000, table, lsn);
    }

    @Test
    void aStreamATopicAndAPlainCopyLoseOnlyTheRowsFromBeforeIt() throws Exception {
        TestTopic in = TestTopic.unborn().create(3);
        TestTopic copy = new TestTopic(in.brokers(), in.name() + "_copy");
        try (TestDatabase database = TestDatabase.create()) {
            String script =
                    """
                    CREATE TABLE plain (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3)) WITH (%s);
                    CREATE TABLE copied WITH (%s) LIKE plain (EXCLUDING OPTIONS);
                    INSERT INTO copied SELECT * FROM plain;
                    CREATE TABLE indexed LIKE plain;
                    CREATE TOPIC `%s` AS SELECT id FROM indexed;
                    CREATE STREAM sums TRIGGER AT_ONCE INTO summed AS SELECT _wstart, sum(id) FROM indexed INTERVAL(1h);
                    CREATE TABLE totals (ts TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, total BIGINT) WITH (%s);
                    INSERT INTO totals SELECT * FROM summed;
                    """
                            .formatted(
                                    in.options(),
                                    database.options("merge", "copied"),
                                    copy.name(),
                                    database.options("merge", "totals"));
            String[] arguments = {
                "--state",
                folder.resolve("state").toString(),
                "-D",
                "tidemark.kafka=" + in.brokers(),
                "-D",
                "parallelism.default=2"
            };
            // The truncate is at position 50. Row 2 was written after it, and row 4 elsewhere.
            in.send(1, insert("a", 10, 1), insert("a", 60, 2), insert("b", 20, 4));
            try (Cli job = Cli.start(folder, script, arguments)) {
                await(job, database, copy, "7", "1", "2", "4");
                in.send(0, "{'op':'t','source':{'table':'a','lsn':50}}");
                await(job, database, copy, "6", "2", "4");
            }
            in.send(2, insert("a", 30, 3), insert("a", 70, 8));
            try (Cli job = Cli.start(folder, script, arguments)) {
                await(job, database, copy, "14", "2", "4", "8");
            }
        }
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    private static void await(
            Cli job, TestDatabase database, TestTopic copy, String total, String... ids) {
        job.until(
                () -> {
                    assertThat(database.rows("SELECT id FROM copied")).containsExactly(ids);
                    assertThat(database.rows("SELECT total FROM totals")).containsExactly(total);
                    assertThat(copy.table()).containsExactly(ids);
                });
    }

    @Test
    void filesAreCopiedThroughATruncateWithinOneSecondAndADropIsRejected() throws Exception {
        String canal =
                "{'database':'d','table':'m','isDdl':false,'es':1748764800000,'type':'%s','data':[%s]}\n"
                        .replace('\'', '"');
        Path files = Files.createDirectory(folder.resolve("in"));
        Files.writeString(
                files.resolve("1.jsonl"),
                canal.formatted("INSERT", "{\"id\":\"a\"},{\"id\":\"b\"}"));
        Files.writeString(
                files.resolve("2.jsonl"),
                canal.formatted("TRUNCATE", "")
                        + canal.formatted("INSERT", "{\"id\":\"b\"},{\"id\":\"c\"}")
                        + canal.formatted("ERASE", ""));
        try (TestDatabase database = TestDatabase.create()) {
            Cli.run(
                            folder,
                            """
                            CREATE TABLE m (id STRING PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'changelog', 'path' = '${DIR}/in');
                            CREATE TABLE t WITH (%s) LIKE m (EXCLUDING OPTIONS);
                            INSERT INTO t SELECT * FROM m;
                            """
                                    .formatted(database.options("merge", "t")))
                    .lines();

            assertThat(database.rows("SELECT id FROM t")).containsExactly("b", "c");
        }
        assertThat(Cli.rejects(folder)).singleElement().asString().contains("was dropped");
    }
}
