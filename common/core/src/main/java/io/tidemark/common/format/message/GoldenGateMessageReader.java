package io.tidemark.common.format.message;

import static io.tidemark.common.format.RowReader.NO_SCHEMA;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.MalformedException;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * Oracle GoldenGate's JSON messages. They spell out each NULL, and leave out a column that the redo
 * log did not have. So a missing column must not be read as NULL.
 */
record GoldenGateMessageReader(RowImages images) {

    List<Event> read(EnvelopeFields message, Origin read) throws MalformedException {
        SourceShard shard = shardOf(message.text("table"));
        if (images.isOtherTable(shard)) {
            return List.of();
        }
        Origin origin =
                read.stamped(
                        message.timeMs("op_ts", 1, 0),
                        read.processMs(),
                        shard,
                        SourceOrders.ofGoldenGate(message.text("pos"), read));
        JsonNode before = message.get("before");
        JsonNode after = message.get("after");
        return List.of(
                switch (message.word("op_type")) {
                    case "i" -> images.insert(after, NO_SCHEMA, false, origin);
                    case "u" -> update(before, after, origin);
                    case "d" ->
                            images.delete(
                                    images.matchedByKey() ? before : whole(before),
                                    NO_SCHEMA,
                                    origin);
                    case "t" -> images.truncate(message, origin);
                    default -> throw new MalformedException("'op_type' is not I, U or D");
                });
    }

    /** A column that only {@code before} has is unchanged, so the new row takes it from there. */
    private Change update(JsonNode before, JsonNode after, Origin origin)
            throws MalformedException {
        boolean overlays = before.isObject() && hasAnyColumn(after);
        JsonNode row = whole(overlays ? RowImages.overlay(before, after) : after);
        if (!images.matchedByKey()) {
            return images.update(whole(before), row, NO_SCHEMA, origin);
        }
        JsonNode old = before.isObject() && before.isEmpty() ? MissingNode.getInstance() : before;
        return images.update(old, row, NO_SCHEMA, origin);
    }

    private boolean hasAnyColumn(JsonNode image) throws MalformedException {
        for (RowType.RowField column : images.columns()) {
            if (images.nameIn(image, column.getName()) != null) {
                return true;
            }
        }
        return false;
    }

    private JsonNode whole(JsonNode image) throws MalformedException {
        for (RowType.RowField column : images.columns()) {
            if (image.isObject()
                    && images.uses(column.getName())
                    && images.nameIn(image, column.getName()) == null) {
                throw new MalformedException(
                        "the image is partial: it lacks column '%s'. Have Oracle log all columns, and GoldenGate send uncompressed updates and deletes"
                                .formatted(column.getName()));
            }
        }
        return image;
    }

    /** The name is {@code SCHEMA.TABLE}, with the pluggable database in front if there is one. */
    private static SourceShard shardOf(String name) {
        String[] parts = name.split("\\.", 3);
        int last = parts.length - 1;
        return new SourceShard(
                "", last == 2 ? parts[0] : "", last > 0 ? parts[last - 1] : "", parts[last]);
    }
}
