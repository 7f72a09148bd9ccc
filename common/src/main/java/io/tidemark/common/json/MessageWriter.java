package io.tidemark.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.TableShape;

/** Writes a change as a Debezium message: an update is one message with both images. */
public final class MessageWriter {
    private static final int FORMAT_VERSION = 1;

    private final String table;
    private final RowWriter rows;

    public MessageWriter(TableShape table) {
        this.table = table.name();
        this.rows = new RowWriter(table.rowType());
    }

    public byte[] toBytes(Change change) {
        return Json.toBytes(
                json -> {
                    json.writeStartObject();
                    json.writeFieldName("before");
                    rows.write(change.before(), json);
                    json.writeFieldName("after");
                    rows.write(change.after(), json);
                    json.writeStringField("op", op(change));
                    json.writeNumberField("ts_ms", change.origin().processMs());
                    json.writeObjectFieldStart("source");
                    json.writeStringField("connector", "tidemark");
                    json.writeNumberField("format", FORMAT_VERSION);
                    json.writeStringField("table", table);
                    json.writeNumberField("ts_ms", change.origin().commitMs());
                    json.writeEndObject();
                    json.writeEndObject();
                });
    }

    public String toText(Change change) {
        return new String(toBytes(change), UTF_8);
    }

    private static String op(Change change) {
        if (change.before() == null) {
            return change.snapshot() ? "r" : "c";
        }
        return change.after() == null ? "d" : "u";
    }
}
