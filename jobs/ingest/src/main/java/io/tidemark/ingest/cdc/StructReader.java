package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.debezium.time.MicroTime;
import io.debezium.time.Time;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the images of Debezium's records. Not thread-safe. */
final class StructReader {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private static final int MOST_LAYOUTS = 4_096;

    /**
     * Where a table's changes have the columns that we need.
     *
     * @param schema the names of the columns' logical types, which give the units of times
     */
    private record Layout(List<String> fields, @Nullable String softDelete, JsonNode schema) {}

    /**
     * Gives some declared columns of the row with a key, as a query does. Empty drops the change.
     */
    interface Lookup {
        Optional<List<@Nullable String>> values(List<String> key, List<Integer> columns)
                throws SQLException;
    }

    private final CaptureSpec capture;
    private final List<String> declared;
    private final Sightings sightings;
    private final Map<TableRef, SourceShard> shards = new HashMap<>();
    private final boolean isMySql;
    private final IdentityHashMap<Schema, Optional<Layout>> layouts = new IdentityHashMap<>();

    StructReader(CaptureSpec capture) {
        this.capture = capture;
        this.declared = capture.shape().rowType().getFieldNames();
        this.sightings = new Sightings(capture, true);
        this.isMySql = capture.database().product() == DatabaseProduct.MYSQL;
    }

    SourceShard shardOf(TableRef table) {
        return shards.computeIfAbsent(table, capture::shardOf);
    }

    /** False if the change lacks a declared column. */
    boolean read(
            TableRef table,
            Struct message,
            LogNote.Gaps gaps,
            Origin origin,
            Lookup lookup,
            Consumer<Sighting> out)
            throws SQLException {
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
        ObjectNode old = before == null ? null : image(before, layout, gaps.before());
        ObjectNode row = after == null ? null : image(after, layout, gaps.after());
        if (after != null && isSoftDeleted(after, layout)) {
            sightings.read(requireNonNullElse(old, row), null, layout.schema(), origin, out);
        } else if (row == null || fill(row, layout, gaps.after(), lookup)) {
            // An update that has kept its key may come without its old row.
            sightings.read(
                    old == null && message.getString("op").equals("u") ? row : old,
                    row,
                    layout.schema(),
                    origin,
                    out);
        }
        return true;
    }

    private boolean fill(ObjectNode row, Layout layout, Set<String> unlogged, Lookup lookup)
            throws SQLException {
        List<Integer> columns =
                unlogged.isEmpty()
                        ? List.of()
                        : IntStream.range(0, declared.size())
                                .filter(i -> unlogged.contains(layout.fields().get(i)))
                                .boxed()
                                .toList();
        if (columns.isEmpty()) {
            return true;
        }
        List<String> key =
                capture.shape().key().stream()
                        .map(
                                i ->
                                        keyText(
                                                row.get(declared.get(i)),
                                                layout.schema()
                                                        .path("fields")
                                                        .path(i)
                                                        .path("name")
                                                        .asText()))
                        .toList();
        Optional<List<@Nullable String>> values = lookup.values(key, columns);
        for (int i = 0; values.isPresent() && i < columns.size(); i++) {
            int column = columns.get(i);
            row.set(
                    declared.get(column),
                    sightings.toJson(
                            values.get().get(i), capture.shape().rowType().getTypeAt(column)));
        }
        return values.isPresent();
    }

    /** Debezium gives a time of day as a number. */
    private static String keyText(JsonNode value, String type) {
        return switch (type) {
            case Time.SCHEMA_NAME ->
                    LocalTime.MIDNIGHT.plus(value.asLong(), ChronoUnit.MILLIS).toString();
            case MicroTime.SCHEMA_NAME ->
                    LocalTime.MIDNIGHT.plus(value.asLong(), ChronoUnit.MICROS).toString();
            default -> value.asText();
        };
    }

    private static boolean isSoftDeleted(Struct row, Layout layout) {
        Object mark =
                layout.softDelete() == null ? null : row.getWithoutDefault(layout.softDelete());
        return mark != null && CaptureSpec.marksDeleted(mark.toString());
    }

    private ObjectNode image(Struct row, Layout layout, Set<String> unlogged) {
        ObjectNode image = NODES.objectNode();
        for (int i = 0; i < declared.size(); i++) {
            // Debezium makes up a value for a NOT NULL column, and Struct.get would for any with a
            // default.
            Object value =
                    unlogged.contains(layout.fields().get(i))
                            ? null
                            : row.getWithoutDefault(layout.fields().get(i));
            // From the binary log, Debezium gives an enum's label with its commas escaped.
            if (isMySql
                    && value instanceof String label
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
        List<String> fields =
                declared.stream().flatMap(column -> field(table, column, logged).stream()).toList();
        Optional<String> softDelete =
                Optional.ofNullable(capture.softDeleteColumn())
                        .flatMap(column -> field(table, column, logged));
        if (fields.size() < declared.size()
                || (capture.softDeleteColumn() != null && softDelete.isEmpty())) {
            if (capture.startup() == StartupMode.LATEST) {
                throw capture.refusal(
                        "the changes of %s lack a declared column: it was dropped or renamed, or added after them. Correct the declaration, and resume."
                                .formatted(table));
            }
            return Optional.empty();
        }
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
        return Optional.of(new Layout(fields, softDelete.orElse(null), description));
    }

    private Optional<String> field(TableRef table, String column, List<String> logged) {
        return Sql.findColumn(column, logged).or(() -> formerName(table, column, logged));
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

    static JsonNode toJson(@Nullable Object value) {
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
