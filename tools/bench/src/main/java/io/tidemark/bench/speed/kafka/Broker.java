package io.tidemark.bench.speed.kafka;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.window.OurWindows;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.bench.support.EmptyTopic;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A broker's topics, each of one partition. */
public final class Broker {
    /** Those of our own producers, which every contestant gets. */
    static final Map<String, String> PRODUCER_TUNING =
            Map.of("compression.type", "lz4", "batch.size", "131072");

    private final String address;
    private final Map<Integer, String> workloads = new HashMap<>();
    private int topics;

    public Broker(String address) {
        this.address = address;
    }

    String address() {
        return address;
    }

    public String newTopic() throws InterruptedException, ExecutionException {
        String name = "topic-" + ++topics;
        EmptyTopic.create(address, name, 1, Map.of());
        return name;
    }

    /** A topic that holds the usual workload of this size. */
    public String changes(int size) throws InterruptedException, ExecutionException {
        String topic = workloads.get(size);
        if (topic == null) {
            topic = newTopic();
            fill(topic, Workload.changing(size));
            workloads.put(size, topic);
        }
        return topic;
    }

    /** The settings of a producer that fills a topic before a measurement. */
    public static Map<String, Object> producerConfig(String address) {
        Map<String, Object> config = new HashMap<>(PRODUCER_TUNING);
        config.put("bootstrap.servers", address);
        config.put("linger.ms", "100");
        return config;
    }

    private void fill(String topic, Workload workload) {
        Map<String, Object> config = producerConfig(address);
        Messages messages = new Messages(workload);
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int i = 0; i < workload.size(); i++) {
                Messages.Message message = messages.get(i);
                var unused =
                        producer.send(new ProducerRecord<>(topic, message.key(), message.value()));
                if (message.deletes()) {
                    unused = producer.send(new ProducerRecord<>(topic, message.key(), null));
                }
            }
        }
    }

    /** Declares a topic in a Tidemark script, with the defaults. */
    public String table(String name, String columns, String topic) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'changelog', 'topic' = '%s', 'properties.bootstrap.servers' = '%s');\n"
                .formatted(name, columns, topic, address);
    }

    /** Declares a topic in a Tidemark script. */
    public String table(String name, String columns, String topic, boolean matchedByKey) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'changelog', 'topic' = '%s', 'deduplicate' = '%s', 'properties.bootstrap.servers' = '%s');\n"
                .formatted(name, columns, topic, matchedByKey, address);
    }

    /** Declares a topic in stock Flink SQL, to be read when committed and written exactly once. */
    public String stockTable(String name, String columns, String topic, String options) {
        return """
        CREATE TABLE %s (%s) WITH (%s, 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
          'properties.isolation.level' = 'read_committed', 'properties.transaction.timeout.ms' = '900000',
          'properties.compression.type' = '%s', 'properties.batch.size' = '%s');
        """
                .formatted(
                        name,
                        columns,
                        options,
                        topic,
                        address,
                        PRODUCER_TUNING.get("compression.type"),
                        PRODUCER_TUNING.get("batch.size"));
    }

    /** Our window job, from one topic to another. */
    public FlinkJob startWindows(String from, String to, boolean matchedByKey) throws Exception {
        return FlinkJob.ofScript(
                table("readings", Workload.COLUMNS, from, matchedByKey)
                        + table("results", WindowTable.COLUMNS, to, false)
                        + OurWindows.CORRECTED.statement(),
                FlinkJob.CHECKPOINT_EACH_SECOND);
    }
}
