package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.tidemark.bench.support.EmptyTopic;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic, written and read with the plain Kafka clients. */
public record TestTopic(String brokers, String name) {
    /** A name that no topic has yet. */
    public static TestTopic unborn() {
        return new TestTopic(Servers.kafka(), Servers.freshName("topic"));
    }

    public TestTopic create(int partitions) throws InterruptedException, ExecutionException {
        return create(partitions, Map.of());
    }

    public void delete() throws InterruptedException, ExecutionException {
        try (Admin admin = admin()) {
            admin.deleteTopics(List.of(name)).all().get();
            Eventually.holds(
                    () -> assertThat(admin.listTopics().names().get()).doesNotContain(name));
        }
    }

    public TestTopic create(int partitions, Map<String, String> config)
            throws InterruptedException, ExecutionException {
        EmptyTopic.create(brokers, name, partitions, config);
        return this;
    }

    /** Returns when the broker has the value. */
    public void configure(String key, Object value)
            throws InterruptedException, ExecutionException {
        alter(new ConfigEntry(key, value.toString()), AlterConfigOp.OpType.SET);
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        try (Admin admin = admin()) {
            Eventually.holds(
                    () ->
                            assertThat(
                                            admin.describeConfigs(List.of(topic))
                                                    .all()
                                                    .get()
                                                    .get(topic)
                                                    .get(key)
                                                    .value())
                                    .isEqualTo(value.toString()));
        }
    }

    private void alter(ConfigEntry entry, AlterConfigOp.OpType how)
            throws InterruptedException, ExecutionException {
        try (Admin admin = admin()) {
            admin.incrementalAlterConfigs(
                            Map.of(
                                    new ConfigResource(ConfigResource.Type.TOPIC, name),
                                    List.of(new AlterConfigOp(entry, how))))
                    .all()
                    .get();
        }
    }

    /** Removes all that the first partition holds, as retention would. */
    public void dropMessages() throws InterruptedException, ExecutionException {
        dropMessagesBefore(-1);
    }

    /** An offset of -1 stands for the partition's end. */
    public void dropMessagesBefore(long offset) throws InterruptedException, ExecutionException {
        alter(new ConfigEntry("cleanup.policy", "delete"), AlterConfigOp.OpType.APPEND);
        try (Admin admin = admin()) {
            Eventually.holds(
                    () ->
                            assertThat(
                                            admin.deleteRecords(
                                                            Map.of(
                                                                    new TopicPartition(name, 0),
                                                                    RecordsToDelete.beforeOffset(
                                                                            offset)))
                                                    .all())
                                    .succeedsWithin(Duration.ofSeconds(30)));
        }
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", brokers));
    }

    public String options() {
        return "'connector' = 'changelog', 'topic' = '%s', 'properties.bootstrap.servers' = '%s'"
                .formatted(name, brokers);
    }

    /** Sends messages, in which single quotes stand for double ones. Null is a tombstone. */
    public void send(int partition, String... messages) {
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(
                        Map.<String, Object>of(
                                "bootstrap.servers", brokers, "max.request.size", 20 << 20),
                        new StringSerializer(),
                        new StringSerializer())) {
            for (String message : messages) {
                var unused =
                        producer.send(
                                new ProducerRecord<>(
                                        name,
                                        partition,
                                        null,
                                        message == null ? null : message.replace('\'', '"')));
            }
        }
    }

    /** Sends inserts of the rows with these ids, in turn to each partition. */
    public void sendRows(int fromId, int toId, int partitions) {
        for (int partition = 0; partition < partitions; partition++) {
            int own = partition;
            send(
                    partition,
                    IntStream.range(fromId, toId)
                            .filter(id -> id % partitions == own)
                            .mapToObj(id -> "{'before':null,'after':{'id':" + id + "},'op':'c'}")
                            .toArray(String[]::new));
        }
    }

    /** What has been committed, partition by partition. */
    public List<ConsumerRecord<String, String>> read() {
        return read("read_committed");
    }

    /** Also what is aborted, or not yet committed. */
    public List<ConsumerRecord<String, String>> readUncommitted() {
        return read("read_uncommitted");
    }

    private List<ConsumerRecord<String, String>> read(String isolation) {
        Map<String, Object> config =
                Map.of(
                        "bootstrap.servers",
                        brokers,
                        "isolation.level",
                        isolation,
                        "allow.auto.create.topics",
                        false,
                        "fetch.max.wait.ms",
                        20,
                        "metric.reporters",
                        "",
                        "enable.metrics.push",
                        false,
                        "auto.offset.reset",
                        "earliest");
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions =
                    consumer.partitionsFor(name).stream()
                            .map(info -> new TopicPartition(name, info.partition()))
                            .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream()
                    .anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        }
        records.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return records;
    }

    /** The table that the messages leave. Asserts that each one follows from the one before it. */
    public List<String> table() throws MalformedException {
        Map<String, JsonNode> rows = new HashMap<>();
        for (ConsumerRecord<String, String> record : read()) {
            if (record.value() != null && !record.value().isEmpty()) {
                JsonNode message = Json.parse(record.value().getBytes(UTF_8));
                JsonNode held = rows.getOrDefault(record.key(), NullNode.getInstance());
                if (!message.get("before").equals(held) || message.get("after").equals(held)) {
                    throw new IllegalStateException(
                            "At offset "
                                    + record.offset()
                                    + ", "
                                    + message
                                    + " does not follow from "
                                    + held);
                }
                rows.put(record.key(), message.get("after"));
            }
        }
        return rows.values().stream()
                .filter(row -> !row.isNull())
                .map(row -> row.valueStream().map(JsonNode::asText).collect(joining(",")))
                .sorted()
                .toList();
    }

    /** Asserts that the table has exactly these sorted rows, and names only those that differ. */
    public void assertTable(List<String> expected) throws MalformedException {
        List<String> actual = table();
        if (!actual.equals(expected)) {
            throw new AssertionError(
                    "The topic has %d rows, and should have %d.%nMissing: %s%nExtra: %s"
                            .formatted(
                                    actual.size(),
                                    expected.size(),
                                    firstNotIn(expected, actual),
                                    firstNotIn(actual, expected)));
        }
    }

    private static String firstNotIn(List<String> rows, List<String> others) {
        Set<String> known = new HashSet<>(others);
        List<String> rest = rows.stream().filter(row -> !known.contains(row)).toList();
        return rest.size() + rest.stream().limit(20).map(row -> "\n  " + row).collect(joining());
    }
}
