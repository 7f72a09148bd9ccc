package io.tidemark.bench.speed.kafka;

import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageWriter;
import java.util.List;

/** A workload as the Debezium messages that the ingest job would write. */
final class Messages {
    static final TableShape TABLE = new TableShape("readings", Workload.ROW, List.of(0));

    private final Workload workload;
    private final BinaryRows rows = new BinaryRows(Workload.ROW);
    private final MessageWriter values = new MessageWriter(TABLE);
    private final RowWriter keys = new RowWriter(Workload.ROW, TABLE.key());

    @SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
    record Message(byte[] key, byte[] value, boolean deletes) {}

    Messages(Workload workload) {
        this.workload = workload;
    }

    Message get(int index) {
        Change change = workload.change(index, rows);
        return new Message(
                keys.toBytes(change.row()), values.toBytes(change), change.after() == null);
    }
}
