package io.tidemark.bench.speed.kafka;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.window.OurWindows;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.bench.support.EmptyTopic;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;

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

    /** A topic into which a job of ours has written the usual workload of this size. */
    public String changes(int size) throws Exception {
        String topic = workloads.get(size);
        if (topic == null) {
            topic = "changes-" + size;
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

    private void fill(String topic, Workload workload) throws Exception {
        try (Playback playback = Playback.of(workload);
                FlinkJob job =
                        FlinkJob.ofScript(
                                "CREATE TABLE changes (%s) WITH ('connector' = 'workload');"
                                                .formatted(Workload.COLUMNS)
                                        + table("copied", Workload.COLUMNS, topic)
                                        + "INSERT INTO copied SELECT * FROM changes;",
                                Map.of())) {
            var unused = playback.lapOf(job);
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
