package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.ValueNotation;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the messages of one table into changes and rejects. It detects each message's envelope, and
 * hands it to that envelope's reader, such as {@link CanalMessageReader}. Not thread-safe.
 */
public final class MessageReader {
    /** What a message wraps its rows in. */
    public enum Envelope {
        AUTO,
        DEBEZIUM,
        CANAL,
        MAXWELL,
        OGG,
        PLAIN
    }

    /**
     * How a table's messages are to be read.
     *
     * @param matchedByKey whether old images may be missing or partial
     * @param onlyTable the name of the table whose messages count, in a source that holds several
     */
    public record Format(
            TableShape table,
            Envelope envelope,
            boolean matchedByKey,
            @Nullable String onlyTable,
            ValueNotation notation,
            ColumnUse use)
            implements Serializable {
        public Format(
                TableShape table,
                Envelope envelope,
                boolean matchedByKey,
                @Nullable String onlyTable) {
            this(table, envelope, matchedByKey, onlyTable, ValueNotation.DEFAULT, ColumnUse.ALL);
        }
    }

    /** A longer message is rejected. */
    public static final int MAX_BYTES = 16 << 20;

    /** Marks the line that {@code subscribe} writes for a meta message. */
    public static final String META_FIELD = "__tidemark";

    /** Names the table in the Kafka keys of a topic that holds several. */
    public static final String TABLE_IN_KEY = "__table";

    /** How much of a message longer than {@link #MAX_BYTES} its reject holds. */
    private static final int KEPT_BYTES = 64 << 10;

    private final Format format;
    private final EnvelopeDetector detector;
    private final RowImages images;
    private final DebeziumMessageReader debezium;
    private final CanalMessageReader canal;
    private final MaxwellMessageReader maxwell;
    private final GoldenGateMessageReader goldenGate;
    private final BareRowReader bare;
    private final TombstoneReader tombstones;
    private final @Nullable FlatDebeziumReader flat;
    private final @Nullable OwnMessageReader own;

    /** Whether the last message was of the flat kind. If not, the next is not parsed twice. */
    private boolean flatIsLikely = true;

    public MessageReader(Format format) {
        this.format = format;
        this.detector = new EnvelopeDetector(format.table().rowType());
        this.images = new RowImages(format);
        this.debezium = new DebeziumMessageReader(images);
        this.canal = new CanalMessageReader(images, format);
        this.maxwell = new MaxwellMessageReader(images);
        this.goldenGate = new GoldenGateMessageReader(images);
        this.bare = new BareRowReader(images, detector);
        this.tombstones = new TombstoneReader(format, images);
        RowType rowType = format.table().rowType();
        this.flat =
                Set.of(Envelope.AUTO, Envelope.DEBEZIUM).contains(format.envelope())
                                && FlatDebeziumReader.supports(rowType)
                        ? new FlatDebeziumReader(rowType, images)
                        : null;
        this.own =
                flat != null && format.notation().isDefault()
                        ? new OwnMessageReader(rowType)
                        : null;
    }

    /**
     * Gives a {@link Change} or a {@link Reject} for each row of a message. A reject may be
     * followed by the delete of the row that it was to replace. A truncate gives a {@link
     * io.tidemark.common.change.TruncateEvent}. A blank message, other DDL and another table's
     * message give nothing.
     *
     * @param key the Kafka key, which names the row of a delete that has no image
     * @throws NonRecoverableException if a value is ambiguous until a table option is set
     */
    public List<Event> read(byte[] message, byte @Nullable [] key, Origin origin) {
        if (message.length > MAX_BYTES) {
            return rejected(
                    origin,
                    "past a limit: the message is longer than "
                            + (MAX_BYTES >> 20)
                            + " MiB. Only its start is kept here",
                    new String(message, 0, KEPT_BYTES, UTF_8));
        }
        Change usual = readUsual(message, origin);
        if (usual != null) {
            tombstones.follow(Envelope.DEBEZIUM);
        }
        List<Event> events = usual != null ? List.of(usual) : readAsTree(message, key, origin);
        if (key != null) {
            tombstones.follow(key, events);
        }
        return events;
    }

