package io.tidemark.common.format.message;

import static io.tidemark.common.format.RowReader.NO_SCHEMA;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.format.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Reads Canal's flat messages. One message holds all rows of a statement in {@code data}, with
 * every value as text. {@link CanalValues} decodes bytes, enums and timestamps.
 *
 * <p>For an update, {@code old[i]} holds the previous values of only those columns of {@code
 * data[i]} that changed. The old row is the new row with these values put back:
 *
 * <pre>{@code
 * {"database": "shop", "table": "t", "type": "UPDATE",
 *  "data": [{"id": "1", "v": "b"}, {"id": "3", "v": "x"}],
 *  "old":  [{"v": "a"},            {"id": "2"}]}
 * }</pre>
 *
 * <p>gives two changes, (1, a) to (1, b) and (2, x) to (3, x). In a table that is matched by key,
 * the first one's old row keeps only its key, (1, NULL), and the key index supplies the rest. Only
 * such a table accepts an update without {@code old}.
 */
final class CanalMessageReader {
    /** Types of messages that hold no row. TiCDC writes this format too. */
    private static final Set<String> NOTICES =
            Set.of(
                    "query",
                    "gtid",
                    "xacommit",
                    "mheartbeat",
                    "heartbeat",
                    "transactionbegin",
                    "transactionend",
                    "tidb_watermark");

    private final RowImages images;
    private final CanalValues values;
    private final String table;

    CanalMessageReader(RowImages images, MessageReader.Format format) {
        this.images = images;
        this.values = new CanalValues(images, format.notation());
        this.table = format.table().name();
    }

    List<Event> read(EnvelopeFields message, Origin read) throws MalformedException {
        SourceShard shard =
                new SourceShard("", message.text("database"), "", message.text("table"));
        if (images.isOtherTable(shard)) {
            return List.of();
        }
        String type = message.word("type");
        return switch (type) {
            case "insert", "update", "delete", "init" ->
                    rows(message, type, originOf(message, shard, read));
            case "truncate" -> {
                String sql = message.text("sql");
                if (!sql.isBlank() && !TruncateStatement.is(sql)) {
                    throw RowImages.notFollowed("a part of the table was truncated");
                }
                yield List.of(images.truncate(message, originOf(message, shard, read)));
            }
            case "erase" -> throw RowImages.dropped();
            default -> {
                if (EnvelopeFields.isAbsent(message.get("data"))
                        && (NOTICES.contains(type) || message.word("isddl").equals("true"))) {
                    yield List.of();
                }
                throw new MalformedException(
                        "'type' is not INSERT, UPDATE or DELETE, and the message is no DDL");
            }
        };
    }

    private static Origin originOf(EnvelopeFields message, SourceShard shard, Origin read)
            throws MalformedException {
        return read.stamped(
                message.timeMs("es", 1, 0),
                message.timeMs("ts", 1, read.processMs()),
                shard,
                SourceOrders.bySending(message.timeMs("ts", 1, 0), read));
    }

    /** A row that cannot be read is rejected alone. */
    private List<Event> rows(EnvelopeFields message, String type, Origin origin)
            throws MalformedException {
        JsonNode data = message.get("data");
        JsonNode old = message.get("old");
        if (!data.isArray() || data.isEmpty()) {
            throw new MalformedException("'data' is not a list of rows");
        }
        if (type.equals("update")
                && !EnvelopeFields.isAbsent(old)
                && !(old.isArray() && old.size() == data.size())) {
            throw new MalformedException("'old' does not have one entry for each row of 'data'");
        }
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < data.size(); i++) {
            try {
                events.add(
                        change(type, data.get(i), old.path(i), message.get("mysqltype"), origin));
            } catch (MalformedException e) {
                if (e.stopsSource()) {
                    throw e;
                }
                String detail = "row " + (i + 1) + ": " + e.detail();
                events.add(Reject.malformed(table, origin, detail, withOneRow(message, i)));
                e.removal().ifPresent(events::add);
            }
        }
        return events;
    }

    private Change change(
            String type, JsonNode row, JsonNode old, JsonNode mysqlTypes, Origin origin)
            throws MalformedException {
        boolean snapshot = type.equals("init");
        JsonNode image = values.decode(row, mysqlTypes, snapshot);
        return switch (type) {
            case "update" -> images.update(oldRow(row, old, mysqlTypes), image, NO_SCHEMA, origin);
            case "delete" -> images.delete(image, NO_SCHEMA, origin);
            default -> images.insert(image, NO_SCHEMA, snapshot, origin);
        };
    }

    private JsonNode oldRow(JsonNode newRow, JsonNode changedColumns, JsonNode mysqlTypes)
            throws MalformedException {
        return EnvelopeFields.isAbsent(changedColumns)
                ? changedColumns
                : values.decode(RowImages.overlay(newRow, changedColumns), mysqlTypes, false);
    }

    /** The record of a reject: the message with only its bad row, ready to be fixed and resent. */
    private static String withOneRow(EnvelopeFields message, int row) throws MalformedException {
        ObjectNode one = JsonNodeFactory.instance.objectNode();
        for (String field : List.of("database", "table", "type", "es", "ts", "data", "old")) {
            JsonNode value = message.get(field);
            if (value.isArray() && value.has(row)) {
                one.putArray(field).add(value.get(row));
            } else if (value.isValueNode() && value.asText().length() <= 1_000) {
                one.set(field, value);
            }
        }
        if (message.get("mysqltype").isObject()) {
            one.set("mysqlType", message.get("mysqltype"));
        }
        return one.toString();
    }
}
