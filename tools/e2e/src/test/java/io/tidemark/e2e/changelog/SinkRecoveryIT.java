package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.SteppedJob;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.e2e.support.TopicWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics and folders as sinks, through lost transactions, old savepoints and second instances. */
class SinkRecoveryIT {
    private final TestTopic in = TestTopic.unborn();
    private final TestTopic out = TestTopic.unborn();

    @TempDir Path folder;

    @BeforeEach
    void createTopics() throws Exception {
        in.create(1);
        out.create(1);
    }

    private String copy(String sinkOptions) {
        return "CREATE TABLE m (%1$s) WITH (%2$s);\nCREATE TABLE t (%1$s) WITH (%3$s); INSERT INTO t SELECT * FROM m;"
                .formatted(MergeScript.ID_AND_V, in.options(), sinkOptions);
    }

    private String state(String name) {
        return folder.resolve(name).toString();
    }

    private Map<String, TransactionDescription> transactions() throws Exception {
        try (Admin admin = out.admin()) {
            return admin.describeTransactions(
                            admin.listTransactions().all().get().stream()
                                    .map(TransactionListing::transactionalId)
                                    .filter(
                                            id ->
                                                    id.contains("_" + out.name() + "_")
                                                            && !id.contains("-owner-"))
                                    .toList())
                    .all()
                    .get();
        }
    }

    @Test
    void theDefaultsWorkAndEachJobAndSinkKeepsAPrefixOfItsOwn() throws Exception {
        String script =
                copy(out.options()) + "CREATE TABLE u LIKE t; INSERT INTO u SELECT * FROM m;";
        in.send(0, "{'id':1}");
        try (Cli first = Cli.start(folder.resolve("a"), script, "-D", "tidemark.name=a");
                Cli second = Cli.start(folder.resolve("b"), script, "-D", "tidemark.name=b")) {
            first.until(() -> assertThat(out.read()).hasSize(4));
            assertThat(first.stop().err() + second.stop().err()).doesNotContain("restarts");
        }
        try (Cli again = Cli.start(folder.resolve("a"), script, "-D", "tidemark.name=a")) {
            again.until(() -> assertThat(out.read()).hasSize(6));
        }

        assertThat(transactions().keySet().stream().map(id -> id.split("-", 2)[0]).distinct())
                .hasSize(4);
        assertThat(transactions().values())
                .extracting(TransactionDescription::transactionTimeoutMs)
                .containsOnly(Duration.ofMinutes(15).toMillis());
    }

    private void endWithAnUncommittedCheckpoint(String script) throws Exception {
        try (SteppedJob job = new SteppedJob(folder, script)) {
            awaitWritten(job, "\"v\":\"a\"");
            job.savepoint(folder.resolve("state"));
            job.cancel();
        }
        assertThat(out.read()).isEmpty();
    }

    private void awaitWritten(SteppedJob job, String text) {
        job.cli()
                .until(
                        () ->
                                assertThat(out.readUncommitted())
                                        .anyMatch(
                                                record ->
                                                        String.valueOf(record.value())
                                                                .contains(text)));
    }

