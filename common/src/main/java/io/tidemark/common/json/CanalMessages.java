package io.tidemark.common.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.Shard;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Canal's flat messages. One holds all rows of a statement in {@code data}, with every value as
 * text, and in {@code old} the earlier values of only the columns that changed.
 */
final class CanalMessages {
    private static final JsonNode NO_SCHEMA = MissingNode.getInstance();

    private final Images images;
    private final String table;

    CanalMessages(Images images, String table) {
        this.images = images;
        this.table = table;
    }

    List<Event> read(Fields message, Origin read) throws MalformedException {
        Shard shard = new Shard("", message.text("database"), "", message.text("table"));
        if (images.isOtherTable(shard)) {
            return List.of();
        }
        String type = message.word("type");
        return switch (type) {
            case "insert", "update", "delete", "init" ->
                    rows(
                            message,
                            type,
                            read.stamped(
                                    message.timeMs("es", 1, 0),
                                    message.timeMs("ts", 1, read.processMs()),
                                    shard));
            case "truncate" -> throw Images.emptied("truncated");
            case "erase" -> throw Images.emptied("dropped");
            default -> {
                if (Fields.isAbsent(message.get("data"))
                        && (type.equals("query") || message.word("isddl").equals("true"))) {
                    yield List.of();
                }
                throw new MalformedException(
                        "'type' is not INSERT, UPDATE or DELETE, and the message is no DDL");
            }
        };
    }

    /** A row that cannot be read is rejected alone. */
    private List<Event> rows(Fields message, String type, Origin origin) throws MalformedException {
        JsonNode data = message.get("data");
        JsonNode old = message.get("old");
        if (!data.isArray() || data.isEmpty()) {
            throw new MalformedException("'data' is not a list of rows");
        }
        if (type.equals("update")
                && !Fields.isAbsent(old)
                && !(old.isArray() && old.size() == data.size())) {
            throw new MalformedException("'old' does not have one entry for each row of 'data'");
        }
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < data.size(); i++) {
            try {
                events.add(change(type, data.get(i), old.path(i), origin));
            } catch (MalformedException e) {
                events.add(
                        Reject.malformed(
                                table,
                                origin,
                                "row " + (i + 1) + ": " + e.detail(),
                                withOneRow(message, i)));
            }
        }
        return events;
    }

    private Change change(String type, JsonNode row, JsonNode old, Origin origin)
            throws MalformedException {
        return switch (type) {
            case "update" ->
                    images.update(
                            Fields.isAbsent(old) ? old : withBytes(Images.overlay(row, old)),
                            withBytes(row),
                            NO_SCHEMA,
                            origin);
            case "delete" -> images.delete(withBytes(row), NO_SCHEMA, origin);
            default -> images.insert(withBytes(row), NO_SCHEMA, type.equals("init"), origin);
        };
    }

    /** Canal writes one character for each byte, where the other tools write base64. */
    private JsonNode withBytes(JsonNode row) throws MalformedException {
        ObjectNode decoded = JsonNodeFactory.instance.objectNode();
        for (RowType.RowField column : images.columns()) {
            String name =
                    column.getType().is(LogicalTypeFamily.BINARY_STRING)
                            ? images.nameIn(row, column.getName())
                            : null;
            if (name != null && row.get(name).isTextual()) {
                String text = row.get(name).textValue();
                if (!ISO_8859_1.newEncoder().canEncode(text)) {
                    throw new MalformedException(
                            "column '" + column.getName() + "' holds text and not bytes");
                }
                decoded.put(name, text.getBytes(ISO_8859_1));
            }
        }
        return decoded.isEmpty() ? row : Images.overlay(row, decoded);
    }

    /** A message that can be mended and sent again without repeating the other rows. */
    private static String withOneRow(Fields message, int row) throws MalformedException {
        ObjectNode one = JsonNodeFactory.instance.objectNode();
        for (String field : List.of("database", "table", "type", "es", "ts", "data", "old")) {
            JsonNode value = message.get(field);
            if (value.isArray() && value.has(row)) {
                one.putArray(field).add(value.get(row));
            } else if (value.isValueNode() && value.asText().length() <= 1_000) {
                one.set(field, value);
            }
        }
        return one.toString();
    }
}
