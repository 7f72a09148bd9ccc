package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's records into changes of the declared table. */
public final class RecordDeserializer implements DebeziumDeserializationSchema<Event> {
    private static final long serialVersionUID = 1L;

    private final CaptureSpec capture;
    private final SentChanges sent;
    private transient @Nullable StructReader images;
    private transient @Nullable TableRef lastTable;
    private transient @Nullable SourceShard lastShard;

    public RecordDeserializer(CaptureSpec capture, SentChanges sent) {
        this.capture = capture;
        this.sent = sent;
    }

    @Override
    public void deserialize(SourceRecord record, Collector<Event> out) {
        if (record.valueSchema().field("op") == null) {
            // A change of the schema, which is passed to us so that it moves the stored position.
            return;
        }
        if (images == null) {
            images = new StructReader(capture);
        }
        Struct message = (Struct) record.value();
        Struct source = message.getStruct("source");
        boolean mysql = capture.database().product() == DatabaseProduct.MYSQL;
        TableRef table =
                new TableRef(source.getString(mysql ? "db" : "schema"), source.getString("table"));
        String op = message.getString("op");
        if (op.equals("t")) {
            throw truncated(capture, table);
        }
        boolean snapshot = op.equals("r");
        if (!snapshot && !sent.isNew(record.sourceOffset())) {
            return;
        }
        Origin origin =
                new Origin(
                        0,
                        snapshot ? "" : mysql ? source.getString("file") : "lsn",
                        requireNonNullElse(source.getInt64(mysql ? "pos" : "lsn"), 0L),
                        snapshot ? 0 : source.getInt64("ts_ms"),
                        System.currentTimeMillis(),
                        shardOf(table));
        images.read(
                table,
                message.getStruct("before"),
                message.getStruct("after"),
                snapshot,
                origin,
                out::collect);
    }

    private SourceShard shardOf(TableRef table) {
        if (lastShard == null || !table.equals(lastTable)) {
            lastTable = table;
            lastShard = capture.shardOf(table);
        }
        return lastShard;
    }

    public static NonRecoverableException truncated(CaptureSpec capture, TableRef table) {
        return capture.lostChanges(
                "table "
                        + table
                        + " was truncated, and the log does not say which rows went. Use DELETE on"
                        + " a captured table, or a method other than 'log'");
    }

    @Override
    public TypeInformation<Event> getProducedType() {
        return EventSerializer.TYPE;
    }
}
