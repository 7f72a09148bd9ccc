package io.tidemark.cli.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.cli.topics.RawJson;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.message.MessageReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Debezium message, read without a schema. Any other JSON object counts as the insert of that
 * object, and other text as the insert of a row with one column, so that nothing is left out.
 */
record UntypedChange(
        @Nullable String table, @Nullable List<Cell> before, @Nullable List<Cell> after) {
    /** A nested value is its JSON. */
    record Cell(String column, @Nullable String value, boolean isText) {}

    private static final Set<String> OPERATIONS = Set.of("r", "c", "u", "d");

    static UntypedChange of(MessageBatch.Message message) {
        byte[] text = message.value();
        try (JsonParser json = Json.tokens(text)) {
            UntypedChange change =
                    json.nextToken() == JsonToken.START_OBJECT ? envelope(json, message) : null;
            if (change != null && json.nextToken() == null) {
                return change;
            }
        } catch (IOException e) {
            // Shown as text, below.
        }
        return new UntypedChange(null, null, rowOrText(text));
    }

    private static @Nullable UntypedChange envelope(JsonParser json, MessageBatch.Message message)
            throws IOException {
        List<Cell> before = null;
        List<Cell> after = null;
        String op = "";
        String table = null;
        UntypedChange payload = null;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                op = field.equals("op") ? json.getText() : op;
                json.skipChildren();
                continue;
            }
            switch (field) {
                case "before" -> before = row(json, message.value());
                case "after" -> after = row(json, message.value());
                case "source" -> table = tableIn(json);
                case "payload" -> payload = envelope(json, message);
                default -> json.skipChildren();
            }
        }
        if (op.equals("d") && before == null && table != null && message.key() != null) {
            // The row was too large to repeat, so only the key names it.
            before = rowOrText(message.key());
            before.removeIf(cell -> cell.column().equals(MessageReader.TABLE_IN_KEY));
        } else if (op.equals("u") && before == null) {
            before = List.of();
        }
        return OPERATIONS.contains(op) && (op.equals("d") ? before : after) != null
                ? new UntypedChange(table, before, after)
                : payload;
    }

    private static @Nullable String tableIn(JsonParser json) throws IOException {
        String table = null;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            table =
                    json.nextToken() == JsonToken.VALUE_STRING && field.equals("table")
                            ? json.getText()
                            : table;
            json.skipChildren();
        }
        return table;
    }

    private static List<Cell> rowOrText(byte[] text) {
        try (JsonParser json = Json.tokens(text)) {
            List<Cell> row =
                    json.nextToken() == JsonToken.START_OBJECT ? row(json, text) : List.of();
            if (!row.isEmpty() && json.nextToken() == null) {
                return row;
            }
        } catch (IOException e) {
            // Shown as text, below.
        }
        return new ArrayList<>(List.of(new Cell(Lines.TEXT_COLUMN, new String(text, UTF_8), true)));
    }

    private static List<Cell> row(JsonParser json, byte[] text) throws IOException {
        List<Cell> row = new ArrayList<>();
        for (String column = json.nextFieldName(); column != null; column = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            String value =
                    token == JsonToken.VALUE_NULL
                            ? null
                            : token.isStructStart()
                                    ? new String(RawJson.slice(json, text), UTF_8)
                                    : json.getText();
            row.add(new Cell(column, value, token == JsonToken.VALUE_STRING));
        }
        return row;
    }
}
