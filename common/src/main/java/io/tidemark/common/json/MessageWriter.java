package io.tidemark.common.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Shard;
import io.tidemark.common.change.TableShape;
import java.io.IOException;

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
                    json.writeStringField("op", change.operation());
                    json.writeNumberField("ts_ms", change.origin().processMs());
                    json.writeObjectFieldStart("source");
                    json.writeStringField("connector", "tidemark");
                    json.writeNumberField("format", FORMAT_VERSION);
                    json.writeStringField("table", table);
                    json.writeNumberField("ts_ms", change.origin().commitMs());
                    writeShard(change.origin().shard(), json);
                    json.writeEndObject();
                    json.writeEndObject();
                });
    }

    public String toText(Change change) {
        return new String(toBytes(change), UTF_8);
    }

    private static void writeShard(Shard shard, JsonGenerator json) throws IOException {
        if (!shard.equals(Shard.UNKNOWN)) {
            json.writeObjectFieldStart("shard");
            json.writeStringField("server", shard.server());
            json.writeStringField("db", shard.database());
            json.writeStringField("schema", shard.schema());
            json.writeStringField("table", shard.table());
            json.writeEndObject();
        }
    }
}
