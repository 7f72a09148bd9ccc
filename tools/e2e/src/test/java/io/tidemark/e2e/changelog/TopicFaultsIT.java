package io.tidemark.e2e.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Bad and large messages, replaced topics, and rejects in a topic, on a real broker. */
@ResourceLock(MetricProbe.LOCK)
class TopicFaultsIT {
    @TempDir Path folder;

    private static String table(String name, TestTopic topic) {
        return "SET 'tidemark.kafka' = '%s'; CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH (%s);"
                .formatted(topic.brokers(), name, topic.options());
    }

    /** Random letters, which compress badly. */
    private static String row(int id, int length) {
        StringBuilder text = new StringBuilder();
        new Random(length).ints(length, 'a', 'z' + 1).forEach(text::appendCodePoint);
        return "{'id':" + id + ",'v':'" + text + "'}";
    }

    private static List<JsonNode> values(TestTopic topic) throws MalformedException {
        List<JsonNode> values = new ArrayList<>();
        for (ConsumerRecord<String, String> record : topic.read()) {
            if (record.value() != null) {
                values.add(Json.parse(record.value().getBytes(UTF_8)));
            }
        }
        return values;
    }

    private static List<String> places(List<JsonNode> rejects) {
        return rejects.stream()
                .map(
                        reject ->
                                reject.get("reason").asText()
                                        + reject.get("position").asText().replaceAll(".*:", " at "))
                .toList();
    }

    private static List<String> changes(TestTopic topic) throws MalformedException {
        return values(topic).stream()
                .map(
                        message ->
                                message.get("op").asText()
                                        + " "
                                        + message.at("/before/v").asText().length()
                                        + ">"
                                        + message.at("/after/v").asText().length())
                .toList();
    }

    @Test
    void tombstonesNonsenseAndLargeMessagesAreSkippedRejectedOrDelivered() throws Exception {
        Map<String, String> large = Map.of("max.message.bytes", String.valueOf(20 << 20));
        TestTopic in = TestTopic.unborn().create(1, large);
        TestTopic roomy = TestTopic.unborn().create(1, large);
        TestTopic tight = TestTopic.unborn().create(1, Map.of("max.message.bytes", "50000"));
        TestTopic unkeyed = TestTopic.unborn().create(1, Map.of("max.message.bytes", "50000"));
        TestTopic rejects = TestTopic.unborn().create(1);
        in.send(
                0,
                row(1, 30_000),
                null,
                "nonsense",
                row(2, 10_000_000),
                row(3, 17 << 20),
                row(1, 30_001),
                row(4, 30_002));

        Outcome outcome =
                Cli.run(
                        folder,
                        table("m", in).replace("'changelog',", "'changelog', 'bounded' = 'true',")
                                + table("roomy", roomy)
                                + table("tight", tight)
                                + "CREATE TABLE unkeyed (id INT, v STRING) WITH ("
                                + unkeyed.options()
                                + ");INSERT INTO roomy SELECT * FROM m; INSERT INTO tight SELECT *"
                                + " FROM m; INSERT INTO unkeyed SELECT * FROM m WHERE id <> 2;",
                        "-D",
                        "tidemark.rejects.topic=" + rejects.name());

        assertThat(outcome.lines()).isEmpty();
        assertThat(outcome.err()).contains("rejected 3 records", "and topic '" + rejects.name());
        assertThat(changes(roomy))
                .containsExactly("c 0>30000", "c 0>10000000", "u 30000>30001", "c 0>30002");
        assertThat(changes(tight)).containsExactly("c 0>30000", "u 0>30001", "c 0>30002");
        assertThat(changes(unkeyed))
                .containsExactly("c 0>30000", "d 30000>0", "c 0>30001", "c 0>30002");
        List<JsonNode> inFiles = Cli.rejects(folder);
        assertThat(places(inFiles))
                .containsExactlyInAnyOrder("malformed at 2", "refused at 3", "malformed at 4");
        assertThat(places(values(rejects))).isEqualTo(places(inFiles));
        int refused = places(inFiles).indexOf("refused at 3");
        assertThat(inFiles.get(refused).get("detail").asText())
                .contains(tight.name(), "max.message.bytes");
        assertThat(inFiles.get(refused).get("record").asText().length()).isGreaterThan(10_000_000);
        assertThat(values(rejects).get(refused).get("truncated").asBoolean()).isTrue();
    }

