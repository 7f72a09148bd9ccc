package io.tidemark.ingest.postgres;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.json.MalformedException;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's records into changes of the declared table. */
final class RecordDeserializer implements DebeziumDeserializationSchema<Event> {
    private static final long serialVersionUID = 1L;

    private final WalCapture capture;
    private final LogPosition position;
    private transient @Nullable StructReader rows;

    RecordDeserializer(WalCapture capture, LogPosition position) {
        this.capture = capture;
        this.position = position;
    }

    @Override
    public void deserialize(SourceRecord record, Collector<Event> out) {
        if (rows == null) {
            rows = new StructReader(capture);
        }
        Struct message = (Struct) record.value();
        String op = message.getString("op");
        boolean snapshot = op.equals("r");
        if (op.equals("t")) {
            throw capture.database()
                    .refusal(
                            "table "
                                    + capture.table()
                                    + " was truncated, and the log does not say which rows went."
                                    + " Start without the saved state, into a new topic and target."
                                    + " Use DELETE on a captured table.");
        }
        if (!snapshot && !position.isNew(record.sourceOffset())) {
            return;
        }
        Struct source = message.getStruct("source");
        Origin origin =
                new Origin(
                        0,
                        snapshot ? "" : "lsn",
                        Objects.requireNonNullElse(source.getInt64("lsn"), 0L),
                        snapshot ? 0 : source.getInt64("ts_ms"),
                        System.currentTimeMillis());
        Struct before = message.getStruct("before");
        Struct after = message.getStruct("after");
        try {
            if (before != null || after != null) {
                out.collect(
                        new Change(
                                before == null
                                        ? null
                                        : after == null
                                                ? rows.wholeRowOrKey(before)
                                                : rows.key(before),
                                after == null ? null : rows.wholeRow(after),
                                snapshot,
                                origin,
                                Clocks.NONE));
            }
        } catch (MalformedException e) {
            out.collect(
                    Reject.malformed(
                            capture.shape().name(),
                            origin,
                            e.detail(),
                            StructReader.toJson(after != null ? after : before).toString()));
        }
    }

    @Override
    public TypeInformation<Event> getProducedType() {
        return EventWire.TYPE;
    }
}
