package io.tidemark.e2e.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The changelog connector and {@code CREATE TOPIC} on a real broker. */
class KafkaIT {
    private static final String COLUMNS =
            "(id INT, ts TIMESTAMP(3), v DOUBLE, PRIMARY KEY (id) NOT ENFORCED)";

    @TempDir Path folder;

    private static String row(int id, int second, int v) {
        return "{'id':%d,'ts':%d,'v':%d}".formatted(id, second * 1000, v);
    }

    private static String source(TestTopic topic) {
        return "SET 'tidemark.kafka' = '%s'; CREATE TABLE m %s WITH (%s);"
                .formatted(topic.brokers(), COLUMNS, topic.options());
    }

    @Test
    void aCopyHasItsSnapshotBetweenMarkersInEveryPartitionAndStockFlinkReadsIt() throws Exception {
        TestTopic topic = TestTopic.unborn().create(4);
        List<String> messages =
                new ArrayList<>(
                        IntStream.range(0, 40)
                                .mapToObj(id -> "{'op':'r','after':" + row(id, id, 1) + "}")
                                .toList());
        messages.addAll(
                List.of("{'op':'u','after':" + row(0, 0, 5) + "}", "{'op':'d','before':{'id':1}}"));
        Files.writeString(
                folder.resolve("m.jsonl"), String.join("\n", messages).replace('\'', '"'));

        Cli.run(
                        folder,
                        "CREATE TABLE m %1$s WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl'); CREATE TABLE t %1$s WITH (%2$s); INSERT INTO t SELECT * FROM m;"
                                .formatted(COLUMNS, topic.options()),
                        "-D",
                        "parallelism.default=3")
                .lines();

        for (List<ConsumerRecord<String, String>> partition :
                topic.read().stream()
                        .collect(Collectors.groupingBy(ConsumerRecord::partition))
                        .values()) {
            String kinds = partition.stream().map(KafkaIT::kind).collect(joining());
            assertThat(kinds.replaceAll("u|d~", "")).as(kinds).matches("<r+>");
        }
        assertThat(topic.table()).hasSize(39).contains("0,1970-01-01 00:00:00,5.0");
        assertThat(
                        Cli.run(
                                        folder,
                                        """
                                        CREATE TABLE stock (id INT, ts TIMESTAMP(3), v DOUBLE) WITH ('connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
                                          'format' = 'debezium-json', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
                                        SELECT count(*), sum(v), max(ts) FROM stock;\
                                        """
                                                .formatted(topic.name(), topic.brokers()),
                                        "--output",
                                        "csv")
                                .lines())
                .last()
                .isEqualTo("39,43.0,1970-01-01 00:00:39");
    }

    /**
     * The op, a bracket for a snapshot's marker, a tilde for a tombstone, or nothing for a mark.
     */
    private static String kind(ConsumerRecord<String, String> record) {
        if (record.value() != null) {
            return record.value().replaceAll(".*\"op\":\"(.)\".*", "$1");
        }
        Header marker = record.headers().lastHeader("tidemark.marker");
        return marker == null
                ? "~"
                : Map.of(
                                "{\"version\":1,\"type\":\"snapshot-start\",\"table\":\"t\"}",
                                "<",
                                "{\"version\":1,\"type\":\"snapshot-end\",\"table\":\"t\"}",
                                ">")
                        .getOrDefault(new String(marker.value(), UTF_8), "");
    }

    @Test
    void oneSendersOrderIsKeptInEachPartitionBehindSeveralWriters() throws Exception {
        TestTopic topic = TestTopic.unborn().create(4);
        Files.write(
                folder.resolve("m.jsonl"),
                IntStream.range(0, 5_000)
                        .mapToObj(id -> row(id, id, 1).replace('\'', '"'))
                        .toList());

        Cli.run(
                        folder,
"""
CREATE TABLE m %1$s WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl', 'deduplicate' = 'false');
CREATE TABLE t %1$s WITH (%2$s);
INSERT INTO t SELECT * FROM m;
"""
                                .formatted(COLUMNS, topic.options()),
                        "-D",
                        "parallelism.default=3")
                .lines();

        List<ConsumerRecord<String, String>> records = topic.read();
        assertThat(records).hasSize(5_000);
        for (int partition : List.of(0, 1, 2, 3)) {
            assertThat(
                            records.stream()
                                    .filter(record -> record.partition() == partition)
                                    .map(
                                            record ->
                                                    Integer.parseInt(
                                                            record.key().replaceAll("\\D", "")))
                                    .toList())
                    .isNotEmpty()
                    .isSorted();
        }
    }

