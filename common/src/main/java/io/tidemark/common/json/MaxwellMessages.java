package io.tidemark.common.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Shard;
import java.util.List;

/** Maxwell's messages: one row in {@code data}, and in {@code old} the columns that changed. */
final class MaxwellMessages {
    private static final JsonNode NO_SCHEMA = MissingNode.getInstance();
    private static final int SECOND_MS = 1_000;

    private final Images images;

    MaxwellMessages(Images images) {
        this.images = images;
    }

    List<Event> read(Fields message, Origin read) throws MalformedException {
        // Its 'server_id' changes at a failover, so it cannot name a shard.
        Shard shard = new Shard("", message.text("database"), "", message.text("table"));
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
                                Fields.isAbsent(old) ? old : Images.overlay(row, old),
                                row,
                                NO_SCHEMA,
                                origin));
            }
            case "delete" -> List.of(images.delete(row(message), NO_SCHEMA, origin));
            case "table-drop" -> throw Images.emptied("dropped");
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
    private static long commitMs(Fields message) throws MalformedException {
        return message.timeMs("ts", SECOND_MS, message.timeMs("ts", 1, 0));
    }

    private static JsonNode row(Fields message) throws MalformedException {
        if (!message.get("data").isObject()) {
            throw new MalformedException("'data' is not a row");
        }
        return message.get("data");
    }
}
