package io.tidemark.examples;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Follows the alerts of sql/alerts.sql with the plain Kafka client. Its argument is the brokers.
 */
public final class KafkaAlerts {
    private KafkaAlerts() {}

    public static void main(String[] args) throws IOException {
        Map<String, Object> settings =
                Map.of(
                        "bootstrap.servers", args[0],
                        "group.id", "kafka-example",
                        "auto.offset.reset", "earliest",
                        // Without this, a job's crash would show as repeated messages.
                        "isolation.level", "read_committed");
        ObjectMapper json = new ObjectMapper();
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of("voltage_alerts"));
            while (true) {
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
                    // Tombstones, markers and meta messages have no value to read.
                    if (record.value() != null && !record.value().isEmpty()) {
                        JsonNode after = json.readTree(record.value()).path("after");
                        System.out.println(
                                after.isNull() ? "withdrawn " + record.key() : "alert " + after);
                    }
                }
            }
        }
    }
}
