package io.tidemark.ingest.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.CapturedRows;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the images of Debezium's records. Not thread-safe. */
final class StructReader {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** What Debezium puts for a large value that PostgreSQL left out of the log. */
    private static final String PLACEHOLDER = "__debezium_unavailable_value";

    private static final ByteBuffer PLACEHOLDER_BYTES =
            ByteBuffer.wrap(PLACEHOLDER.getBytes(UTF_8));
    private static final int MOST_LAYOUTS = 4_096;

    /**
     * Where a table's changes have the columns that we need.
     *
     * @param schema the names of the columns' logical types, which give the units of times
     */
    private record Layout(List<String> fields, @Nullable String softDelete, JsonNode schema) {}

    private final CaptureSpec capture;
    private final List<String> declared;
    private final CapturedRows rows;
    private final boolean isMySql;
    private final IdentityHashMap<Schema, Layout> layouts = new IdentityHashMap<>();

    StructReader(CaptureSpec capture) {
        this.capture = capture;
        this.declared = capture.shape().rowType().getFieldNames();
        this.rows = new CapturedRows(capture);
        this.isMySql = capture.database().product() == DatabaseProduct.MYSQL;
    }

    void read(
            TableRef table,
            @Nullable Struct before,
            @Nullable Struct after,
            boolean snapshot,
            Origin origin,
            Consumer<Event> out) {
        Struct newest = after != null ? after : before;
        if (newest == null) {
            throw incomplete(table);
        }
        if (layouts.size() > MOST_LAYOUTS) {
            layouts.clear();
        }
        Layout layout = layouts.computeIfAbsent(newest.schema(), schema -> layout(table, schema));
        if (after != null && isSoftDeleted(after, layout)) {
            if (!snapshot) {
                rows.read(
                        image(requireNonNullElse(before, after), layout, false),
                        null,
                        layout.schema(),
                        false,
                        origin,
                        out);
            }
        } else if (after != null && hasPlaceholder(after, layout)) {
            throw incomplete(table);
        } else {
            rows.read(
                    before == null ? null : image(before, layout, snapshot),
                    after == null ? null : image(after, layout, snapshot),
                    layout.schema(),
                    snapshot,
                    origin,
                    out);
        }
    }

    private NonRecoverableException incomplete(TableRef table) {
        return capture.lostChanges(
                "the log does not hold a whole row of %s. Run ALTER TABLE ... REPLICA IDENTITY FULL on it and on each partition, also on each new one"
                        .formatted(table));
    }

    private static boolean isSoftDeleted(Struct row, Layout layout) {
        Object mark =
                layout.softDelete() == null ? null : row.getWithoutDefault(layout.softDelete());
        return mark != null && CaptureSpec.marksDeleted(mark.toString());
    }

    private static boolean hasPlaceholder(Struct row, Layout layout) {
        for (String field : layout.fields()) {
            Object value = row.getWithoutDefault(field);
            // Most values are numbers, and asking one whether it is a list is slow.
            if (!(value instanceof Number) && isPlaceholder(value)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isPlaceholder(@Nullable Object value) {
        return PLACEHOLDER.equals(value)
                || PLACEHOLDER_BYTES.equals(
                        value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value)
                || (value instanceof List<?> list && list.contains(PLACEHOLDER));
    }

    private JsonNode image(Struct row, Layout layout, boolean snapshot) {
        ObjectNode image = NODES.objectNode();
        for (int i = 0; i < declared.size(); i++) {
            // Struct.get would put the column's default in place of a NULL.
            Object value = row.getWithoutDefault(layout.fields().get(i));
            // From the binary log, Debezium gives an enum's label with its commas escaped.
            if (isMySql
                    && !snapshot
                    && value instanceof String label
                    && io.debezium.data.Enum.LOGICAL_NAME.equals(
                            row.schema().field(layout.fields().get(i)).schema().name())) {
                value = label.replace("\\,", ",");
            }
            image.set(declared.get(i), toJson(value));
        }
        return image;
    }

    private Layout layout(TableRef table, Schema schema) {
        List<String> logged =
                schema.fields().stream().map(org.apache.kafka.connect.data.Field::name).toList();
        List<String> fields =
                declared.stream().map(column -> field(table, column, logged)).toList();
        ObjectNode description = NODES.objectNode();
        ArrayNode types = description.putArray("fields");
        for (int i = 0; i < fields.size(); i++) {
            Schema type = schema.field(fields.get(i)).schema();
            ObjectNode entry =
                    types.addObject().put("field", declared.get(i)).put("name", type.name());
            if (type.type() == Schema.Type.ARRAY) {
                entry.putObject("items").put("name", type.valueSchema().name());
            }
        }
        String softDelete = capture.softDeleteColumn();
        return new Layout(
                fields, softDelete == null ? null : field(table, softDelete, logged), description);
    }

    private String field(TableRef table, String column, List<String> logged) {
        return Sql.findColumn(column, logged)
                .or(() -> formerName(table, column, logged))
                .orElseThrow(
                        () ->
                                capture.refusal(
                                        "the changes of %s hold no column '%s': it was dropped or renamed, or added after them. Correct the declaration, and resume."
                                                .formatted(table, column)));
    }

    /** After the script has followed a rename, the log may still hold changes from before it. */
    private Optional<String> formerName(TableRef table, String column, List<String> logged) {
        try (Connection connection = capture.connect()) {
            List<String> now = SourceTable.names(capture.dialect().columns(connection, table));
            return Sql.findColumn(column, now)
                    .map(now::indexOf)
                    .filter(place -> place < logged.size())
                    .map(logged::get)
                    .filter(former -> !now.contains(former));
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read the columns of " + table + ".", e);
        }
    }

    private static JsonNode toJson(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return NODES.arrayNode().addAll(list.stream().map(StructReader::toJson).toList());
        } else if (value instanceof ByteBuffer buffer) {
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
