package io.tidemark.common.changelog.kafka.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The compacted topics that hold the columns and the key of each topic that a job writes, by its
 * name.
 */
public final class TopicRegistry {
    /** What {@code CREATE TOPIC} has made, and so may be served. */
    public static final String TOPIC = "_tidemark_topics";

    /** The topics of {@code changelog} tables. */
    public static final String TABLES = "_tidemark_tables";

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

    /**
     * The newest entry of each topic, on the brokers of this one. Some may be of topics that are
     * gone.
     */
    public static Map<String, List<Entry>> readAll(Topic any) {
        Map<String, List<Entry>> all = new TreeMap<>();
        for (String list : List.of(TOPIC, TABLES)) {
            read(any.sibling(list))
                    .forEach(
                            (topic, entry) ->
                                    all.computeIfAbsent(topic, unused -> new ArrayList<>())
                                            .add(entry));
        }
        return all;
    }

    /** Those of one of the two lists. */
    static Map<String, Entry> read(Topic list) {
        Map<String, Entry> newest = new HashMap<>();
        if (list.probe()) {
            new CommittedRecords(list)
                    .forEachWritten(
                            0,
                            0,
                            Long.MAX_VALUE,
                            record ->
                                    newest.compute(
                                            new String(
                                                    requireNonNullElse(record.key(), new byte[0]),
                                                    UTF_8),
                                            (topic, earlier) ->
                                                    Entry.parse(record.value()).orElse(null)));
        }
        return newest;
    }
}
