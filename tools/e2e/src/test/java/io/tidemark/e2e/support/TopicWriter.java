package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A producer that stays open. In its messages, single quotes stand for double ones. */
public final class TopicWriter implements AutoCloseable {
    private final TestTopic topic;
    private final KafkaProducer<String, String> producer;

    private TopicWriter(TestTopic topic, Map<String, Object> more) {
        Map<String, Object> config = new HashMap<>(more);
        config.put("bootstrap.servers", topic.brokers());
        config.put("batch.size", 256 << 10);
        this.topic = topic;
        this.producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    }

    public static TopicWriter to(TestTopic topic) {
        return new TopicWriter(topic, Map.of());
    }

    public static TopicWriter inTransaction(TestTopic topic) {
        TopicWriter writer =
                new TopicWriter(
                        topic,
                        Map.of(
                                "transactional.id",
                                Servers.freshName("writer"),
                                "transaction.timeout.ms",
                                600_000));
        writer.producer.initTransactions();
        writer.producer.beginTransaction();
        return writer;
    }

    /** Sends in the background. Every other method waits until the broker has all that was sent. */
    public TopicWriter add(int partition, String message) {
        var unused = producer.send(record(partition, message));
        return this;
    }

    public TopicWriter send(int partition, String... messages) {
        for (String message : messages) {
            add(partition, message);
        }
        producer.flush();
        return this;
    }

    public TopicWriter sendWithKey(String key, String message) {
        var unused =
                producer.send(
                        new ProducerRecord<>(
                                topic.name(), key.replace('\'', '"'), message.replace('\'', '"')));
        producer.flush();
        return this;
    }

    public TopicWriter sendWithHeader(int partition, String message, String name, String value) {
        ProducerRecord<String, String> record = record(partition, message);
        record.headers().add(name, value.replace('\'', '"').getBytes(UTF_8));
        var unused = producer.send(record);
        producer.flush();
        return this;
    }

    private ProducerRecord<String, String> record(int partition, String message) {
        return new ProducerRecord<>(
                topic.name(), partition, null, message == null ? null : message.replace('\'', '"'));
    }

    public void commit() {
        producer.commitTransaction();
    }

    public void abort() {
        producer.abortTransaction();
    }

    @Override
    public void close() {
        producer.close();
    }
}
