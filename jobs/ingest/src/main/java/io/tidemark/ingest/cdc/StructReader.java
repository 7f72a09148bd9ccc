package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Origin;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.ingest.scan.RowSightings;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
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
    private final RowSightings sightings;

    private final IdentityHashMap<Schema, Optional<Layout>> layouts = new IdentityHashMap<>();

    StructReader(CaptureSpec capture) {
        this.capture = capture;
        this.declared = capture.shape().rowType().getFieldNames();
        this.sightings = RowSightings.of(capture, true);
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
        if (!(sightings instanceof Sightings typed)) {
            sightings.read(
                    before == null ? null : texts(before, layout),
                    after == null ? null : texts(after, layout),
                    origin,
                    out);
            return true;
        }
        ObjectNode old = before == null ? null : image(before, layout);
        ObjectNode row = after == null ? null : image(after, layout);
        if (after != null && isSoftDeleted(after, layout)) {
            typed.read(requireNonNullElse(old, row), null, layout.schema(), origin, out);
        } else {
            typed.read(old, row, layout.schema(), origin, out);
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
            JsonNode value = valueOf(row, layout.fields().get(i));
            image.set(
                    declared.get(i),
                    value.isTextual()
                                    && NativeType.isZeroDate(
                                            value.asText(), capture.shape().rowType().getTypeAt(i))
                            ? NODES.nullNode()
                            : value);
        }
        return image;
    }

    /**
     * A mirror's row. A column that is newer than the change has the value that it was added with.
     */
    private List<@Nullable String> texts(Struct row, Layout layout) {
        List<MirrorColumn> columns = requireNonNull(capture.tracked()).table().columns();
        List<@Nullable String> texts = new ArrayList<>(declared.size());
        for (String field : layout.fields()) {
            texts.add(
                    field.isEmpty()
                            ? columns.get(texts.size()).fill()
                            : valueOf(row, field).asText(null));
        }
        return texts;
    }

    private static JsonNode valueOf(Struct row, String field) {
        // Struct.get would make up a value for a column with a default.
        Object value = row.getWithoutDefault(field);
        // Debezium gives an enum's label with its commas escaped.
        return toJson(
                value instanceof String label
                                && io.debezium.data.Enum.LOGICAL_NAME.equals(
                                        row.schema().field(field).schema().name())
                        ? label.replace("\\,", ",")
                        : value);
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
        List<String> fields =
                columns.declared().stream()
                        .map(place -> place < 0 ? "" : logged.get(place))
                        .toList();
        ObjectNode description = NODES.objectNode();
        ArrayNode types = description.putArray("fields");
        for (int i = 0; i < fields.size() && capture.tracked() == null; i++) {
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
