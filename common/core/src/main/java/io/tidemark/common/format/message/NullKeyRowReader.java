package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.format.MalformedException;
import java.util.BitSet;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads Tidemark's own rows whose key holds a NULL, as a result of {@code PARTITION BY} may. Only
 * an explicit null counts: a missing key field means a wrong column name, and is rejected.
 */
record NullKeyRowReader(RowImages images) {
    /** Null unless it is a complete message about such a row. */
    @Nullable Change read(
            String op,
            boolean snapshot,
            JsonNode before,
            JsonNode after,
            JsonNode schema,
            Origin origin)
            throws MalformedException {
        if (nullsIn(before).isEmpty() && nullsIn(after).isEmpty()) {
            return null;
        }
        GenericRowData old = EnvelopeFields.isAbsent(before) ? null : row(before, schema);
        GenericRowData row = EnvelopeFields.isAbsent(after) ? null : row(after, schema);
        if (row == null) {
            return old != null && op.equals("d") ? images.delete(old, origin) : null;
        }
        return switch (op) {
            case "r", "c" -> images.insert(row, snapshot, origin);
            case "u" ->
                    old != null || images.matchedByKey() ? images.update(old, row, origin) : null;
            default -> null;
        };
    }

    /** Null unless the Kafka key is that of such a row. */
    @Nullable Change readTombstone(JsonNode key, JsonNode schema, Origin origin)
            throws MalformedException {
        BitSet nulls = nullsIn(key);
        return nulls.isEmpty()
                ? null
                : images.delete(
                        images.rows()
                                .read(key, schema, column -> isKey(column) && !nulls.get(column)),
                        origin);
    }

    private GenericRowData row(JsonNode image, JsonNode schema) throws MalformedException {
        BitSet nulls = nullsIn(image);
        return images.rows().read(image, schema, column -> !nulls.get(column));
    }

    private BitSet nullsIn(JsonNode image) throws MalformedException {
        BitSet nulls = new BitSet();
        for (int column = 0; column < images.columns().size(); column++) {
            String name = isKey(column) ? images.nameIn(image, nameOf(column)) : null;
            nulls.set(column, name != null && image.get(name).isNull());
        }
        return nulls;
    }

    private boolean isKey(int column) {
        return images.isKey(nameOf(column));
    }

    private String nameOf(int column) {
        return images.columns().get(column).getName();
    }
}
