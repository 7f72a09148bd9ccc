package io.tidemark.common.index;

import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.runtime.Definition;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * {@code IGNORE UPDATE 1}: passes the first insert of each key, and no later change of that key.
 */
public final class FirstInsertStep extends ExpiringStep {
    /** The clock at which the key may be forgotten. */
    private static final StoredFormat FORMAT = new StoredFormat("first insert", 1);

    private final boolean keyed;

    private FirstInsertStep(Definition definition, List<Retention> reader, boolean keyed) {
        super(definition, reader);
        this.keyed = keyed;
    }

    /** {@code reader} is empty if the stream keeps its state for ever. */
    public static DataStream<Event> filter(
            DataStream<Event> changes,
            TableShape table,
            List<Retention> reader,
            Definition definition,
            String uid) {
        return new FirstInsertStep(definition, reader, table.hasKey())
                .after(
                        KeyRouter.shuffle(changes, table, uid),
                        uid + "/first-insert",
                        EventWire.TYPE);
    }

    @Override
    protected void pass(Bytes key, Change change) throws Exception {
        if (change.before() != null) {
            return;
        }
        if (keyed) {
            setCurrentKey(key);
            if (values.value() != null) {
                return;
            }
            long dueMs = expiry.dueMs(change.row());
            values.update(FORMAT.writer().writeLong(dueMs).toArray());
            expiry.watch(key, dueMs);
        }
        emit(change);
    }

    @Override
    protected long dueMs(byte[] value) {
        return FORMAT.reader(value).readLong();
    }
}
