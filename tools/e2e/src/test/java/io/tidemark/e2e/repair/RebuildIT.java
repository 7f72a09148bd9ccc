package io.tidemark.e2e.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.e2e.support.TopicWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --rebuild} and {@code --from-now}, on single jobs. */
@Order(1)
class RebuildIT {
    private static final String TABLE =
            "CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED) WITH"
                    + " ('connector' = 'changelog', 'topic' = '${IN:-in}');\n";
    private static final String SUMS =
            "CREATE STREAM sums TRIGGER WINDOW_CLOSE INTO a AS SELECT _wstart, sum(v) AS total FROM"
                    + " m INTERVAL(10s); CREATE TOPIC `${IN:-in}_sums` AS SELECT * FROM a;\n";
    private static final String WIDE = SUMS.replace("10s", "20s");

    @TempDir Path folder;
    private TestTopic in;

    private static String row(int id, int second, int v) {
        return "{'id':%d,'ts':%d,'v':%d}".formatted(id, second * 1000, v);
    }

    private Cli start(String script, String... more) throws IOException {
        return Cli.start(
                folder,
                script,
                Stream.concat(
                                Stream.of(
                                        "-D",
                                        "tidemark.kafka=" + in.brokers(),
                                        "-D",
                                        "IN=" + in.name(),
                                        "--state",
                                        folder.resolve("state").toString()),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private String refusal(String script, String... more) throws IOException {
        try (Cli job = start(script, more)) {
            return job.outcome().error(1);
        }
    }

    private TestTopic topic(String suffix) {
        return new TestTopic(in.brokers(), in.name() + suffix);
    }

    /** Each result as its second and its values. */
    private void await(Cli job, String suffix, String... results) {
        job.until(
                () ->
                        assertThat(
                                        topic(suffix).table().stream()
                                                .map(row -> row.replace("1970-01-01 00:00:", "")))
                                .containsExactly(results));
    }

    private void startWithThreeWindows(String script) throws Exception {
        in = TestTopic.unborn().create(1);
        in.send(0, row(1, 1, 1), row(2, 11, 2), row(3, 21, 4), row(4, 41, 8));
        try (Cli job = start(script)) {
            await(job, "_sums", "00,1", "10,2", "20,4");
        }
    }

    @Test
    void onlyTheResultsThatDifferChangeAndExpiredRowsCountAfterAll() throws Exception {
        assertRebuildOn("rocksdb");
    }

    @Test
    @Tag("long")
    void aRebuildOnTheHeapBackendGivesTheSameResults() throws Exception {
        assertRebuildOn("hashmap");
    }

    private void assertRebuildOn(String backend) throws Exception {
        String table = "SET 'state.backend.type' = '" + backend + "';" + TABLE;
        String other = SUMS.replace("sums", "other").replace(" a", " b");
        startWithThreeWindows(table + SUMS.replace("INTO", "IGNORE EXPIRED 1 INTO") + other);
        in.send(0, row(5, 2, 16));
        try (Cli job = start(table + SUMS.replace("INTO", "IGNORE EXPIRED 1 INTO") + other)) {
            await(job, "_other", "00,17", "10,2", "20,4");
        }
        String edited = table + WIDE + other;
        assertThat(refusal(edited)).contains("the window was", "--rebuild sums", "--from-now sums");

        in.send(0, row(6, 12, 32));
        try (Cli job = start(edited, "--rebuild", "sums", "-D", "parallelism.default=2")) {
            await(job, "_sums", "00,51", "20,4");
            await(job, "_other", "00,17", "10,34", "20,4");
        }
        assertThat(topic("_sums").read().stream().filter(message -> message.value() != null))
                .as("three inserts, an update and a delete")
                .hasSize(5);

        in.send(0, "{'op':'d','before':{'id':3}}", row(7, 61, 0));
        try (Cli job = start(edited)) {
            await(job, "_sums", "00,51", "40,8");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTargetGetsOnlyTheResultsThatDiffer(DatabaseProduct product) throws Exception {
        try (TargetDatabase database = new TargetDatabase(product)) {
            String target =
                    "CREATE TABLE t (ts TIMESTAMP(3), total DOUBLE, PRIMARY KEY (ts) NOT ENFORCED) WITH (%s); INSERT INTO t SELECT * FROM a;"
                            .formatted(database.options(database.url(), "t"));
            startWithThreeWindows(TABLE + SUMS + target);
            long before = database.number("SELECT max(load_version) FROM tidemark_commits");

            try (Cli job = start(TABLE + WIDE + target, "--rebuild", "sums")) {
                job.until(
                        () ->
                                assertThat(
                                                database.rows(
                                                        "SELECT total FROM "
                                                                + database.merged("t")))
                                        .map(Double::valueOf)
                                        .containsExactly(3.0, 4.0));
            }
            assertThat(
                            database.number(
                                    "SELECT sum(changes) FROM tidemark_commits WHERE load_version >"
                                            + " "
                                            + before))
                    .isEqualTo(2);
        }
    }

    @Test
    void aRebuildKeepsTheWindowsThatShowedAtRest() throws Exception {
        in = TestTopic.unborn().create(1);
        in.send(0, row(1, 1, 1), row(2, 11, 2), row(3, 41, 8));
        String script = TABLE + SUMS.replace("TRIGGER WINDOW_CLOSE", "");
        try (Cli job = start(script, "-D", "tidemark.idle-timeout=1s")) {
            await(job, "_sums", "00,1", "10,2", "40,8");
        }

        try (Cli job = start(script.replace("10s", "20s"), "--rebuild", "sums")) {
            await(job, "_sums", "00,3", "40,8");
        }

        assertThat(topic("_sums").read().stream().filter(message -> message.value() != null))
                .as("three inserts, an update and a delete")
                .hasSize(5);
    }

    @Test
    void streamsOverStreamsAndOverATableWithoutAKeyAreRebuiltTogether() throws Exception {
        String table =
                TABLE.replace(", PRIMARY KEY (id) NOT ENFORCED", "")
                        + "CREATE STREAM sorted INTO s AS SELECT * FROM m;";
        String sums = SUMS.replace("FROM m", "FROM s");
        startWithThreeWindows(table + sums);
        String edited = table.replace("FROM m;", "FROM m WHERE v > 1;") + sums;

        in.send(0, row(5, 55, 16));
        try (Cli job = start(edited, "--rebuild", "sorted")) {
            await(job, "_sums", "10,2", "20,4", "40,8");
        }
    }

    @Test
    void aFlagThatStaysTakesEffectOnceAndOneThatIsCutShortIsDemandedAgain() throws Exception {
        startWithThreeWindows(TABLE + SUMS);
        String[] flag = {"--rebuild", "sums@1"};
        // The reading cannot end while the topic's writer is in a snapshot.
        try (TopicWriter writer = TopicWriter.to(in)) {
            writer.sendWithHeader(
                    0,
                    null,
                    "tidemark.marker",
                    "{'version':1,'type':'snapshot-start','table':'m'}");
            try (Cli job = start(TABLE + WIDE, flag)) {
                job.until(
                        () ->
                                assertThat(topic("_sums").read())
                                        .anyMatch(
                                                message ->
                                                        message.key().contains("snapshot-start")));
                await(job, "_sums", "00,1", "10,2", "20,4");
            }
            assertThat(refusal(TABLE + WIDE)).contains("were being replaced", "the same --rebuild");
            writer.sendWithHeader(
                    0, null, "tidemark.marker", "{'version':1,'type':'snapshot-end','table':'m'}");
        }
        try (Cli job = start(TABLE + WIDE, "--rebuild", "sums@1", "-D", "parallelism.default=3")) {
            await(job, "_sums", "00,3", "20,4");
            assertThat(job.err()).doesNotContain("is rebuilt");
        }

        assertThat(refusal(TABLE + SUMS, flag)).contains("has already taken effect", "sums@2");
        try (Cli job = start(TABLE + SUMS, "--rebuild", "sums@2")) {
            await(job, "_sums", "00,1", "10,2", "20,4");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anEmptyPartitionOpensNoWindowAgainUnderANewClock(int parallelism) throws Exception {
        in = TestTopic.unborn().create(3);
        in.send(0, row(1, 1, 1), row(2, 11, 2), row(4, 41, 8));
        in.send(1, row(3, 21, 4), row(5, 42, 8));
        in.send(2, row(6, 43, 8));
        try (Cli job = start(TABLE + SUMS)) {
            await(job, "_sums", "00,1", "10,2", "20,4");
        }
        String edited =
                TABLE
                        + "CREATE VIEW early AS SELECT id, ts - INTERVAL '1' SECOND AS ts, v FROM"
                        + " m;"
                        + WIDE.replace("FROM m", "FROM early");
        in.send(0, row(7, 2, 16));
        try (Admin admin = in.admin()) {
            admin.createPartitions(Map.of(in.name(), NewPartitions.increaseTo(4))).all().get();
        }
        try (Cli job =
                start(edited, "--rebuild", "sums", "-D", "parallelism.default=" + parallelism)) {
            await(job, "_sums", "00,19", "20,4");
        }
        assertThat(topic("_sums").read().stream().filter(message -> message.value() != null))
                .as("three inserts, an update and a delete")
                .hasSize(5);
    }

    @Test
    void theOtherReadersGetEveryVersionThatCameSinceTheStop() throws Exception {
        String copy = "CREATE TOPIC `${IN}_copy` AS SELECT * FROM m;";
        startWithThreeWindows(TABLE + SUMS + copy);
        in.send(0, row(1, 1, 10), row(1, 1, 20), row(1, 1, 30));
        try (Cli job = start(TABLE + WIDE + copy, "--rebuild", "sums")) {
            await(job, "_sums", "00,32", "20,4");
            job.until(
                    () ->
                            assertThat(
                                            topic("_copy").read().stream()
                                                    .filter(message -> message.value() != null))
                                    .as("four inserts and three updates")
                                    .hasSize(7));
        }
    }

    @Test
    void aStreamThatBeganWithoutHistoryGetsIt() throws Exception {
        in = TestTopic.unborn().create(1);
        in.send(
                0,
                "{'before':null,'after':" + row(1, 1, 1) + ",'op':'r'}",
                row(2, 11, 2),
                row(4, 41, 8));
        String script = TABLE + SUMS.replace("INTO", "FILL_HISTORY 0 INTO");
        try (Cli job = start(script)) {
            await(job, "_sums", "10,2");
        }
        try (Cli job = start(script, "--rebuild", "sums")) {
            await(job, "_sums", "00,1", "10,2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"m", "s"})
    void whatTheWallClockHadClosedStaysUnderANewClock(String from) throws Exception {
        in = TestTopic.unborn().create(1);
        in.send(0, row(1, 1, 1), row(2, 11, 2));
        String script =
                TABLE
                        + "CREATE STREAM sorted TRIGGER AT_ONCE INTO s AS SELECT * FROM m; CREATE"
                        + " VIEW seen AS SELECT * FROM "
                        + from
                        + ";";
        String forced = SUMS.replace("WINDOW_CLOSE", "FORCE_WINDOW_CLOSE");
        try (Cli job = start(script + forced.replace("FROM m", "FROM " + from))) {
            await(job, "_sums", "00,1", "10,2");
        }
        in.send(0, row(3, 2, 4));
        try (Cli job = start(script + forced.replace("FROM m", "FROM seen"), "--rebuild", "sums")) {
            await(job, "_sums", "00,5", "10,2");
        }
        assertThat(topic("_sums").read().stream().filter(message -> message.value() != null))
                .as("two inserts and an update")
                .hasSize(3);
    }

    @Test
    void aTopicThatHasLostMessagesIsReadAgainOnlyBehindItsMarker() throws Exception {
        startWithThreeWindows(TABLE + SUMS);
        in.dropMessages();
        assertThat(refusal(TABLE + WIDE, "--rebuild", "sums"))
                .contains("send the whole table again");

        try (TopicWriter writer = TopicWriter.to(in)) {
            writer.sendWithHeader(
                    0, null, "tidemark.marker", "{'version':1,'type':'whole','table':'m'}");
        }
        in.send(0, row(1, 1, 1), row(3, 21, 4), row(4, 41, 8));
        try (Cli job = start(TABLE + WIDE, "--rebuild", "sums")) {
            await(job, "_sums", "00,1", "20,4");
        }
    }

    @Test
    void aStreamThatStartsEmptyLeavesItsOldResultsAlone() throws Exception {
        startWithThreeWindows(TABLE + SUMS);
        String edited = TABLE + SUMS.replace("sum(v)", "max(id)");
        in.send(0, row(5, 2, 16), row(6, 45, 32), "{'op':'d','before':{'id':4}}", row(7, 51, 0));
        try (Cli job = start(edited, "--from-now", "sums@1")) {
            await(job, "_sums", "00,1", "10,2", "20,4", "40,6");
        }
        assertThat(Cli.rejects(folder))
                .singleElement()
                .satisfies(reject -> assertThat(reject.toString()).contains("expired", "id\\\":5"));

        in.send(0, row(8, 61, 0));
        try (Cli job = start(edited, "--from-now", "sums@1")) {
            await(job, "_sums", "00,1", "10,2", "20,4", "40,6", "50,7");
        }
    }

    @Test
    void whatIsAddedGetsTheRowsThatNoIndexHasAnyMore() throws Exception {
        in = TestTopic.unborn().create(1);
        in.send(0, row(1, 1, 1), row(2, 600, 2));
        String script = TABLE + SUMS.replace("INTO", "IGNORE EXPIRED 1 INTO");
        try (Cli job = start(script)) {
            await(job, "_sums", "00,1");
        }
        script += "CREATE TOPIC `${IN}_all` AS SELECT count(*) FROM m GROUP BY v > 0;";
        assertThat(refusal(script))
                .contains(
                        "has freed expired rows",
                        "--resnapshot m",
                        "--from-now " + in.name() + "_all");
        try (Cli job =
                start(script.replace("SELECT count", "SELECT v > 0, count"), "--resnapshot", "m")) {
            await(job, "_all", "true,2");
        }

        script =
                script.replace("SELECT count", "SELECT v > 0, count")
                        + "CREATE TOPIC `${IN}_copy` AS SELECT * FROM a;";
        assertThat(refusal(script))
                .contains("stream 'sums' does not keep the earlier rows", "--rebuild sums");
        try (Cli job = start(script, "--rebuild", "sums")) {
            await(job, "_copy", "00,1");
        }
    }

    @Test
    void aTopicThatWasWrittenUnderAnotherKeyIsRefusedBeforeAnythingChanges() throws Exception {
        startWithThreeWindows(TABLE + SUMS);
        assertThat(
                        refusal(
                                TABLE
                                        + SUMS.replace("_wstart", "id, _wstart")
                                                .replace("INTERVAL", "PARTITION BY id INTERVAL"),
                                "--rebuild",
                                "sums"))
                .contains("has another key", "Write to a new topic");

        in.send(0, row(5, 2, 16));
        try (Cli job = start(TABLE + SUMS)) {
            await(job, "_sums", "00,17", "10,2", "20,4");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    --rebuild sum                  |  | 2 | 'sum' is none. Name one of: sums.
                    --from-now x                   |  | 2 | Name one of: in_sums, sums.
                    --resnapshot a                 |  | 2 | Name one of: m.
                    --rebuild sums --from-now sums |  | 2 | Choose one
                    --rebuild sums | CREATE TOPIC n AS SELECT count(*) FROM a | 2 | topic 'n' could not take back
                    --rebuild sums | CREATE STREAM up INTO b AS SELECT sum(total) FROM a INTERVAL(1h); SELECT * FROM b | 0 | rebuilt  stream 'up'
                    --rebuild up   | CREATE STREAM up INTO b AS SELECT sum(total) FROM a INTERVAL(1h); SELECT * FROM b | 0 | stream 'sums' is rebuilt too
                    --rebuild sums | CREATE STREAM up IGNORE EXPIRED 1 INTO b AS SELECT sum(total) FROM a INTERVAL(1h); SELECT * FROM b | 2 | Add --rebuild up
                    --rebuild up,sums | CREATE STREAM up FILL_HISTORY 0 INTO b AS SELECT sum(v) FROM m INTERVAL(1h) | 0 | also those that FILL_HISTORY 0 has left out
                    --from-now sums | CREATE TOPIC n AS SELECT count(*) FROM a | 1 | topic 'n' would count some of its results twice
                    --from-now sums | | 0 | emptied  stream 'sums'
                    --rebuild sums  | | 0 | rebuilt  stream 'sums'
                    --rebuild sums  | | 0 | reread   table 'm'
                    """)
    void checkSaysWhatAFlagDoes(String flags, @Nullable String more, int status, String said)
            throws IOException {
        String rest = more == null ? "" : more;
        Outcome outcome =
                Cli.call(
                        Stream.concat(
                                        Stream.of(
                                                "check",
                                                Files.writeString(
                                                                folder.resolve("job.sql"),
                                                                TABLE + WIDE + rest)
                                                        .toString(),
                                                "--against",
                                                Files.writeString(
                                                                folder.resolve("old.sql"),
                                                                TABLE + SUMS + rest)
                                                        .toString()),
                                        Stream.of(flags.split(" ")))
                                .toArray(String[]::new));

        assertThat(outcome.out() + outcome.err()).contains(said);
        assertThat(outcome.status()).isEqualTo(status);
    }
}
