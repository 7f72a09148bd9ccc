package io.tidemark.bench.topics;

import io.tidemark.bench.support.EmptyTopic;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic of results, with the keys, messages and compression that a job writes. */
record ResultTopic(String brokers, String name, int messages) {
    static final int PARTITIONS = 4;

    static ResultTopic fill(String brokers, String name, int messages)
            throws InterruptedException, ExecutionException {
        EmptyTopic.create(brokers, name, PARTITIONS, Map.of());
        Map<String, Object> config =
                Map.of(
                        "bootstrap.servers",
                        brokers,
                        "compression.type",
                        "lz4",
                        "batch.size",
                        131_072,
                        "linger.ms",
                        100);
        Random random = new Random(1);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (int id = 0; id < messages; id++) {
                String row =
                        "{\"id\":"
                                + id
                                + ",\"window_start\":\"2025-06-01 08:"
                                + (10 + id % 50)
                                + ":00\",\"location\":\"北京"
                                + id % 97
                                + "\",\"voltage\":"
                                + (210 + 20 * random.nextDouble())
                                + "}";
                var unused =
                        producer.send(
                                new ProducerRecord<>(
                                        name,
                                        id % PARTITIONS,
                                        "{\"id\":" + id + "}",
                                        "{\"before\":null,\"after\":"
                                                + row
                                                + ",\"op\":\"c\",\"ts_ms\":"
                                                + (1_748_764_800_000L + id / 100)
                                                + ",\"source\":{\"connector\":\"tidemark\",\"format\":1,\"table\":\""
                                                + name
                                                + "\",\"ts_ms\":0}}"));
            }
        }
        return new ResultTopic(brokers, name, messages);
    }
}
