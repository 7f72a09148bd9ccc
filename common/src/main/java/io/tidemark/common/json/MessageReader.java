package io.tidemark.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import java.io.Serializable;
import java.util.stream.Stream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Reads change messages of one table. Not thread-safe. */
public final class MessageReader {
    /** What a message wraps its rows in. */
    public enum Envelope {
        AUTO,
        DEBEZIUM,
        PLAIN
    }

    /**
     * How a table's messages are to be read.
     *
     * @param matchedByKey whether old images may be missing or partial
     * @param onlyTable the name of the table whose messages count, in a source that holds several
     */
    public record Format(
            TableShape table, Envelope envelope, boolean matchedByKey, @Nullable String onlyTable)
            implements Serializable {}

    private final Format format;
    private final RowReader rows;
    private final BinaryRows binary;

    public MessageReader(Format format) {
        this.format = format;
        this.rows = new RowReader(format.table().rowType());
        this.binary = new BinaryRows(format.table().rowType());
    }

    /**
     * Gives a {@link Change}, a {@link Reject}, or null for a blank message or another table's.
     *
     * @param key the Kafka key, which names the row of a delete that has no image
     */
    public @Nullable Event read(byte[] message, byte @Nullable [] key, Origin origin) {
        try {
            JsonNode root = Json.parse(message);
            return root.isMissingNode() ? null : unwrap(root, key, origin);
        } catch (MalformedException e) {
            return Reject.malformed(
                    format.table().name(), origin, e.detail(), new String(message, UTF_8));
        }
    }

    private @Nullable Change unwrap(JsonNode root, byte @Nullable [] key, Origin origin)
            throws MalformedException {
        boolean hasSchema = wraps(root, "payload") && root.has("schema");
        JsonNode payload = hasSchema ? root.get("payload") : root;
        JsonNode schema = hasSchema ? root.get("schema") : MissingNode.getInstance();
        boolean debezium =
                switch (format.envelope()) {
                    case AUTO ->
                            payload.has("op")
                                    && (wraps(payload, "after")
                                            || wraps(payload, "before")
                                            || (wraps(payload, "source") && wraps(payload, "op")));
                    case DEBEZIUM -> true;
                    case PLAIN -> false;
                };
        if (!debezium) {
            if (format.envelope() == Envelope.AUTO && isOtherToolsEnvelope(payload)) {
                throw new MalformedException(
                        "it is a Canal, Maxwell or GoldenGate message, which this version cannot"
                                + " read");
            }
            return Change.of(null, wholeRow(payload, schema), origin);
        }
        return isOtherTable(payload.path("source"))
                ? null
                : debezium(payload, RowReader.fieldSchema(schema, "after"), key, origin);
    }

    /** Whether a message has this field as a part of its envelope, rather than as a column. */
    private boolean wraps(JsonNode message, String field) {
        return message.has(field)
                && (format.table().rowType().getFieldIndex(field) < 0
                        || (message.has("ts_ms") && message.path("source").isObject()));
    }

    /** Their own fields, such as id and ts, would pass for columns of a bare row. */
    private boolean isOtherToolsEnvelope(JsonNode message) {
        return wraps(message, "table")
                && (wraps(message, "op_type")
                        || (wraps(message, "database") && message.has("type")));
    }

    private boolean isOtherTable(JsonNode source) {
        String wanted = format.onlyTable();
        String table = source.path("table").asText();
        return wanted != null
                && Stream.of(
                                table,
                                source.path("schema").asText() + "." + table,
                                source.path("db").asText() + "." + table)
                        .noneMatch(wanted::equals);
    }

    private Change debezium(JsonNode message, JsonNode schema, byte @Nullable [] key, Origin read)
            throws MalformedException {
        Origin origin =
                new Origin(
                        read.lane(),
                        read.place(),
                        read.offset(),
                        message.path("source").path("ts_ms").asLong(0),
                        message.path("ts_ms").asLong(read.processMs()));
        String op = message.path("op").asText();
        return switch (op) {
            case "r", "c" ->
                    new Change(
                            null, newImage(message, schema), op.equals("r"), origin, Clocks.NONE);
            case "u" ->
                    Change.of(
                            oldImage(message.path("before"), schema),
                            newImage(message, schema),
                            origin);
            case "d" -> Change.of(deletedRow(message.path("before"), schema, key), null, origin);
            default -> throw new MalformedException("'op' is '" + op + "', not r, c, u or d");
        };
    }

    private BinaryRowData newImage(JsonNode message, JsonNode schema) throws MalformedException {
        if (!message.hasNonNull("after")) {
            throw new MalformedException("the message has no 'after' image");
        }
        return wholeRow(message.get("after"), schema);
    }

    private @Nullable BinaryRowData oldImage(JsonNode image, JsonNode schema)
            throws MalformedException {
        boolean missing = image.isNull() || image.isMissingNode();
        if (!format.matchedByKey()) {
            if (missing) {
                throw new MalformedException(
                        "the message has no 'before' image, which is needed unless the table has a"
                                + " primary key and 'deduplicate' is on");
            }
            return wholeRow(image, schema);
        }
        return missing ? null : keyOnly(image, schema);
    }

    private BinaryRowData deletedRow(JsonNode image, JsonNode schema, byte @Nullable [] key)
            throws MalformedException {
        BinaryRowData row = oldImage(image, schema);
        if (row != null) {
            return format.matchedByKey() ? wholeRowOr(row, image, schema) : row;
        }
        if (key == null) {
            throw new MalformedException(
                    "the delete names no row: it has no 'before' image and no key");
        }
        JsonNode root = Json.parse(key);
        return root.has("schema") && root.has("payload")
                ? keyOnly(root.get("payload"), root.get("schema"))
                : keyOnly(root, schema);
    }

    /** If the key index has freed the row, its time tells whether the delete has expired. */
    private BinaryRowData wholeRowOr(BinaryRowData key, JsonNode image, JsonNode schema) {
        try {
            return wholeRow(image, schema);
        } catch (MalformedException partial) {
            return key;
        }
    }

    /** Reads the key alone, so that a value which spoils an old image cannot block its repair. */
    private BinaryRowData keyOnly(JsonNode image, JsonNode schema) throws MalformedException {
        return binary.copyOf(rows.read(image, schema, format.table().key()::contains));
    }

    private BinaryRowData wholeRow(JsonNode image, JsonNode schema) throws MalformedException {
        return binary.copyOf(rows.read(image, schema, column -> true));
    }
}
