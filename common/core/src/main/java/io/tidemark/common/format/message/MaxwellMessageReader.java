package io.tidemark.common.format.message;

import static io.tidemark.common.format.RowReader.NO_SCHEMA;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.MalformedException;
import java.util.List;

/**
 * Reads Maxwell's messages: one row in {@code data}, and for an update the previous values of the
 * changed columns in {@code old}.
 */
record MaxwellMessageReader(RowImages images) {
    private static final int SECOND_MS = 1_000;

    List<Event> read(EnvelopeFields message, Origin read) throws MalformedException {
        // Its 'server_id' changes at a failover, so it cannot name a shard.
        SourceShard shard =
                new SourceShard("", message.text("database"), "", message.text("table"));
        if (images.isOtherTable(shard)) {
            return List.of();
        }
        Origin origin =
                read.stamped(
                        commitMs(message),
                        read.processMs(),
                        shard,
                        SourceOrders.ofMaxwell(
                                message.text("position"), message.get("server_id"), read));
        return switch (message.word("type")) {
            case "insert" -> List.of(images.insert(row(message), NO_SCHEMA, false, origin));
            case "bootstrap-insert" ->
                    List.of(images.insert(row(message), NO_SCHEMA, true, origin));
            case "update" -> {
                JsonNode old = message.get("old");
                JsonNode row = row(message);
                JsonNode before = EnvelopeFields.isAbsent(old) ? old : RowImages.overlay(row, old);
                yield List.of(images.update(before, row, NO_SCHEMA, origin));
            }
            case "delete" -> List.of(images.delete(row(message), NO_SCHEMA, origin));
            case "truncate", "table-truncate" -> List.of(images.truncate(message, origin));
            case "table-drop" -> throw RowImages.dropped();
            case "bootstrap-start", "bootstrap-complete", "heartbeat" -> List.of();
            case "table-create", "table-alter" -> List.of();
            case "database-create", "database-alter", "database-drop" -> List.of();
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