    @Test
    void aTopicIsKeyedByTheStreamsKeyAndACorrectionWithdrawsItsAlert() throws Exception {
        TestTopic readings = TestTopic.unborn();
        TestTopic alerts = TestTopic.unborn();
        try (Cli job =
                        Cli.start(
                                folder,
                                source(readings)
                                        + "CREATE STREAM s TRIGGER AT_ONCE INTO a AS SELECT _wend"
                                        + " AS ts, avg(v) AS v FROM m INTERVAL(10s); CREATE TOPIC "
                                        + alerts.name()
                                        + " AS SELECT * FROM a WHERE v > 220;");
                Admin admin = alerts.admin()) {
            job.until(() -> assertThat(admin.listTopics().names().get()).contains(alerts.name()));
            readings.create(1).send(0, row(1, 1, 230), null, "not json", row(2, 2, 220));
            job.until(
                    () -> assertThat(alerts.table()).containsExactly("1970-01-01 00:00:10,225.0"));
            readings.send(0, row(1, 1, 200));
            job.until(() -> assertThat(alerts.table()).isEmpty());

            assertThat(alerts.read())
                    .filteredOn(record -> !kind(record).isEmpty())
                    .extracting(ConsumerRecord::key)
                    .containsOnly("{\"ts\":\"1970-01-01 00:00:10\"}");
            assertThat(alerts.read().stream().map(KafkaIT::kind).collect(joining())).endsWith("d~");
            ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, alerts.name());
            assertThat(
                            admin.describeConfigs(List.of(topic))
                                    .all()
                                    .get()
                                    .get(topic)
                                    .get("cleanup.policy")
                                    .value())
                    .isEqualTo("compact");
            assertThat(job.stop().err()).contains("does not exist yet", "rejected 1 record");
        }
        assertThat(Cli.rejects(folder))
                .singleElement()
                .satisfies(
                        reject ->
                                assertThat(reject.get("position").asText())
                                        .isEqualTo(readings.name() + "-0:2"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theSlowestPartitionHoldsTheClockAndItSurvivesARescale(boolean deduplicate)
            throws Exception {
        TestTopic readings = TestTopic.unborn().create(2);
        TestTopic sums = TestTopic.unborn();
        String script =
                source(readings)
                                .replace(
                                        "'changelog',",
                                        "'changelog', 'deduplicate' = '" + deduplicate + "',")
                        + "CREATE STREAM s IGNORE EXPIRED 1 INTO a AS SELECT _wend, sum(v) FROM m"
                        + " INTERVAL(10s); CREATE TOPIC "
                        + sums.name()
                        + " AS SELECT * FROM a;";
        String state = folder.resolve("state").toString();
        readings.send(0, row(1, 1, 1), row(2, 55, 2));
        readings.send(1, row(3, 12, 4));
        try (Cli job = Cli.start(folder, script, "--state", state, "-D", "parallelism.default=3")) {
            job.until(() -> assertThat(sums.table()).containsExactly("1970-01-01 00:00:10,1.0"));
            assertThat(job.stop().err()).contains("stopped with savepoint");
        }
        readings.send(0, row(4, 2, 8));
        readings.send(1, row(5, 13, 16), row(6, 25, 32));
        try (Cli job = Cli.start(folder, script, "--state", state)) {
            job.until(
                    () ->
                            assertThat(sums.table())
                                    .containsExactly(
                                            "1970-01-01 00:00:10,1.0", "1970-01-01 00:00:20,20.0"));
        }
        assertThat(Cli.rejects(folder))
                .singleElement()
                .satisfies(
                        reject -> assertThat(reject.get("record").asText()).contains("\"id\":4"));
    }

    @Test
    void editsThatKeepTheMeaningKeepTheStateAndOthersAreRefused() throws Exception {
        TestTopic readings = TestTopic.unborn().create(1);
        TestTopic sums = TestTopic.unborn();
        TestTopic counts = TestTopic.unborn();
        String stream =
                "CREATE STREAM s TRIGGER AT_ONCE INTO a AS SELECT _wend, sum(v) AS total FROM m"
                        + " WHERE v > 0 INTERVAL(10s); CREATE TOPIC "
                        + sums.name()
                        + " AS SELECT * FROM a;";
        String grouped =
                "CREATE TOPIC "
                        + counts.name()
                        + " AS SELECT v > 0 AS positive, count(*) FROM m GROUP BY v > 0;";
        String[] state = {"--state", folder.resolve("state").toString()};
        readings.send(0, row(1, 1, 1));
        try (Cli job = Cli.start(folder, source(readings) + stream + grouped, state)) {
            job.until(() -> assertThat(counts.table()).containsExactly("true,1"));
        }

        assertThat(
                        Cli.run(
                                        folder,
                                        source(readings)
                                                + stream.replace("v > 0", "v > 5")
                                                + grouped,
                                        state)
                                .error(1))
                .contains("stream 's'", "WHERE was [`v` > 0]");

        Files.move(folder.resolve("state/job"), folder.resolve("state/other"));
        assertThat(
                        Cli.run(
                                        folder,
                                        "SET 'tidemark.name' = 'other';"
                                                + source(readings)
                                                + stream
                                                + grouped,
                                        state)
                                .error(1))
                .contains("tidemark.name was [job]");
        Files.move(folder.resolve("state/other"), folder.resolve("state/job"));

        TestTopic late = TestTopic.unborn();
        readings.send(0, row(2, 2, 2), row(3, 3, 4), row(1, 1, 8));
        String added =
                "CREATE STREAM first TRIGGER AT_ONCE INTO b AS SELECT sum(v) FROM m INTERVAL(1h);"
                        + " CREATE TOPIC "
                        + late.name()
                        + " AS SELECT * FROM b;";
        try (Cli job =
                Cli.start(
                        folder,
                        source(readings)
                                + added
                                + grouped
                                + stream.replace("sum(v)", "SUM( m.v ) /* relaid */"),
                        state)) {
            job.until(() -> assertThat(sums.table()).containsExactly("1970-01-01 00:00:10,14.0"));
            job.until(() -> assertThat(late.table()).containsExactly("1970-01-01 00:00:00,14.0"));

            job.until(() -> assertThat(counts.table()).containsExactly("true,3"));
        }
    }

    @Test
    void offsetsThatWereRemovedUnreadAreRefused() throws Exception {
        TestTopic readings = TestTopic.unborn().create(1);
        String[] state = {"--state", folder.resolve("state").toString()};
        readings.send(0, row(1, 1, 1));
        try (Cli job = Cli.start(folder, source(readings) + "SELECT id FROM m;", state)) {
            job.until(() -> assertThat(job.out()).contains("+I  1"));
        }
        readings.send(0, row(2, 1, 1), row(3, 1, 1));
        try (Admin admin = readings.admin()) {
            admin.deleteRecords(
                            Map.of(
                                    new TopicPartition(readings.name(), 0),
                                    RecordsToDelete.beforeOffset(2)))
                    .all()
                    .get();
        }

        assertThat(Cli.run(folder, source(readings) + "SELECT id FROM m;", state).error(1))
                .contains("no longer holds the offsets");
    }

    @Test
    void aBoundedReadEndsAndUnreachableBrokersAreNamed() throws Exception {
        TestTopic readings = TestTopic.unborn().create(2);
        readings.send(1, row(1, 1, 1), row(1, 1, 2));
        TestTopic nowhere = new TestTopic("127.0.0.1:" + Ports.free(), "t");

        assertThat(
                        Cli.run(
                                        folder,
                                        source(readings)
                                                + "SELECT id, v FROM m /*+ OPTIONS('bounded' ="
                                                + " 'true') */;",
                                        "--output",
                                        "jsonl")
                                .lines())
                .containsExactly("{\"id\":1,\"v\":2.0}");
        assertThat(Cli.run(folder, source(nowhere) + "SELECT * FROM m;").error(1))
                .contains("job.sql:1:", "cannot use Kafka at " + nowhere.brokers());
    }
}
