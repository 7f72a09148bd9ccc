package io.tidemark.common.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads a JSON object as a row. Names match in any letter case, but an exact match wins. */
public final class RowReader {
    /** Stands for the Kafka Connect schema of a message that has none. */
    public static final JsonNode NO_SCHEMA = MissingNode.getInstance();

    private final RowType rowType;
    private final ValueNotation notation;

    /** For rows that come straight from a database. */
    public RowReader(RowType rowType) {
        this(rowType, ValueNotation.DEFAULT.writtenBy(ValueNotation.Writer.DATABASE));
    }

    public RowReader(RowType rowType, ValueNotation notation) {
        this.rowType = rowType;
        this.notation = notation;
    }

    /** Wraps an error found before this reader, to be thrown only if its column is required. */
    public static JsonNode unreadable(MalformedException fault) {
        return new POJONode(fault);
    }

    /**
     * Reads one row. Missing fields are NULL, and undeclared ones are passed over.
     *
     * @param schema the row's Kafka Connect schema, or a missing node
     * @param columns the columns to read; the others stay NULL
     */
    public GenericRowData read(JsonNode object, JsonNode schema, IntPredicate columns)
            throws MalformedException {
        return read(object, schema, columns, columns);
    }

    /** Reads every column. An unreadable value throws in a required column, and else is NULL. */
    public GenericRowData readRequiring(JsonNode object, JsonNode schema, IntPredicate required)
            throws MalformedException {
        return read(object, schema, column -> true, required);
    }

    /** Reads these columns. An unreadable value throws in a required one, and else is NULL. */
    public GenericRowData read(
            JsonNode object, JsonNode schema, IntPredicate columns, IntPredicate required)
            throws MalformedException {
        if (!object.isObject()) {
            throw new MalformedException("a row must be a JSON object");
        }
        GenericRowData row = new GenericRowData(rowType.getFieldCount());
        boolean anyColumn = false;
        for (int i = 0; i < row.getArity(); i++) {
            RowType.RowField column = rowType.getFields().get(i);
            String name = nameIn(object, column.getName());
            anyColumn |= name != null;
            if (name != null && columns.test(i)) {
                try {
                    JsonNode value = object.get(name);
                    if (value instanceof POJONode node
                            && node.getPojo() instanceof MalformedException fault) {
                        throw fault;
                    }
                    JsonNode field = fieldSchema(schema, name);
                    row.setField(i, ValueReader.read(value, column.getType(), field, notation));
                } catch (MalformedException e) {
                    if (required.test(i)) {
                        throw e.inColumn(column.getName());
                    }
                }
            }
        }
        check(row, anyColumn, required);
        return row;
    }

    /** Reads an object whose slots are the columns. */
    public GenericRowData read(FlatObject object) throws MalformedException {
        GenericRowData row = new GenericRowData(rowType.getFieldCount());
        boolean anyColumn = false;
        for (int i = 0; i < row.getArity(); i++) {
            JsonNode value = object.get(i);
            if (!value.isMissingNode()) {
                anyColumn = true;
                row.setField(i, ValueReader.read(value, rowType.getTypeAt(i), NO_SCHEMA, notation));
            }
        }
        check(row, anyColumn, column -> true);
        return row;
    }

    private void check(RowData row, boolean anyColumn, IntPredicate columns)
            throws MalformedException {
        if (!anyColumn) {
            throw new MalformedException(
                    "it has none of the columns " + String.join(", ", rowType.getFieldNames()));
        }
        for (int i = 0; i < row.getArity(); i++) {
            if (row.isNullAt(i) && !rowType.getTypeAt(i).isNullable() && columns.test(i)) {
                throw new MalformedException(
                        "column '"
                                + rowType.getFieldNames().get(i)
                                + "' is NULL or missing, but is in the key or NOT NULL");
            }
        }
    }

    /** The name under which an object has a column, if it does. */
    public @Nullable String nameIn(JsonNode object, String column) throws MalformedException {
        if (object.has(column)) {
            return column;
        }
        String found = null;
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            String name = field.getKey();
            if (name.strip().equalsIgnoreCase(column) && rowType.getFieldIndex(name) < 0) {
                if (found != null) {
                    throw new MalformedException(
                            "column '%s' may be the field '%s' or '%s'. Declare it as one of them"
                                    .formatted(column, found, name));
                }
                found = name;
            }
        }
        return found;
    }

    public static JsonNode fieldSchema(JsonNode struct, String name) {
        JsonNode found = MissingNode.getInstance();
        for (JsonNode field : struct.path("fields")) {
            String spelling = field.path("field").textValue();
            if (name.equals(spelling)) {
                return field;
            } else if (name.equalsIgnoreCase(spelling)) {
                found = field;
            }
        }
        return found;
    }
}
