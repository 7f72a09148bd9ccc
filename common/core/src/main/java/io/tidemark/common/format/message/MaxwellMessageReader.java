package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.MalformedException;
import java.util.List;

/**
 * Reads Maxwell's messages: one row in {@code data}, and for an update the previous values of the
 * changed columns in {@code old}.
 */
final class MaxwellMessageReader {
    private static final JsonNode NO_SCHEMA = MissingNode.getInstance();
    private static final int SECOND_MS = 1_000;

    private final RowImages images;

    MaxwellMessageReader(RowImages images) {
        this.images = images;
    }

    List<Event> read(EnvelopeFields message, Origin read) throws MalformedException {
        // Its 'server_id' changes at a failover, so it cannot name a shard.
        SourceShard shard =
                new SourceShard("", message.text("database"), "", message.text("table"));
        if (images.isOtherTable(shard)) {
            return List.of();
        }
        Origin origin = read.stamped(commitMs(message), read.processMs(), shard);
        return switch (message.word("type")) {
            case "insert" -> List.of(images.insert(row(message), NO_SCHEMA, false, origin));
            case "bootstrap-insert" ->
                    List.of(images.insert(row(message), NO_SCHEMA, true, origin));
            case "update" -> {
                JsonNode old = message.get("old");
                JsonNode row = row(message);
                yield List.of(
                        images.update(
                                EnvelopeFields.isAbsent(old) ? old : RowImages.overlay(row, old),
                                row,
                                NO_SCHEMA,
                                origin));
            }
            case "delete" -> List.of(images.delete(row(message), NO_SCHEMA, origin));
            case "table-drop" -> throw RowImages.emptied("dropped");
            case "bootstrap-start",
                    "bootstrap-complete",
                    "heartbeat",
                    "table-create",
                    "table-alter",
                    "database-create",
                    "database-alter",
                    "database-drop" ->
                    List.of();
            default ->
                    throw new MalformedException(
                            "'type' is not insert, update, delete, or that of a bootstrap or of"
                                    + " DDL");
        };
    }

    /** Seconds; a number that would then be past the year 9999 can only be milliseconds. */
    private static long commitMs(EnvelopeFields message) throws MalformedException {
        return message.timeMs("ts", SECOND_MS, message.timeMs("ts", 1, 0));
    }

    private static JsonNode row(EnvelopeFields message) throws MalformedException {
        if (!message.get("data").isObject()) {
            throw new MalformedException("'data' is not a row");
        }
        return message.get("data");
    }
}
