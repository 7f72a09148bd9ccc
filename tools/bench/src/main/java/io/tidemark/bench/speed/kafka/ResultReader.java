package io.tidemark.bench.speed.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads the committed windows of a topic, and judges them. Keys name a window, and values hold it
 * as {@code after}.
 */
final class ResultReader implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final WindowTable table;

    /** A reader must not take the contestant's processors, and there are few different times. */
    private final Map<String, Long> times = new HashMap<>();

    ResultReader(String brokers, String topic, Workload workload) {
        table = new WindowTable(workload, 1);
        Map<String, Object> config =
                Map.of(
                        "bootstrap.servers", brokers,
                        "isolation.level", "read_committed",
                        "auto.offset.reset", "earliest");
        consumer =
                new KafkaConsumer<>(
                        config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(List.of(new TopicPartition(topic, 0)));
    }

    /** Gives whether the table is right. */
    boolean catchUp() throws IOException {
        for (ConsumerRecords<byte[], byte[]> records = poll();
                !records.isEmpty();
                records = poll()) {
            for (ConsumerRecord<byte[], byte[]> record : records) {
                apply(record);
            }
        }
        return wrong() == 0;
    }

    private ConsumerRecords<byte[], byte[]> poll() {
        return consumer.poll(Duration.ofMillis(20));
    }

    private void apply(ConsumerRecord<byte[], byte[]> record) throws IOException {
        JsonNode row =
                record.value() == null
                        ? MissingNode.getInstance()
                        : JSON.readTree(record.value()).path("after");
        if (row.isObject()) {
            table.put(
                    row.path("meter").asInt(),
                    startMs(row),
                    row.path("n").asLong(),
                    row.path("mean").asDouble(),
                    row.path("low").asDouble(),
                    row.path("high").asDouble());
        } else if (record.headers().toArray().length == 0 || record.value() != null) {
            // Not one of our markers, which have a header and no value.
            JsonNode key = JSON.readTree(record.key());
            table.remove(key.path("meter").asInt(), startMs(key));
        }
    }

    private long startMs(JsonNode window) {
        return times.computeIfAbsent(
                window.path("start_time").asText(),
                text ->
                        LocalDateTime.parse(text.replace(' ', 'T'))
                                .toInstant(ZoneOffset.UTC)
                                .toEpochMilli());
    }

    long wrong() {
        return table.wrong();
    }

    @Override
    public void close() {
        consumer.close();
    }
}
