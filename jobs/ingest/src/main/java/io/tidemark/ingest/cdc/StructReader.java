package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Origin;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the images of Debezium's records of MySQL's log. Not thread-safe. */
final class StructReader {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private static final int MOST_LAYOUTS = 4_096;

    /**
     * Where a table's changes have the columns that we need.
     *
     * @param schema the names of the columns' logical types, which give the units of times
     */
    private record Layout(List<String> fields, @Nullable String softDelete, JsonNode schema) {}

    private final CaptureSpec capture;
    private final List<String> declared;
    private final Sightings sightings;

    private final IdentityHashMap<Schema, Optional<Layout>> layouts = new IdentityHashMap<>();

    StructReader(CaptureSpec capture) {
        this.capture = capture;
        this.declared = capture.shape().rowType().getFieldNames();
        this.sightings = new Sightings(capture, true);
    }

    /** False if the change lacks a declared column. */
    boolean read(TableRef table, Struct message, Origin origin, Consumer<Sighting> out) {
        Struct before = message.getStruct("before");
        Struct after = message.getStruct("after");
        Struct newest = after != null ? after : before;
        if (layouts.size() > MOST_LAYOUTS) {
            layouts.clear();
        }
        Layout layout = newest == null ? null : layoutOf(table, newest.schema());
        if (layout == null) {
            return false;
        }
        ObjectNode old = before == null ? null : image(before, layout);
        ObjectNode row = after == null ? null : image(after, layout);
        if (after != null && isSoftDeleted(after, layout)) {
            sightings.read(requireNonNullElse(old, row), null, layout.schema(), origin, out);
        } else {
            sightings.read(old, row, layout.schema(), origin, out);
        }
        return true;
    }

    private static boolean isSoftDeleted(Struct row, Layout layout) {
        Object mark =
                layout.softDelete() == null ? null : row.getWithoutDefault(layout.softDelete());
        return mark != null && CaptureSpec.marksDeleted(mark.toString());
    }

    private ObjectNode image(Struct row, Layout layout) {
        ObjectNode image = NODES.objectNode();
        for (int i = 0; i < declared.size(); i++) {
            // Struct.get would make up a value for a column with a default.
            Object value = row.getWithoutDefault(layout.fields().get(i));
            // Debezium gives an enum's label with its commas escaped.
            if (value instanceof String label
                    && io.debezium.data.Enum.LOGICAL_NAME.equals(
                            row.schema().field(layout.fields().get(i)).schema().name())) {
                value = label.replace("\\,", ",");
            }
            image.set(declared.get(i), toJson(value));
        }
        return image;
    }

    private @Nullable Layout layoutOf(TableRef table, Schema schema) {
        return layouts.computeIfAbsent(schema, unused -> layout(table, schema)).orElse(null);
    }

    private Optional<Layout> layout(TableRef table, Schema schema) {
        List<String> logged =
                schema.fields().stream().map(org.apache.kafka.connect.data.Field::name).toList();
        LoggedColumns columns = LoggedColumns.of(capture, table, logged).orElse(null);
        if (columns == null) {
            return Optional.empty();
        }
        List<String> fields = columns.declared().stream().map(logged::get).toList();
        ObjectNode description = NODES.objectNode();
        ArrayNode types = description.putArray("fields");
        for (int i = 0; i < fields.size(); i++) {
            types.addObject()
                    .put("field", declared.get(i))
                    .put("name", schema.field(fields.get(i)).schema().name());
        }
        return Optional.of(
                new Layout(
                        fields,
                        columns.softDelete() < 0 ? null : logged.get(columns.softDelete()),
                        description));
    }

    private static JsonNode toJson(@Nullable Object value) {
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return toJson(bytes);
        } else if (value instanceof byte[] bytes) {
            return NODES.textNode(Base64.getEncoder().encodeToString(bytes));
        } else if (value instanceof Double || value instanceof Float) {
            return NODES.numberNode(((Number) value).doubleValue());
        } else if (value instanceof Long || value instanceof Integer || value instanceof Short) {
            return NODES.numberNode(((Number) value).longValue());
        }
        return value == null ? NODES.nullNode() : NODES.textNode(value.toString());
    }
}
