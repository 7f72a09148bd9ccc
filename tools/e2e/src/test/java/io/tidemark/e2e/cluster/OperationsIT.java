package io.tidemark.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.launch.Submission;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.FlinkCluster;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.sandbox.KafkaBroker;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The commands that operate jobs, on a cluster whose JobManager alone knows the secrets. */
@Tag("long")
@Isolated("It keeps both processors busy.")
public class OperationsIT {
    private static final String KAFKA_PASSWORD = "kafka-" + Servers.PASSWORD;
    private static final String[] JOBS =
            Stream.of("ingest", "watermark", "window", "merge")
                    .map(Project::script)
                    .toArray(String[]::new);

    private static final String HOURLY =
            """
            CREATE TABLE hourly (ts TIMESTAMP(3), readings BIGINT, peak DOUBLE, PRIMARY KEY (ts) NOT ENFORCED)
            WITH ('connector' = 'merge', 'url' = '${DW_URL}', 'table-name' = 'hourly',
                  'username' = '${DW_USER:-postgres}', 'password' = '${DW_PASSWORD:-}');
            CREATE STREAM by_hour INTO hourly AS SELECT _wstart, count(*), max(voltage) FROM testdb.meters INTERVAL(1h);
            """;

    @TempDir static Path shared;
    @TempDir Path folder;
    private static FlinkCluster cluster;
    private static Child firstTaskManager;

    @BeforeAll
    static void startCluster() throws Exception {
        Path secrets = Files.createDirectories(shared.resolve("secrets"));
        Files.writeString(secrets.resolve("DW_PASSWORD"), Servers.PASSWORD + "\n");
        Files.writeString(secrets.resolve("KAFKA_PASSWORD"), KAFKA_PASSWORD);
        cluster =
                new FlinkCluster(
                        shared.resolve("flink"),
                        Map.of(
                                "tidemark.secrets.path",
                                secrets.toString(),
                                "metrics.fetcher.update-interval",
                                "300"),
                        Map.of(
                                "DB_USER",
                                Servers.GUARDED_USER,
                                "DW_USER",
                                Servers.GUARDED_USER,
                                "DB_PASSWORD",
                                Servers.PASSWORD));
        firstTaskManager = cluster.startSession();
    }

    @AfterAll
    static void noSecretHasShown() throws Exception {
        try (FlinkCluster ending = cluster) {
            if (ending != null) {
                assertNoSecretShows();
            }
        }
    }

    private static void assertNoSecretShows() throws Exception {
        Map<String, String> answers = RestCrawl.of(cluster);
        assertThat(answers.get("/jobmanager/log"))
                .contains("Starting StandaloneSessionClusterEntrypoint");
        answers.put("the daemons' output", cluster.log());
        answers.forEach(
                (path, answer) ->
                        assertThat(answer.lines().filter(line -> line.contains(Servers.PASSWORD)))
                                .as(path)
                                .isEmpty());
    }

    /** Frees the slots for the next test. */
    @AfterEach
    void stopWhatRuns() throws Exception {
        for (JsonNode job : cluster.json("/jobs/overview").path("jobs")) {
            if (!job.path("state").asText().matches("FINISHED|FAILED|CANCELED")) {
                cluster.get("/jobs/" + job.path("jid").asText() + "/yarn-cancel");
            }
        }
    }

    private static Outcome call(String command, String... args) {
        try (Cli cli =
                Cli.begin(
                        Stream.concat(
                                        Stream.of(command, "--cluster", cluster.url()),
                                        Stream.of(args))
                                .toArray(String[]::new))) {
            Outcome outcome = cli.outcome();
            assertThat(outcome.out() + outcome.err()).doesNotContain(Servers.PASSWORD);
            return outcome;
        }
    }

    private Outcome call(ManualCommand command, Map<String, String> variables, String... more)
            throws Exception {
        Map<String, String> all = new HashMap<>(variables);
        all.put("CLUSTER", cluster.url());
        Outcome outcome = command.run(folder, all, more);
        assertThat(outcome.out() + outcome.err()).doesNotContain(Servers.PASSWORD);
        return outcome;
    }

    private static JsonNode status(String job) throws MalformedException {
        return Json.parse(call("status", job, "--output", "json").out().getBytes(UTF_8)).get(0);
    }

    private static String runningId(String job) throws MalformedException {
        JsonNode status = status(job);
        assertThat(status.path("state").asText()).as(status.toString()).isEqualTo("RUNNING");
        return status.path("id").asText();
    }