    private @Nullable Change readUsual(byte[] message, Origin origin) {
        Change usual = own == null ? null : own.read(message, origin);
        if (usual == null && flat != null && flatIsLikely) {
            usual = flat.read(message, origin);
            if (own != null && usual != null && usual.origin().order() == null) {
                own.learn(message, usual);
            }
        }
        return usual;
    }

    /** Gives the delete that a Kafka record with a null value stands for, a reject, or nothing. */
    public List<Event> readTombstone(byte @Nullable [] key, Origin origin) {
        if (key == null) {
            return List.of();
        }
        try {
            return tombstones.read(key, origin);
        } catch (MalformedException e) {
            return rejected(origin, e, key);
        }
    }

    /** Reads a row that came in another format than JSON. Its rejects hold no record. */
    public List<Event> read(JsonNode row, Origin origin) {
        try {
            return unwrap(row, null, origin);
        } catch (MalformedException e) {
            return rejected(origin, e, new byte[0]);
        }
    }

    List<Event> readAsTree(byte[] message, byte @Nullable [] key, Origin origin) {
        try {
            JsonNode root = Json.parse(message);
            if (root.isNull()) {
                // Connect's JSON converter writes a flattened delete so.
                return readTombstone(key, origin);
            }
            return root.isMissingNode() || root.has(META_FIELD)
                    ? List.of()
                    : unwrap(root, key, origin);
        } catch (MalformedException e) {
            return rejected(origin, e, message);
        }
    }

    private List<Event> rejected(Origin origin, MalformedException fault, byte[] record) {
        if (fault.stopsSource()) {
            String position = requireNonNullElse(origin.position(), "a computed row");
            throw new NonRecoverableException(
                    "%s: table '%s': %s. Then start the job again."
                            .formatted(position, format.table().name(), fault.detail()));
        }
        List<Event> events =
                new ArrayList<>(rejected(origin, fault.detail(), new String(record, UTF_8)));
        fault.removal().ifPresent(events::add);
        return events;
    }

    private List<Event> rejected(Origin origin, String detail, String record) {
        return List.of(Reject.malformed(format.table().name(), origin, detail, record));
    }

    private List<Event> unwrap(JsonNode root, byte @Nullable [] key, Origin origin)
            throws MalformedException {
        EnvelopeFields outer = new EnvelopeFields(root);
        boolean wrapped =
                detector.wraps(outer, "payload") && (outer.has("schema") || root.size() == 1);
        JsonNode payload = wrapped ? outer.get("payload") : root;
        if (wrapped && payload.isNull()) {
            // Kafka Connect's spelling of a tombstone.
            return readTombstone(key, origin);
        }
        JsonNode schema = wrapped ? outer.get("schema") : MissingNode.getInstance();
        schema = schema.has("fields") ? schema : inLowerCase(schema);
        EnvelopeFields message = wrapped ? new EnvelopeFields(payload) : outer;
        if (detector.isNotice(message)) {
            return debezium.readNotice(message, origin);
        }
        Envelope envelope =
                format.envelope() == Envelope.AUTO ? detector.of(message) : format.envelope();
        flatIsLikely = envelope == Envelope.DEBEZIUM && !wrapped;
        tombstones.follow(envelope);
        return switch (envelope) {
            case DEBEZIUM -> debezium.read(message, schema, key, origin);
            case CANAL -> canal.read(message, origin);
            case MAXWELL -> maxwell.read(message, origin);
            case OGG -> goldenGate.read(message, origin);
            case AUTO, PLAIN -> List.of(bare.read(payload, message, schema, key != null, origin));
        };
    }

    private static JsonNode inLowerCase(JsonNode schema) {
        if (schema.isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(schema.valueStream().map(MessageReader::inLowerCase).toList());
        } else if (!schema.isObject()) {
            return schema;
        }
        ObjectNode lower = JsonNodeFactory.instance.objectNode();
        schema.forEachEntry(
                (name, value) -> lower.set(EnvelopeFields.fold(name), inLowerCase(value)));
        return lower;
    }
}
