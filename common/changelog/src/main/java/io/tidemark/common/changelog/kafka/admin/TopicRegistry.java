package io.tidemark.common.changelog.kafka.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The compacted topic that lists what {@code CREATE TOPIC} has made, by the topic's name. */
public final class TopicRegistry {
    public static final String TOPIC = "_tidemark_topics";

    private static final StoredFormat FORMAT = new StoredFormat("entry of " + TOPIC, 1);

    /**
     * One topic.
     *
     * @param topicId Kafka's id, so that the entry does not pass for a later topic of that name
     */
    public record Entry(String topicId, String job, List<TableMeta> tables) {
        byte[] toBytes() {
            return Json.toBytes(
                    json -> {
                        json.writeStartObject();
                        json.writeNumberField("version", FORMAT.version());
                        json.writeStringField("topicId", topicId);
                        json.writeStringField("job", job);
                        TableMeta.writeAll(tables, json);
                        json.writeEndObject();
                    });
        }

        /** Empty for a tombstone, and for what this release cannot read. */
        public static Optional<Entry> parse(byte @Nullable [] value) {
            try {
                JsonNode fields = value == null ? null : Json.parse(value);
                if (fields == null || fields.path("version").asInt() != FORMAT.version()) {
                    return Optional.empty();
                }
                return Optional.of(
                        new Entry(
                                fields.path("topicId").asText(),
                                fields.path("job").asText(),
                                TableMeta.parseAll(fields)));
            } catch (MalformedException e) {
                return Optional.empty();
            }
        }
    }

    private TopicRegistry() {}
}
