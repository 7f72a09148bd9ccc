package io.tidemark.common.changelog.kafka.admin;

import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.settings.Settings;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * How a missing topic is created. A count of -1 leaves the choice to the brokers.
 *
 * @param retention after which all messages go, also the newest of a key
 */
public record TopicLayout(int partitions, int replicas, @Nullable Duration retention)
        implements Serializable {
    /** Leaves room for a key and all overhead beside the largest message that we read. */
    public static final int MAX_BATCH_BYTES = MessageReader.MAX_BYTES + (1 << 20);

    /** How long a keyed topic keeps every change, beside the newest row of each key. */
    public static final Duration UNCOMPACTED = Duration.ofDays(7);

    static TopicLayout of(Settings settings) {
        return new TopicLayout(
                settings.get(Settings.TOPIC_PARTITIONS),
                settings.get(Settings.TOPIC_REPLICAS),
                settings.find(Settings.TOPIC_RETENTION).orElse(null));
    }

    TopicLayout ofRegistry() {
        return new TopicLayout(1, replicas, null);
    }

    /** A roomy topic takes the largest message that we read. Any other has the brokers' limit. */
    NewTopic of(String name, boolean keyed, boolean roomy) {
        Map<String, String> config = new HashMap<>();
        if (roomy) {
            config.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(MAX_BATCH_BYTES));
        }
        if (keyed) {
            String lagMs = String.valueOf(UNCOMPACTED.toMillis());
            config.put(
                    TopicConfig.CLEANUP_POLICY_CONFIG,
                    retention == null ? "compact" : "compact,delete");
            config.put(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, lagMs);
            config.put(TopicConfig.DELETE_RETENTION_MS_CONFIG, lagMs);
        }
        if (retention != null) {
            config.put(TopicConfig.RETENTION_MS_CONFIG, String.valueOf(retention.toMillis()));
            // Kafka deletes whole segments, and by default starts one in a week.
            config.put(
                    TopicConfig.SEGMENT_MS_CONFIG,
                    String.valueOf(Math.min(retention.toMillis(), UNCOMPACTED.toMillis())));
        }
        return new NewTopic(name, partitions, (short) replicas).configs(config);
    }
}
