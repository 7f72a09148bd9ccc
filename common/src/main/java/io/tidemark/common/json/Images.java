package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Shard;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes changes of the row images that every envelope carries. Not thread-safe. */
final class Images {
    private final MessageReader.Format format;
    private final RowReader rows;
    private final BinaryRows binary;

    Images(MessageReader.Format format) {
        this.format = format;
        this.rows = new RowReader(format.table().rowType());
        this.binary = new BinaryRows(format.table().rowType());
    }

    List<RowType.RowField> columns() {
        return format.table().rowType().getFields();
    }

    boolean matchedByKey() {
        return format.matchedByKey();
    }

    /** The name under which an image has a column, if it does. */
    @Nullable String nameIn(JsonNode image, String column) throws MalformedException {
        return rows.nameIn(image, column);
    }

    /** Whether {@code table-name} leaves out the messages of this table. */
    boolean isOtherTable(Shard named) {
        String wanted = format.onlyTable();
        return wanted != null
                && !wanted.equals(named.table())
                && !wanted.equals(named.schema() + "." + named.table())
                && !wanted.equals(named.database() + "." + named.table())
                && !wanted.equals(named.database() + "." + named.schema() + "." + named.table());
    }

    Change insert(JsonNode after, JsonNode schema, boolean snapshot, Origin origin)
            throws MalformedException {
        return new Change(null, newRow(after, schema), snapshot, origin, Clocks.NONE);
    }

    /** Where changes are matched by key, the old image holds only what the key index needs. */
    Change update(JsonNode before, JsonNode after, JsonNode schema, Origin origin)
            throws MalformedException {
        BinaryRowData row = newRow(after, schema);
        if (!format.matchedByKey()) {
            return Change.of(oldRow(before, schema), row, origin);
        }
        BinaryRowData key = keyOnly(after, schema);
        boolean sameKey = Fields.isAbsent(before) || keyOnly(before, schema).equals(key);
        return Change.of(sameKey ? key : oldRow(before, schema), row, origin);
    }

    Change delete(JsonNode before, JsonNode schema, Origin origin) throws MalformedException {
        return Change.of(oldRow(before, schema), null, origin);
    }

    // The same three, of images that have been read whole.

    Change insert(GenericRowData after, boolean snapshot, Origin origin) {
        return new Change(null, binary.copyOf(after), snapshot, origin, Clocks.NONE);
    }

    Change update(@Nullable GenericRowData before, GenericRowData after, Origin origin) {
        if (before != null && !format.matchedByKey()) {
            return Change.of(binary.copyOf(before), binary.copyOf(after), origin);
        }
        BinaryRowData key = keyOnly(after);
        return Change.of(
                before == null || keyOnly(before).equals(key) ? key : binary.copyOf(before),
                binary.copyOf(after),
                origin);
    }

    Change delete(GenericRowData before, Origin origin) {
        return Change.of(binary.copyOf(before), null, origin);
    }

    private BinaryRowData keyOnly(GenericRowData row) {
        GenericRowData key = new GenericRowData(row.getArity());
        format.table().key().forEach(column -> key.setField(column, row.getField(column)));
        return binary.copyOf(key);
    }

    /** A copy of an image in which another's fields replace those of the same name. */
    static JsonNode overlay(JsonNode image, JsonNode changed) throws MalformedException {
        if (!image.isObject() || !changed.isObject()) {
            throw new MalformedException("a row must be a JSON object");
        }
        Fields replacing = new Fields(changed);
        boolean sameSpelling =
                changed.properties().stream().allMatch(field -> image.has(field.getKey()));
        ObjectNode both = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> field : image.properties()) {
            if (sameSpelling || !replacing.has(Fields.fold(field.getKey()))) {
                both.set(field.getKey(), field.getValue());
            }
        }
        return both.setAll((ObjectNode) changed);
    }

    /** The fault of a message that removes all rows without naming them. */
    static MalformedException emptied(String verb) {
        return new MalformedException(
                "the table was "
                        + verb
                        + ", but the message names no rows, so they all stay. Put a new snapshot in"
                        + " place of these messages, and start with --resnapshot");
    }

    private BinaryRowData newRow(JsonNode image, JsonNode schema) throws MalformedException {
        if (Fields.isAbsent(image)) {
            throw new MalformedException("the message has no 'after' image");
        }
        return binary.copyOf(rows.read(image, schema, column -> true));
    }

    private BinaryRowData oldRow(JsonNode image, JsonNode schema) throws MalformedException {
        if (Fields.isAbsent(image)) {
            throw new MalformedException(
                    format.matchedByKey()
                            ? "the delete names no row: it has no 'before' image and no key"
                            : "the message has no 'before' image, which is needed unless the table"
                                    + " has a primary key and 'deduplicate' is on");
        }
        // A value that spoils an old image must not block its repair. The others are read, since
        // the version and the time tell whether the removal is outdated or has expired.
        return binary.copyOf(
                format.matchedByKey()
                        ? rows.readDemanding(image, schema, format.table().key()::contains)
                        : rows.read(image, schema, column -> true));
    }

    private BinaryRowData keyOnly(JsonNode image, JsonNode schema) throws MalformedException {
        return binary.copyOf(rows.read(image, schema, format.table().key()::contains));
    }
}
