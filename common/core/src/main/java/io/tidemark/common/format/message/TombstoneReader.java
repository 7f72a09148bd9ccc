package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.ValueNotation;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads a Kafka record with a null value as the delete of its key's row. A flattened topic has no
 * other form of delete, and in a compacted topic the delete message itself may be gone.
 *
 * <p>A tombstone right after the delete message of its key is skipped, since only that message has
 * a version, a time and a table's name. Not thread-safe.
 */
final class TombstoneReader {
    /** How many deleted keys to remember. A tombstone comes soon after its delete, or never. */
    private static final int MAX_DELETED_KEYS = 10_000;

    private final MessageReader.Format format;
    private final RowImages images;
    private final Set<ByteBuffer> deletedKeys = new LinkedHashSet<>();
    private Envelope lastEnvelope;

    TombstoneReader(MessageReader.Format format, RowImages images) {
        this.format = format;
        this.images = images;
        this.lastEnvelope = format.envelope();
    }

    void follow(Envelope envelope) {
        lastEnvelope = envelope;
    }

    /** Remembers the key of a delete message, so that its tombstone is skipped. */
    void follow(byte[] key, List<Event> events) {
        if (events.size() == 1
                && events.get(0) instanceof Change change
                && change.after() == null) {
            deletedKeys.add(ByteBuffer.wrap(key));
            if (deletedKeys.size() > MAX_DELETED_KEYS) {
                deletedKeys.remove(deletedKeys.iterator().next());
            }
        } else if (!deletedKeys.isEmpty()) {
            deletedKeys.remove(ByteBuffer.wrap(key));
        }
    }

    /** An unreadable key is an error only among bare rows: an envelope has its own delete. */
    List<Event> read(byte[] key, Origin origin) throws MalformedException {
        if (deletedKeys.remove(ByteBuffer.wrap(key))) {
            return List.of();
        }
        try {
            return delete(key, origin);
        } catch (MalformedException e) {
            if (e.stopsSource()) {
                throw e;
            } else if (lastEnvelope == Envelope.PLAIN) {
                throw new MalformedException(
                        "a null value deletes the row of its Kafka key, but " + e.detail());
            }
            return List.of();
        }
    }

    private List<Event> delete(byte[] text, Origin origin) throws MalformedException {
        JsonNode root = parse(text);
        if (root.has(MessageReader.META_FIELD) || isOtherTable(root)) {
            return List.of();
        } else if (!format.matchedByKey()) {
            throw new MalformedException("that needs a primary key and 'deduplicate'");
        }
        boolean wrapped = root.has("schema") && root.has("payload");
        JsonNode key = wrapped ? root.get("payload") : root;
        JsonNode schema = wrapped ? root.get("schema") : MissingNode.getInstance();
        List<String> columns = format.table().keyNames();
        // A key without a name may hold anything, if the rows come in an envelope.
        if (key.isValueNode()
                && columns.size() == 1
                && (lastEnvelope == Envelope.PLAIN || lastEnvelope == Envelope.AUTO)) {
            key = JsonNodeFactory.instance.objectNode().set(columns.get(0), key);
        }
        RowImages written = images.writtenBy(ValueNotation.Writer.PERHAPS_DEBEZIUM);
        Change ofNullKey =
                lastEnvelope == Envelope.PLAIN
                        ? null
                        : new NullKeyRowReader(written).readTombstone(key, schema, origin);
        return List.of(ofNullKey != null ? ofNullKey : written.delete(key, schema, origin));
    }

    /** Under {@code table-name}, an envelope's tombstone that names no table may be another's. */
    private boolean isOtherTable(JsonNode key) {
        return format.onlyTable() != null
                && (key.has(MessageReader.TABLE_IN_KEY)
                        ? !key.get(MessageReader.TABLE_IN_KEY).asText().equals(format.onlyTable())
                        : lastEnvelope != Envelope.PLAIN);
    }

    /** Connect's StringConverter writes a key's text without quotes. */
    private static JsonNode parse(byte[] key) throws MalformedException {
        try {
            return Json.parse(key);
        } catch (MalformedException notJson) {
            String text = new String(key, UTF_8);
            if (text.contains("{") || text.chars().anyMatch(c -> c < ' ' || c == 0xfffd)) {
                throw new MalformedException("the key is " + notJson.detail());
            }
            return TextNode.valueOf(text);
        }
    }
}