    /** The old topic is empty, so that the job's offset is in range whenever it looks. */
    @Test
    void aTopicThatIsCreatedAgainUnderARunningJobIsRefused() throws Exception {
        TestTopic in = TestTopic.unborn().create(1);
        TestTopic other = TestTopic.unborn().create(1);
        TestTopic out = TestTopic.unborn().create(1);
        other.send(0, "{'id':1,'v':'other'}");
        try (Cli job =
                Cli.start(
                        folder,
                        table("m", in)
                                + table("o", other)
                                + table("t", out)
                                + "INSERT INTO t SELECT * FROM m; INSERT INTO t SELECT * FROM"
                                + " o;")) {
            job.until(() -> assertThat(out.table()).containsExactly("1,other"));
            in.delete();
            in.create(1).send(0, "{'id':2,'v':'new'}");

            assertThat(job.outcome().error(1))
                    .contains(in.name() + "' was deleted", "since this job began");
        }
        assertThat(out.table()).containsExactly("1,other");
    }

    @Test
    void aLongerTopicOfTheSameNameIsRefusedAtRestore() throws Exception {
        TestTopic in = TestTopic.unborn();
        String script = table("m", in) + "SELECT * FROM m;";
        String[] options = {"--state", folder.resolve("state").toString(), "--output", "csv"};
        try (Cli job = Cli.start(folder, script, options)) {
            job.until(() -> assertThat(job.err()).contains("does not exist yet"));
            in.create(1).send(0, "{'id':1,'v':'old'}");
            job.until(() -> assertThat(job.out()).contains("1,old"));
        }
        in.delete();
        in.create(1).send(0, "{'id':2,'v':'new'}", "{'id':3,'v':'new'}");

        Outcome restored = Cli.run(folder, script, options);

        assertThat(restored.error(1))
                .contains("job.sql:1:", in.name() + "' was deleted and created again since");
        assertThat(restored.out()).doesNotContain("new");
    }

    @Test
    void rejectsAreWrittenAndCountedOnceAcrossAKill() throws Exception {
        TestTopic in = TestTopic.unborn().create(1);
        TestTopic rejects = TestTopic.unborn().create(1);
        String script =
                "SET 'tidemark.rejects.topic' = '"
                        + rejects.name()
                        + "';"
                        + table("m", in)
                        + "SELECT * FROM m;";
        String state = folder.resolve("state").toString();
        in.send(0, row(1, 1), "bad 1", "bad 2");
        try (Cli job = Cli.start(folder, script, "--state", state)) {
            job.until(() -> assertThat(values(rejects)).hasSize(2));
        }

        in.send(0, "bad 3", "bad 4");
        long committedEnd = end(rejects);
        try (Child job =
                Child.tidemark(
                        folder,
                        Map.of(),
                        "run",
                        "job.sql",
                        "--state",
                        state,
                        "-D",
                        "tidemark.rejects.path=" + folder.resolve("rejects"),
                        "-D",
                        "execution.checkpointing.interval=1000d")) {
            Eventually.holds(
                    () ->
                            assertThat(end(rejects))
                                    .as(job.err())
                                    .isGreaterThanOrEqualTo(committedEnd + 2));
            job.kill();
        }
        assertThat(values(rejects)).hasSize(2);

        in.send(0, "bad 5");
        List<String> expected =
                IntStream.rangeClosed(1, 5).mapToObj(offset -> "malformed at " + offset).toList();
        try (Cli job = Cli.start(folder, script, "--state", state, "-D", MetricProbe.SETTING)) {
            job.until(() -> assertThat(places(values(rejects))).contains("malformed at 5"));
            assertThat(MetricProbe.sum("malformed", "rejects")).isEqualTo(5);
            assertThat(MetricProbe.find("expired", "rejects")).hasSize(1);
        }
        assertThat(places(values(rejects))).isEqualTo(expected);
        assertThat(places(Cli.rejects(folder))).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void withATopicAndNoPathRejectsNeedNoFolder() throws Exception {
        TestTopic rejects = TestTopic.unborn();
        Path rows = Files.writeString(folder.resolve("m.jsonl"), "{\"id\":1}\nbad\n");
        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        "CREATE TABLE m (id INT) WITH ('connector' = 'changelog', 'path' = '"
                                + rows
                                + "'); SELECT * FROM m;");

        Outcome outcome =
                Cli.call(
                        "run",
                        script.toString(),
                        "--state",
                        folder.resolve("state").toString(),
                        "-D",
                        "tidemark.kafka=" + rejects.brokers(),
                        "-D",
                        "tidemark.rejects.topic=" + rejects.name());

        assertThat(outcome.lines()).last().isEqualTo("1");
        assertThat(outcome.err()).contains("See topic '" + rejects.name() + "'");
        assertThat(places(values(rejects))).containsExactly("malformed at 2");
        assertThat(Path.of("rejects")).doesNotExist();
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    /** Uncommitted messages count too. */
    private static long end(TestTopic topic) throws Exception {
        TopicPartition partition = new TopicPartition(topic.name(), 0);
        try (Admin admin = topic.admin()) {
            return admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                    .partitionResult(partition)
                    .get()
                    .offset();
        }
    }
}
