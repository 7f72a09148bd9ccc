package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.Ports;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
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

    /** A savepoint commits nothing, so this leaves what a crash right after a checkpoint does. */
    private void endWithAnUncommittedCheckpoint(String script) throws Exception {
        int port = Ports.free();
        try (Cli job =
                Cli.start(
                        folder,
                        script,
                        "-D",
                        "rest.port=" + port,
                        "-D",
                        "execution.checkpointing.interval=1000d")) {
            job.until(
                    () ->
                            assertThat(transactions().values())
                                    .anyMatch(
                                            transaction ->
                                                    transaction.state() != TransactionState.EMPTY));
            // Flink refuses a savepoint while any task still starts.
            job.until(
                    () -> {
                        JsonNode tasks =
                                rest(port, "GET", "/jobs/overview", "").at("/jobs/0/tasks");
                        assertThat(tasks.path("running").asInt())
                                .isPositive()
                                .isEqualTo(tasks.path("total").asInt());
                    });
            String path = "/jobs/" + rest(port, "GET", "/jobs", "").at("/jobs/0/id").asText();
            String request =
                    rest(
                                    port,
                                    "POST",
                                    path + "/savepoints",
                                    "{\"target-directory\":\"file://"
                                            + state("state/job/savepoints")
                                            + "\"}")
                            .get("request-id")
                            .asText();
            job.until(
                    () ->
                            assertThat(
                                            rest(port, "GET", path + "/savepoints/" + request, "")
                                                    .at("/operation/location")
                                                    .asText())
                                    .isNotEmpty());
            rest(port, "PATCH", path, "");
            job.outcome();
        }
        assertThat(out.read()).isEmpty();
    }

    private static JsonNode rest(int port, String method, String path, String body)
            throws Exception {
        return Json.parse(
                HttpClient.newHttpClient()
                        .send(
                                HttpRequest.newBuilder(
                                                URI.create("http://127.0.0.1:" + port + path))
                                        .version(HttpClient.Version.HTTP_1_1)
                                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                                        .build(),
                                HttpResponse.BodyHandlers.ofByteArray())
                        .body());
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
    void aCheckpointedTransactionThatTimedOutIsRefused() throws Exception {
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

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(Cli.run(folder, script, "--state", state("state")).error(1))
                    .contains("job.sql:2:", "has lost the records of a checkpoint");
        }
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
    void anOlderInstanceStopsWritingTheTopic() throws Exception {
        in.send(0, "{'id':1,'v':'a'}");
        try (Cli old = Cli.start(folder.resolve("old"), copy(out.options()))) {
            old.until(() -> assertThat(out.read()).hasSize(1));
            try (Cli successor = Cli.start(folder.resolve("new"), copy(out.options()))) {
                assertThat(old.outcome().error(1)).contains("is now written by a newer instance");
                in.send(0, "{'id':2,'v':'b'}");
                successor.until(() -> assertThat(out.read()).hasSize(3));
            }
        }
    }
}
