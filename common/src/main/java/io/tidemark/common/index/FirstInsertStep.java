package io.tidemark.common.index;

import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.metrics.Count;
import io.tidemark.common.metrics.StreamMeter;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.Definition;
import io.tidemark.common.runtime.Initializer;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * {@code IGNORE UPDATE 1}: passes the first insert of each key, and no later change of that key.
 */
public final class FirstInsertStep extends ExpiringStep {
    /** The clock at which the key may be forgotten. */
    private static final StoredFormat FORMAT = new StoredFormat("first insert", 1);

    private final String stream;
    private final boolean keyed;
    private final Repair repair;

    private transient StreamMeter meter;

    private FirstInsertStep(
            Definition definition,
            String stream,
            List<Retention> reader,
            boolean keyed,
            Repair repair) {
        super(definition, reader);
        this.repair = repair;
        this.stream = stream;
        this.keyed = keyed;
    }

    /** {@code reader} is empty if the stream keeps its state for ever. */
    public static DataStream<Event> filter(
            DataStream<Event> changes,
            TableShape table,
            String stream,
            List<Retention> reader,
            Definition definition,
            Repair repair,
            String uid) {
        return new FirstInsertStep(definition, stream, reader, table.hasKey(), repair)
                .after(
                        KeyRouter.shuffle(changes, table, uid),
                        uid + "/first-insert",
                        EventWire.TYPE);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        meter = new StreamMeter(this, context, stream);
        if (repair.claim(context)) {
            forgetAll();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        meter.save();
    }

    @Override
    protected void pass(Bytes key, Change change) throws Exception {
        if (change.before() == null && (!keyed || claim(key, change))) {
            emit(change);
        } else {
            meter.figures().countIn(Count.SKIPPED);
        }
    }

    /** Notes a key, and says whether it is new. */
    private boolean claim(Bytes key, Change insert) throws Exception {
        setCurrentKey(key);
        if (values.value() != null) {
            return false;
        }
        long dueMs = expiry.dueMs(insert.row());
        values.update(FORMAT.writer().writeLong(dueMs).toArray());
        expiry.watch(key, dueMs);
        return true;
    }

    @Override
    protected long dueMs(byte[] value) {
        return FORMAT.reader(value).readLong();
    }
}
