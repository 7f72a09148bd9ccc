package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.RowWriter;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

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
        return toBytes(change, change.before());
    }

    /** The same message with a null {@code before}, for readers that match changes by key. */
    public byte[] withoutOldImage(Change change) {
        return toBytes(change, null);
    }

    private byte[] toBytes(Change change, @Nullable RowData before) {
        return Json.toBytes(
                json -> {
                    json.writeStartObject();
                    json.writeFieldName("before");
                    rows.write(before, json);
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

    private static void writeShard(SourceShard shard, JsonGenerator json) throws IOException {
        if (!shard.equals(SourceShard.UNKNOWN)) {
            json.writeObjectFieldStart("shard");
            json.writeStringField("server", shard.server());
            json.writeStringField("db", shard.database());
            json.writeStringField("schema", shard.schema());
            json.writeStringField("table", shard.table());
            json.writeEndObject();
        }
    }
}
