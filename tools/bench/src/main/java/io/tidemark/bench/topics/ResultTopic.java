package io.tidemark.bench.topics;

import io.tidemark.bench.speed.kafka.Broker;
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
    private static final String ROW =
            """
            {"id":%s,"window_start":"2025-06-01 08:%s:00","location":"北京%s","voltage":%s}\
            """;
    private static final String MESSAGE =
            """
            {"before":null,"after":%s,"op":"c","ts_ms":%s,\
            "source":{"connector":"tidemark","format":1,"table":"%s","ts_ms":0}}\
            """;

    static ResultTopic fill(String brokers, String name, int messages)
            throws InterruptedException, ExecutionException {
        EmptyTopic.create(brokers, name, PARTITIONS, Map.of());
        Map<String, Object> config = Broker.producerConfig(brokers);
        Random random = new Random(1);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (int id = 0; id < messages; id++) {
                String row =
                        ROW.formatted(id, 10 + id % 50, id % 97, 210 + 20 * random.nextDouble());
                String message = MESSAGE.formatted(row, 1_748_764_800_000L + id / 100, name);
                String key = "{\"id\":" + id + "}";
                var unused =
                        producer.send(new ProducerRecord<>(name, id % PARTITIONS, key, message));
            }
        }
        return new ResultTopic(brokers, name, messages);
    }
}