    private List<String> openTransactions() throws Exception {
        return transactions().entrySet().stream()
                .filter(transaction -> transaction.getValue().state() == TransactionState.ONGOING)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** As their timeout does. */
    private void abort(List<String> transactions) throws Exception {
        assertThat(transactions).isNotEmpty();
        try (Admin admin = out.admin()) {
            admin.fenceProducers(transactions).all().get();
        }
    }

    @Test
    void aCheckpointedTransactionIsDeliveredAtTheRestore() throws Exception {
        in.send(0, "{'id':1,'v':'a'}");
        endWithAnUncommittedCheckpoint(copy(out.options()));
        in.send(0, "{'id':2,'v':'b'}");

        try (Cli job = Cli.start(folder, copy(out.options()), "--state", state("state"))) {
            job.until(() -> assertThat(out.table()).containsExactly("1,a", "2,b"));
        }
    }

    @Test
    void aCheckpointedTransactionThatTimedOutIsWrittenAgain() throws Exception {
        String script = copy(out.options() + ", 'properties.transaction.timeout.ms' = '5000'");
        in.send(0, "{'id':1,'v':'a'}");
        endWithAnUncommittedCheckpoint(script);
        Eventually.holds(
                () ->
                        assertThat(transactions().values())
                                .anyMatch(
                                        transaction ->
                                                transaction.state()
                                                        == TransactionState.COMPLETE_ABORT));

        in.send(0, "{'id':1,'v':'b'}");

        try (Cli job = Cli.start(folder, script, "--state", state("state"))) {
            job.until(() -> assertThat(out.table()).containsExactly("1,b"));
            assertThat(job.stop().err())
                    .containsOnlyOnce("Kafka had aborted")
                    .doesNotContain("restarts");
        }
    }

    @Test
    void lostTransactionsAreWrittenAgainOnceAndInOrderAfterRescalingAndARestart() throws Exception {
        out.delete();
        out.create(2);
        String script = copy(out.options());
        List<String> first;
        try (SteppedJob job = new SteppedJob(folder, script)) {
            send("a", 0, 10);
            awaitWritten(job, "{\"id\":9,");
            // Another producer's aborted records lie among those of the first transaction.
            try (TopicWriter other = TopicWriter.inTransaction(out)) {
                other.send(0, "never").send(1, "never").abort();
            }
            send("a", 10, 20);
            awaitWritten(job, "{\"id\":19,");
            first = openTransactions();
            job.savepoint(folder.resolve("unused"));
            send("b", 0, 20);
            awaitWritten(job, "{\"id\":19,\"v\":\"b\"");
            job.savepoint(folder.resolve("state"));
            job.cancel();
        }
        // The second could still be committed, but then the first would come after it.
        abort(first);
        send("c", 0, 20);

        try (SteppedJob job =
                new SteppedJob(
                        folder, script, "--state", state("state"), "-D", "parallelism.default=2")) {
            job.cli().until(() -> assertThat(out.table()).isEqualTo(rows("b", 20)));
            awaitWritten(job, "{\"id\":19,\"v\":\"c\"");
            // That fails the job, and Flink restores the same savepoint again.
            abort(openTransactions());
            send("d", 0, 20);
            job.cli().until(() -> assertThat(job.cli().err()).contains("restarts"));
            awaitWritten(job, "{\"id\":19,\"v\":\"d\"");
            assertThat(job.cli().stop().err()).doesNotContain("error");
        }
        Eventually.holds(() -> assertThat(out.table()).isEqualTo(rows("d", 20)));
        assertThat(out.read()).hasSize(80);
    }

    @Test
    void aLostTransactionWhoseRecordsAreGoneIsRefusedWithACommandThatWorks() throws Exception {
        String script = copy(out.options());
        in.send(0, "{'id':1,'v':'a'}");
        endWithAnUncommittedCheckpoint(script);
        abort(openTransactions());
        out.dropMessages();

        String advice =
                Cli.run(folder, script, "--state", state("state"))
                        .error(1)
                        .replaceAll(".*start again with |\\.$", "");
        try (Cli job =
                Cli.start(folder, script, (advice + " --state " + state("state")).split(" "))) {
            job.until(() -> assertThat(out.table()).containsExactly("1,a"));
        }
    }

    private void send(String value, int fromId, int toId) {
        in.send(
                0,
                IntStream.range(fromId, toId)
                        .mapToObj(id -> "{'id':%d,'v':'%s'}".formatted(id, value))
                        .toArray(String[]::new));
    }

    private static List<String> rows(String value, int count) {
        return IntStream.range(0, count).mapToObj(id -> id + "," + value).sorted().toList();
    }

    @Test
    void aRunningStreamWritesALostTransactionAgainWithItsMarkers() throws Exception {
        String script =
                """
                CREATE TABLE m (ts TIMESTAMP(3), v STRING) WITH (%s);
                CREATE TABLE t (ts TIMESTAMP(3), v STRING) WITH (%s);
                CREATE STREAM s TRIGGER AT_ONCE INTO t AS SELECT ts, v FROM m;
                """
                        .formatted(in.options(), out.options());
        in.send(0, "{'ts':'2025-01-01 00:00:01','v':'a'}", "{'ts':'2025-01-01 00:00:02','v':'b'}");
        try (SteppedJob job = new SteppedJob(folder, script)) {
            awaitWritten(job, "\"v\":\"b\"");
            job.savepoint(folder.resolve("unused"));
            List<String> written = texts(out.readUncommitted());
            abort(openTransactions());
            job.checkpoint();

            job.cli()
                    .until(
                            () ->
                                    assertThat(texts(out.read()))
                                            .startsWith(written.toArray(String[]::new)));
            assertThat(out.read()).filteredOn(record -> record.value() != null).hasSize(2);
            assertThat(job.cli().stop().err())
                    .contains("Kafka had aborted")
                    .doesNotContain("restarts");
        }
    }

    private static List<String> texts(List<ConsumerRecord<String, String>> records) {
        return records.stream()
                .map(
                        record ->
                                record.key()
                                        + " "
                                        + record.value()
                                        + " "
                                        + record.headers().lastHeader(Marker.HEADER))
                .toList();
    }

    @Test
    void aCheckpointedTransactionThatASuccessorAbortedIsNoLoss() throws Exception {
        String script = copy(out.options());
        in.send(0, "{'id':1,'v':'a'}");
        endWithAnUncommittedCheckpoint(script);
        try (Cli successor = Cli.start(folder, script, "--state", state("successor"))) {
            successor.until(() -> assertThat(out.table()).containsExactly("1,a"));
        }

        assertThat(Cli.run(folder, script, "--state", state("state")).error(1))
                .contains("newer instance");
    }

    /** Leaves the state "old" behind what the sink has committed, and is refused with it. */
    private void fallBehind(
            String script, SupplierWithException<Integer, Exception> written, String... messages)
            throws Exception {
        for (int start = 0; start < 2; start++) {
            int expected = start + 1;
            in.send(0, messages[start]);
            try (Cli job =
                    Cli.start(
                            folder,
                            script,
                            "--state",
                            state("new"),
                            "-D",
                            "parallelism.default=" + expected)) {
                job.until(() -> assertThat(written.get()).isEqualTo(expected));
            }
            if (start == 0) {
                FileUtils.copyDirectory(
                        folder.resolve("new").toFile(), folder.resolve("old").toFile());
            }
        }
        assertThat(Cli.run(folder, script, "--state", state("old")).error(1))
                .contains("newer commits than the saved state", "'replay'");
        assertThat(written.get()).isEqualTo(2);
        try (Cli job =
                Cli.start(
                        folder,
                        script,
                        "--state",
                        state("old"),
                        "-D",
                        "tidemark.restore.behind=replay")) {
            job.until(() -> assertThat(written.get()).isEqualTo(3));
        }
    }

    @Test
    void aTopicRefusesAnOldSavepointUnlessToldToReplay() throws Exception {
        fallBehind(
                copy(out.options()),
                () -> out.read().size(),
                "{'id':1,'v':'a'}",
                "{'id':1,'v':'b'}");

        assertThat(
                        Cli.run(
                                        folder,
                                        "CREATE TABLE t (%s) WITH (%s, 'bounded' = 'true'); SELECT * FROM t;"
                                                .formatted(MergeScript.ID_AND_V, out.options()),
                                        "--output",
                                        "csv")
                                .lines())
                .containsExactly("id,v", "1,b");
    }

    @Test
    void anOldSavepointIsRefusedAlsoWhenRetentionHasRemovedWhatFollowedIt() throws Exception {
        in.sendRows(0, 1, 1);
        try (Cli job = Cli.start(folder, copy(out.options()), "--state", state("new"))) {
            job.until(() -> assertThat(out.read()).hasSize(1));
        }
        FileUtils.copyDirectory(folder.resolve("new").toFile(), folder.resolve("old").toFile());
        in.sendRows(1, 5, 1);
        try (Cli job = Cli.start(folder, copy(out.options()), "--state", state("new"))) {
            job.until(() -> assertThat(out.read()).hasSize(5));
        }
        out.dropMessages();

        assertThat(Cli.run(folder, copy(out.options()), "--state", state("old")).error(1))
                .contains("retention or compaction has removed that", "'replay'");
        in.sendRows(5, 6, 1);
        try (Cli job = Cli.start(folder, copy(out.options()), "--state", state("new"))) {
            job.until(() -> assertThat(out.read()).hasSize(1));
        }
    }

    @Test
    void aTopicOfRejectsDoesSoToo() throws Exception {
        in.send(0, "{'id':1}");
        fallBehind(
                "SET 'tidemark.kafka' = '%s'; SET 'tidemark.rejects.topic' = '%s'; CREATE TABLE m (id INT) WITH (%s); SELECT * FROM m;"
                        .formatted(out.brokers(), out.name(), in.options()),
                () -> out.read().size(),
                "bad",
                "worse");
    }

    @Test
    void aFolderDoesSoToo() throws Exception {
        Path files = Files.createDirectories(folder.resolve("out"));
        fallBehind(
                copy("'connector' = 'changelog', 'path' = '${DIR}/out'"),
                () -> {
                    try (Stream<Path> all = Files.walk(files)) {
                        return (int)
                                all.filter(
                                                file ->
                                                        file.getFileName()
                                                                .toString()
                                                                .startsWith("part-"))
                                        .count();
                    }
                },
                "{'id':1,'v':'a'}",
                "{'id':1,'v':'b'}");
    }

    @Test
    void anOlderInstanceThatFailsAndRestartsLeavesItsSuccessorAlone() throws Exception {
        TestTopic other = TestTopic.unborn().create(1);
        String failsOnZero =
                copy(out.options())
                        .replace(
                                "SELECT * FROM m",
                                "SELECT a.id, max(a.v) FROM m a JOIN m b ON a.id = b.id AND"
                                        + " CAST(a.v AS INT) / CAST(b.v AS INT) = 1 GROUP BY a.id");
        in.send(0, "{'id':1,'v':'1'}");
        try (SteppedJob old = new SteppedJob(folder.resolve("old"), failsOnZero)) {
            awaitWritten(old, "\"v\":\"1\"");
            other.send(0, "{'id':2,'v':'b'}");
            try (Cli successor =
                    Cli.start(
                            folder.resolve("new"),
                            copy(out.options()).replace(in.name(), other.name()))) {
                successor.until(() -> assertThat(out.table()).containsExactly("2,b"));
                in.send(0, "{'id':3,'v':'0'}");
                assertThat(old.cli().outcome().err())
                        .contains("is now written by a newer instance");

                other.send(0, "{'id':4,'v':'d'}");
                successor.until(() -> assertThat(out.table()).containsExactly("2,b", "4,d"));
            }
        }
    }

    @Test
    void anOlderInstanceStopsWritingTheTopic() throws Exception {
        in.send(0, "{'id':1,'v':'a'}");
        try (Cli old = Cli.start(folder.resolve("old"), copy(out.options()))) {
            old.until(() -> assertThat(out.read()).hasSize(1));
            try (Cli successor = Cli.start(folder.resolve("new"), copy(out.options()))) {
                assertThat(old.outcome().error(1)).contains("is now written by a newer instance");
                in.send(0, "{'id':2,'v':'b'}");
                successor.until(() -> assertThat(out.table()).containsExactly("1,a", "2,b"));
            }
        }
    }
}
