package io.tidemark.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Shard;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope, which is also the one that we write. */
final class DebeziumMessages {
    /** Stands for a large value that an update left alone, and that the log therefore omits. */
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    private static final byte[] UNAVAILABLE_BYTES = UNAVAILABLE.getBytes(UTF_8);

    /** As text, as bytes and as a UUID. */
    private static final Set<String> PLACEHOLDERS =
            Set.of(
                    UNAVAILABLE,
                    Base64.getEncoder().encodeToString(UNAVAILABLE_BYTES),
                    UUID.nameUUIDFromBytes(UNAVAILABLE_BYTES).toString());

    private final Images images;

    DebeziumMessages(Images images) {
        this.images = images;
    }

    /** {@code key} is the Kafka key, which names the row of a delete that has no image. */
    List<Event> read(Fields message, JsonNode envelopeSchema, byte @Nullable [] key, Origin read)
            throws MalformedException {
        Fields source = new Fields(message.get("source"));
        Shard named = shardOf(source, "name");
        if (images.isOtherTable(named)) {
            return List.of();
        }
        boolean ours = source.text("connector").equals("tidemark");
        Origin origin =
                read.stamped(
                        source.timeMs("ts_ms", 1, 0),
                        message.timeMs("ts_ms", 1, read.processMs()),
                        ours ? shardOf(new Fields(source.get("shard")), "server") : named);
        JsonNode schema = RowReader.fieldSchema(envelopeSchema, "after");
        JsonNode before = message.get("before");
        JsonNode after = message.get("after");
        if (!ours) {
            after = withoutPlaceholders(after, before);
            before =
                    images.matchedByKey()
                            ? before
                            : withoutPlaceholders(before, MissingNode.getInstance());
        }
        String op = message.word("op");
        return switch (op) {
            // Before its version 1.3, the MySQL connector gave a snapshot's rows as 'c'.
            case "r", "c" ->
                    List.of(
                            images.insert(
                                    after,
                                    schema,
                                    op.equals("r") || marksSnapshot(source.text("snapshot")),
                                    origin));
            case "u" -> List.of(images.update(before, after, schema, origin));
            case "d" ->
                    List.of(
                            Fields.isAbsent(before) && key != null && images.matchedByKey()
                                    ? deleteByKey(key, schema, origin)
                                    : images.delete(before, schema, origin));
            case "t" -> throw Images.emptied("truncated");
            // An application's own note in PostgreSQL's log, which changes no row.
            case "m" -> List.of();
            default ->
                    throw new MalformedException(
                            "'op' is '"
                                    + org.apache.commons.lang3.StringUtils.abbreviate(op, 20)
                                    + "', not r, c, u or d");
        };
    }

    static boolean marksSnapshot(String flag) {
        String word = Fields.fold(flag.strip());
        return word.equals("true") || word.equals("last");
    }

    private static Shard shardOf(Fields names, String server) throws MalformedException {
        return new Shard(
                names.text(server), names.text("db"), names.text("schema"), names.text("table"));
    }

    private Change deleteByKey(byte[] key, JsonNode schema, Origin origin)
            throws MalformedException {
        JsonNode root = Json.parse(key);
        return root.has("schema") && root.has("payload")
                ? images.delete(root.get("payload"), root.get("schema"), origin)
                : images.delete(root, schema, origin);
    }

    /** Takes each value that the image lacks from the old image, which must have it. */
    private JsonNode withoutPlaceholders(JsonNode image, JsonNode old) throws MalformedException {
        if (!(image instanceof ObjectNode row)
                || row.valueStream().noneMatch(DebeziumMessages::isPlaceholder)) {
            return image;
        }
        for (RowType.RowField column : images.columns()) {
            String name = images.nameIn(row, column.getName());
            if (name != null && isPlaceholder(row.get(name))) {
                String oldName = images.nameIn(old, column.getName());
                JsonNode value = oldName == null ? MissingNode.getInstance() : old.get(oldName);
                // An old image of only the key is null or empty here, which a large value never is.
                if ((value.isEmpty() && value.asText("").isEmpty()) || isPlaceholder(value)) {
                    throw new MalformedException(
                            "column '"
                                    + column.getName()
                                    + "' holds "
                                    + UNAVAILABLE
                                    + " in place of its value. Give the source table REPLICA"
                                    + " IDENTITY FULL");
                }
                row.set(name, value);
            }
        }
        return row;
    }

    static boolean isPlaceholder(JsonNode value) {
        if (value.isTextual()) {
            String text = value.textValue();
            // An hstore is JSON text, with the placeholder as its one key and value.
            return text.length() < 100
                    && (PLACEHOLDERS.contains(text) || text.startsWith("{\"" + UNAVAILABLE + "\""));
        }
        if (value.isArray() && value.size() == UNAVAILABLE_BYTES.length) {
            return IntStream.range(0, value.size())
                    .allMatch(i -> value.get(i).asLong() == UNAVAILABLE_BYTES[i]);
        }
        return value.size() == 1 && (value.has(UNAVAILABLE) || isPlaceholder(value.path(0)));
    }
}