    private String script(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name + ".sql"), text).toString();
    }

    private String copier(String name, String topic) throws IOException {
        return script(
                name,
                """
                SET 'tidemark.name' = '%s';
                SET 'tidemark.kafka' = '%s';
                SET 'execution.checkpointing.data-inline-threshold' = '0';
                -- {"Quotes": 'braces, commas', and a \\ must survive} 北京
                CREATE TABLE %s (id INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'topic' = '%3$s');
                CREATE TOPIC %3$s_copy AS SELECT * FROM %3$s;
                """
                        .formatted(name, Servers.kafka(), topic));
    }

    private static void awaitCommit(MeterPipeline pipeline) throws SQLException {
        long before = pipeline.commits();
        Eventually.holds(() -> assertThat(pipeline.commits()).isGreaterThan(before));
    }

    @Test
    void thePipelineOutlivesATaskManagerARescalingAndUpgradesThatFail() throws Exception {
        try (MeterPipeline pipeline = new MeterPipeline(folder, 30)) {
            String url = pipeline.database().url();
            try (SlowWriters load = pipeline.startLoad(Duration.ofMillis(20))) {
                String[] urls = {"-D", "DB_URL=" + url, "-D", "DW_URL=" + url};
                String brokers = pipeline.kafkaAddress();
                assertThat(call(ManualCommand.SUBMIT, Map.of("BROKERS", brokers), urls).lines())
                        .hasSize(4)
                        .allMatch(line -> line.matches("meters-\\w+: RUNNING as \\w{32}"));
                assertThat(call("submit", Project.script("window")).error(1))
                        .contains("'meters-window' already runs", "upgrade");
                awaitCommit(pipeline);

                assertThat(call(ManualCommand.SAVEPOINT, Map.of()).lines()).hasSize(1);
                String savepoint = call(ManualCommand.STOP, Map.of()).lines().get(0);
                call(ManualCommand.RESUME, Map.of("BROKERS", brokers, "SAVEPOINT", savepoint), urls)
                        .lines();

                cluster.startTaskManager();
                cluster.awaitTaskManagers(2);
                firstTaskManager.kill();
                Eventually.holds(
                        () ->
                                assertThat(status("meters-merge").path("lastFailure").isTextual())
                                        .isTrue());
                Eventually.holds(() -> assertThat(call("status", JOBS).status()).isZero());
                awaitCommit(pipeline);

                Outcome rescaled = call(ManualCommand.RESCALE, Map.of());
                assertThat(rescaled.lines()).hasSize(1);
                assertThat(rescaled.err()).contains("keeps -D " + pipeline.kafkaSetting());
                call("upgrade", Project.script("merge"), "-D", "parallelism.default=2").lines();

                // The check is off and the table is declared, so this script fails only once it
                // runs.
                String failing =
                        Files.readString(Path.of(Project.script("merge")))
                                + "CREATE TABLE denied WITH ('connector' = 'merge', 'url' ="
                                + " '${DW_URL}', 'username' = 'nobody', 'table-name' = 'denied')"
                                + " LIKE topics.voltage_10m (EXCLUDING OPTIONS); INSERT INTO denied"
                                + " SELECT * FROM topics.voltage_10m;";
                assertThat(
                                call(
                                                "upgrade",
                                                script("merge", failing),
                                                "-D",
                                                "tidemark.preflight=false",
                                                "--from-now",
                                                "denied")
                                        .error(1))
                        .contains(
                                "the new script of job 'meters-merge' failed",
                                "nobody",
                                "The old one runs again.");
                String withAddedStream =
                        Files.readString(Path.of(Project.script("window"))) + HOURLY;
                assertThat(
                                call(
                                                "upgrade",
                                                script(
                                                        "window",
                                                        withAddedStream.replace(
                                                                "INTERVAL(1h)", "INTERVAL(30m)")))
                                        .lines())
                        .hasSize(1);
                Eventually.holds(
                        () ->
                                assertThat(pipeline.database().rows("SELECT ts FROM hourly"))
                                        .contains("2025-01-01 00:30:00"));
                String edited = script("window", withAddedStream);
                String untouched = runningId("meters-window");
                assertThat(call("upgrade", edited).error(1))
                        .contains(
                                "does not fit this script", "the window was", "--rebuild by_hour");
                assertThat(runningId("meters-window")).isEqualTo(untouched);
                assertThat(
                                call(
                                                ManualCommand.REBUILD,
                                                Map.of("SCRIPT", edited, "STREAM", "by_hour"))
                                        .err())
                        .contains("stream 'by_hour' is rebuilt");
                Eventually.holds(
                        () ->
                                assertThat(pipeline.database().rows("SELECT ts FROM hourly"))
                                        .doesNotContain("2025-01-01 00:30:00"));
                awaitCommit(pipeline);
                assertThat(pipeline.verify("20 s", JOBS[0], JOBS[1], edited, JOBS[3]).faults())
                        .isEmpty();
            }
            assertThat(
                            pipeline.database()
                                    .rows(
                                            "SELECT ts FROM voltage_10m_final WHERE ts > (SELECT"
                                                    + " max(ts) FROM meters)"))
                    .as("no stop closed an open window")
                    .isEmpty();
            pipeline.finishLoad();
            Eventually.holds(pipeline::assertTargetEqualsBatchAnswer);
            Eventually.holds(
                    () ->
                            assertThat(
                                            pipeline.database()
                                                    .rows("SELECT ts, readings, peak FROM hourly"))
                                    .isEqualTo(
                                            pipeline.database()
                                                    .rows(
                                                            "SELECT date_trunc('hour', ts),"
                                                                    + " count(*), max(voltage) FROM"
                                                                    + " meters GROUP BY 1")));
            assertStatusOfTheWindowJob();
            assertThat(status("meters-merge").path("parallelism").asInt()).isEqualTo(2);
            assertThatVerifyFindsEditsByHand(pipeline);
            assertNoSecretShows();
            assertThat(call("stop", JOBS).lines()).hasSize(4);
            String slots = "SELECT count(*) FROM pg_replication_slots";
            assertThat(pipeline.database().number(slots)).isOne();
            Cli.call("capture", "remove", Project.script("ingest"), "-D", "DB_URL=" + url).lines();
            assertThat(pipeline.database().number(slots)).isZero();
        }
    }

    private static void assertThatVerifyFindsEditsByHand(MeterPipeline pipeline) throws Exception {
        pipeline.database()
                .execute(
                        """
                        UPDATE voltage_10m SET readings = -1 WHERE (location, window_start) = ('北京', '2025-01-01 00:10');
                        UPDATE voltage_10m SET window_start = '2024-01-01' WHERE (location, window_start) = ('天津', '2025-01-01 00:20')
                        """);
        assertThat(pipeline.verify("0", JOBS).faults())
                .satisfiesExactly(
                        fault ->
                                assertThat(fault)
                                        .startsWith(
                                                "voltage_10m different"
                                                        + " {location:北京,window_start:2025-01-01"
                                                        + " 00:10:00}")
                                        .endsWith("{readings:-1}"),
                        fault ->
                                assertThat(fault)
                                        .startsWith(
                                                "voltage_10m extra"
                                                        + " {location:天津,window_start:2024-01-01"
                                                        + " 00:00:00}"),
                        fault ->
                                assertThat(fault)
                                        .startsWith(
                                                "voltage_10m missing"
                                                        + " {location:天津,window_start:2025-01-01"
                                                        + " 00:20:00}"));
    }

    private void assertStatusOfTheWindowJob() throws Exception {
        Eventually.holds(
                () -> {
                    JsonNode window = status(Project.script("window"));
                    assertThat(window.path("parallelism").asInt()).isEqualTo(2);
                    assertThat(window.path("clock").asText()).startsWith("2025-01-01T23:5");
                    assertThat(window.path("late").asLong()).isPositive();
                    assertThat(window.path("rejected").asLong()).isPositive();
                    assertThat(window.path("unread").isNumber()).isTrue();
                    assertThat(window.path("lagMs").isNumber()).isTrue();
                    assertThat(Instant.parse(window.at("/checkpoint/time").asText()))
                            .isBetween(Instant.now().minusSeconds(60), Instant.now());
                });
        assertThat(call(ManualCommand.STATUS, Map.of()).out().lines())
                .anyMatch(
                        line ->
                                line.matches(
                                        "meters-window +RUNNING +(yes|no) +2 +#\\d+, \\d+ s ago"
                                            + " +\\d+ s +\\d+ +2025-01-01T\\S+ +[\\d,]+ +[\\d,]+"
                                            + " +-"));
    }

    @Test
    void whatCannotWorkLeavesTheRunningJobAlone() throws Exception {
        String topic = Servers.freshName("ids");
        String job = copier("steady", topic);
        call("submit", job).lines();
        String id = runningId("steady");

        assertThat(call("upgrade", job, "-D", "parallelism.default=99").error(1))
                .contains("needs 99 slots", "Add TaskManagers");
        assertThat(call("upgrade", job, "--savepoint-dir", "file:///proc/none").error(1))
                .contains("took no savepoint, and is RUNNING", "/proc/none");
        assertThat(
                        call(
                                        "upgrade",
                                        script(
                                                "wrong",
                                                Files.readString(Path.of(job)) + "SELEKT 1;"))
                                .error(2))
                .contains("wrong.sql:7:");
        assertThat(
                        call(
                                        "upgrade",
                                        script(
                                                "unset",
                                                Files.readString(Path.of(job))
                                                        + "SET 'a.b' = '${NOWHERE}';"))
                                .error(2))
                .contains("NOWHERE is not set", "secrets/NOWHERE");
        assertThat(call("stop", "staedy").error(1)).contains("no job 'staedy'", "steady");
        assertThat(call("savepoint", job).lines())
                .singleElement()
                .satisfies(
                        path ->
                                assertThat(Path.of(URI.create(path)).resolve("_metadata"))
                                        .exists());

        assertThat(runningId("steady")).isEqualTo(id);
        assertThat(status("steady").path("lastFailure").isNull()).isTrue();
        assertThat(
                        Submission.fromJson(
                                        cluster.json("/jobs/" + id + "/config")
                                                .at(
                                                        "/execution-config/user-config/tidemark.submission")
                                                .asText())
                                .text())
                .isEqualTo(Files.readString(Path.of(job)));
    }

    @Test
    void aStoppedJobResumesOnlyFromAWholeSavepointOfItsOwn() throws Exception {
        String topic = Servers.freshName("ids");
        String job = copier("paused", topic);
        call("submit", job).lines();
        String savepoint = call("stop", "paused").lines().get(0);
        assertThat(status("paused").path("state").asText()).isEqualTo("FINISHED");

        assertThat(call("submit", job).error(1))
                .contains("--from-savepoint " + savepoint, "--fresh");
        assertThat(call("submit", job, "--from-savepoint", savepoint + "x").error(1))
                .contains("there is no savepoint at");
        assertThat(call("submit", job, "--from-savepoint", cutShort(savepoint, true)).error(1))
                .contains("is damaged: its _metadata");
        assertThat(call("submit", job, "--from-savepoint", cutShort(savepoint, false)).error(1))
                .contains("is damaged", "is cut short");
        assertThat(
                        call("submit", copier("other", "other_ids"), "--from-savepoint", savepoint)
                                .error(1))
                .contains("tidemark.name was [paused] and is now [other]");
        assertThat(call("submit", copier("renamed", topic), "--from-savepoint", savepoint).error(1))
                .contains("tidemark.name was [paused]");

        call("submit", job, "--from-savepoint", savepoint).lines();
        assertThat(
                        cluster.json("/jobs/" + runningId("paused") + "/checkpoints")
                                .at("/latest/restored/external_path")
                                .asText())
                .isEqualTo(savepoint);
    }

    /** A copy, in which either the metadata or all other files have lost their second half. */
    private String cutShort(String savepoint, boolean metadata) throws IOException {
        Path copy = Files.createTempDirectory(folder, "copy");
        try (Stream<Path> files = Files.list(Path.of(URI.create(savepoint)))) {
            for (Path file : files.toList()) {
                byte[] bytes = Files.readAllBytes(file);
                Files.write(
                        copy.resolve(file.getFileName()),
                        file.endsWith("_metadata") == metadata
                                ? Arrays.copyOf(bytes, bytes.length / 2)
                                : bytes);
            }
        }
        return copy.toString();
    }

    @Test
    void aJobLogsInToKafkaWithASecretFromAFile() throws Exception {
        try (KafkaBroker broker =
                Servers.guardedKafka(folder.resolve("kafka"), '"' + KAFKA_PASSWORD + '"')) {
            String text =
                    """
                    SET 'tidemark.name' = 'guarded';
                    SET 'tidemark.kafka' = '%s';
                    SET 'tidemark.kafka.properties.security.protocol' = 'SASL_PLAINTEXT';
                    SET 'tidemark.kafka.properties.sasl.mechanism' = 'PLAIN';
                    SET 'tidemark.kafka.properties.sasl.jaas.config' =
                      'org.apache.kafka.common.security.plain.PlainLoginModule required username="root" password="${KAFKA_PASSWORD}";';
                    CREATE TABLE first (id INT) WITH ('connector' = 'changelog', 'topic' = 'first');
                    INSERT INTO first VALUES (7);
                    CREATE TOPIC copied AS SELECT * FROM first;
                    """
                            .formatted(broker.address());
            assertThat(
                            call(
                                            "submit",
                                            script(
                                                    "wrong",
                                                    text.replace("KAFKA_PASSWORD", "DW_PASSWORD")))
                                    .error(1))
                    .contains("Authentication failed");
            call("submit", script("guarded", text)).lines();

            try (Cli reader =
                    Cli.begin(
                            "subscribe",
                            "copied",
                            "--output",
                            "csv",
                            "-D",
                            "bootstrap.servers=" + broker.address(),
                            "-D",
                            "auto.offset.reset=earliest",
                            "-D",
                            "td.connect.user=root",
                            "-D",
                            "td.connect.pass=" + KAFKA_PASSWORD)) {
                reader.until(() -> assertThat(reader.out()).contains("+I,7"));
            }
            call("stop", "guarded").lines();
        }
    }
}
