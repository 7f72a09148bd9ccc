package io.tidemark.ingest.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.json.MalformedException;
import io.tidemark.common.json.RowReader;
import io.tidemark.common.postgres.TableLayout;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Reads Debezium's rows by the same rules as change messages in JSON, so that a value is the same
 * whether it was captured or came through Kafka.
 */
final class StructReader {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final WalCapture capture;
    private final RowReader reader;
    private final BinaryRows binary;
    private @Nullable Schema schema;
    private JsonNode schemaJson = NODES.missingNode();

    StructReader(WalCapture capture) {
        this.capture = capture;
        this.reader = new RowReader(capture.shape().rowType());
        this.binary = new BinaryRows(capture.shape().rowType());
    }

    BinaryRowData wholeRow(Struct row) throws MalformedException {
        return binary.copyOf(reader.read(toJson(row), describe(row.schema()), column -> true));
    }

    /** If the key index has freed a deleted row, its time tells whether the delete has expired. */
    BinaryRowData wholeRowOrKey(Struct row) throws MalformedException {
        try {
            return wholeRow(row);
        } catch (MalformedException spoilt) {
            return key(row);
        }
    }

    /** The key index knows the rest of an old row. */
    BinaryRowData key(Struct row) throws MalformedException {
        return binary.copyOf(
                reader.read(toJson(row), describe(row.schema()), capture.shape().key()::contains));
    }

    /** The names of the fields' logical types, which give the units of times. */
    private JsonNode describe(Schema current) {
        if (!current.equals(schema)) {
            checkColumns(current.fields().stream().map(Field::name).toList());
            ObjectNode description = NODES.objectNode();
            ArrayNode fields = description.putArray("fields");
            current.fields()
                    .forEach(
                            field ->
                                    fields.addObject()
                                            .put("field", field.name())
                                            .put("name", field.schema().name()));
            schema = current;
            schemaJson = description;
        }
        return schemaJson;
    }

    private void checkColumns(List<String> columns) {
        for (String declared : capture.shape().rowType().getFieldNames()) {
            if (TableLayout.match(declared, columns).isEmpty()) {
                throw capture.database()
                        .refusal(
                                "the changes of "
                                        + capture.table()
                                        + " hold no column '"
                                        + declared
                                        + "': it was dropped, or its type cannot be captured."
                                        + " Remove it from the declaration.");
            }
        }
    }

    static JsonNode toJson(@Nullable Object value) {
        if (value instanceof Struct struct) {
            ObjectNode object = NODES.objectNode();
            // Struct.get would put the column's default in place of a NULL.
            struct.schema()
                    .fields()
                    .forEach(
                            field ->
                                    object.set(
                                            field.name(),
                                            toJson(struct.getWithoutDefault(field.name()))));
            return object;
        } else if (value instanceof List<?> list) {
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
