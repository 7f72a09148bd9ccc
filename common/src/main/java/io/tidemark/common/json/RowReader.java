package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads a JSON object as a row. Names match in any letter case, but an exact match wins. */
public final class RowReader {
    private final RowType rowType;

    public RowReader(RowType rowType) {
        this.rowType = rowType;
    }

    /**
     * Reads one row. Missing fields are NULL, and undeclared ones are passed over.
     *
     * @param schema the row's Kafka Connect schema, or a missing node
     * @param columns the columns to read; the others stay NULL
     */
    public GenericRowData read(JsonNode object, JsonNode schema, IntPredicate columns)
            throws MalformedException {
        if (!object.isObject()) {
            throw new MalformedException("a row must be a JSON object");
        }
        GenericRowData row = new GenericRowData(rowType.getFieldCount());
        boolean anyColumn = false;
        for (int i = 0; i < row.getArity(); i++) {
            RowType.RowField column = rowType.getFields().get(i);
            String name =
                    object.has(column.getName())
                            ? column.getName()
                            : otherSpelling(object, column.getName());
            anyColumn |= name != null;
            if (name != null && columns.test(i)) {
                try {
                    row.setField(
                            i,
                            ValueReader.read(
                                    object.get(name), column.getType(), fieldSchema(schema, name)));
                } catch (MalformedException e) {
                    throw new MalformedException(
                            "column '" + column.getName() + "': " + e.detail());
                }
            }
        }
        if (!anyColumn) {
            throw new MalformedException(
                    "it has none of the columns " + String.join(", ", rowType.getFieldNames()));
        }
        checkNotNull(row, columns);
        return row;
    }

    private void checkNotNull(RowData row, IntPredicate columns) throws MalformedException {
        for (int i = 0; i < row.getArity(); i++) {
            if (row.isNullAt(i) && !rowType.getTypeAt(i).isNullable() && columns.test(i)) {
                throw new MalformedException(
                        "column '"
                                + rowType.getFieldNames().get(i)
                                + "' is NULL or missing, but is in the key or NOT NULL");
            }
        }
    }

    private @Nullable String otherSpelling(JsonNode object, String column) {
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            if (field.getKey().equalsIgnoreCase(column)
                    && rowType.getFieldIndex(field.getKey()) < 0) {
                return field.getKey();
            }
        }
        return null;
    }

    static JsonNode fieldSchema(JsonNode struct, String name) {
        for (JsonNode field : struct.path("fields")) {
            if (name.equals(field.path("field").textValue())) {
                return field;
            }
        }
        return MissingNode.getInstance();
    }
}
