package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.ReusedJsonGenerator;
import io.tidemark.common.format.RowWriter;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Writes a change as a Debezium message: an update is one message with both images. Not
 * thread-safe.
 */
public final class MessageWriter {
    public static final int FORMAT_VERSION = 1;

    private static final SerializedString BEFORE = new SerializedString("before");
    private static final SerializedString AFTER = new SerializedString("after");
    private static final SerializedString OPERATION = new SerializedString("op");
    private static final SerializedString TIME = new SerializedString("ts_ms");
    private static final SerializedString SOURCE = new SerializedString("source");

    private final String table;
    private final RowWriter rows;
    private final ReusedJsonGenerator generator = new ReusedJsonGenerator();

    /** The last message's source, which the rows of a page or a transaction share. */
    private record Source(long commitMs, SourceShard shard, SerializedString json) {}

    private @Nullable Source last;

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
        SerializedString source = sourceOf(change.origin());
        return generator.toBytes(
                json -> {
                    json.writeStartObject();
                    json.writeFieldName(BEFORE);
                    rows.write(before, json);
                    json.writeFieldName(AFTER);
                    rows.write(change.after(), json);
                    json.writeFieldName(OPERATION);
                    json.writeString(change.operation());
                    json.writeFieldName(TIME);
                    json.writeNumber(change.origin().processMs());
                    json.writeFieldName(SOURCE);
                    json.writeRawValue(source);
                    json.writeEndObject();
                });
    }

    private SerializedString sourceOf(Origin origin) {
        if (last == null
                || last.commitMs != origin.commitMs()
                || !last.shard.equals(origin.shard())) {
            byte[] text =
                    generator.toBytes(
                            json -> {
                                json.writeStartObject();
                                json.writeStringField("connector", "tidemark");
                                json.writeNumberField("format", FORMAT_VERSION);
                                json.writeStringField("table", table);
                                json.writeNumberField("ts_ms", origin.commitMs());
                                writeShard(origin.shard(), json);
                                json.writeEndObject();
                            });
            last =
                    new Source(
                            origin.commitMs(),
                            origin.shard(),
                            new SerializedString(new String(text, UTF_8)));
        }
        return last.json;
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
