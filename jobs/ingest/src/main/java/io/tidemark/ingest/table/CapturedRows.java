package io.tidemark.ingest.table;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.json.MalformedException;
import io.tidemark.common.json.RowReader;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads images by the same rules as change messages in JSON, so that a value is the same whatever
 * method captured it, and whether or not it came through Kafka. Not thread-safe.
 */
public final class CapturedRows {
    private final TableShape shape;
    private final RowReader reader;
    private final BinaryRows binary;

    public CapturedRows(TableShape shape) {
        this.shape = shape;
        this.reader = new RowReader(shape.rowType());
        this.binary = new BinaryRows(shape.rowType());
    }

    /**
     * A change, or a reject. At least one image must be there.
     *
     * @param schema the images' Kafka Connect schema, or a missing node
     */
    public Event change(
            @Nullable JsonNode before,
            @Nullable JsonNode after,
            JsonNode schema,
            boolean snapshot,
            Origin origin) {
        try {
            return new Change(
                    before == null
                            ? null
                            : after == null ? wholeRowOrKey(before, schema) : key(before, schema),
                    after == null ? null : wholeRow(after, schema),
                    snapshot,
                    origin,
                    Clocks.NONE);
        } catch (MalformedException e) {
            return Reject.malformed(
                    shape.name(),
                    origin,
                    e.detail(),
                    String.valueOf(after != null ? after : before));
        }
    }

    private BinaryRowData wholeRow(JsonNode image, JsonNode schema) throws MalformedException {
        return binary.copyOf(reader.read(image, schema, column -> true));
    }

    /** If the key index has freed a deleted row, its time tells whether the delete has expired. */
    private BinaryRowData wholeRowOrKey(JsonNode image, JsonNode schema) throws MalformedException {
        try {
            return wholeRow(image, schema);
        } catch (MalformedException spoilt) {
            return key(image, schema);
        }
    }

    /** The key index knows the rest of an old row. */
    private BinaryRowData key(JsonNode image, JsonNode schema) throws MalformedException {
        return binary.copyOf(reader.read(image, schema, shape.key()::contains));
    }
}
