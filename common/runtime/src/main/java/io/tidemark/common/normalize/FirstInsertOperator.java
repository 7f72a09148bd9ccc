package io.tidemark.common.normalize;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.metrics.StreamMetrics;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * {@code IGNORE UPDATE 1}: passes the first insert of each key, and no later change of that key.
 */
public final class FirstInsertOperator extends ExpiringOperator {
    /** Holds the event time at which the key may be freed. */
    private static final StoredFormat FORMAT = new StoredFormat("first insert", 1);

    private final String stream;
    private final boolean keyed;
    private final RepairRequest repair;

    private transient StreamMetrics meter;

    private FirstInsertOperator(
            StateSignature signature,
            String stream,
            List<StreamRetention> reader,
            boolean keyed,
            RepairRequest repair) {
        super(signature, reader);
        this.repair = repair;
        this.stream = stream;
        this.keyed = keyed;
    }

    /** {@code reader} is empty if the stream keeps its state for ever. */
    public static DataStream<Event> filter(
            DataStream<Event> changes,
            TableShape table,
            String stream,
            List<StreamRetention> reader,
            StateSignature signature,
            RepairRequest repair,
            String uid) {
        return new FirstInsertOperator(signature, stream, reader, table.hasKey(), repair)
                .after(
                        KeyRouter.shuffle(changes, table, uid),
                        uid + "/first-insert",
                        EventSerializer.TYPE);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        meter = new StreamMetrics(this, context, stream);
        if (repair.claim(context)) {
            forgetAll();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        meter.save();
    }

    @Override
    protected void pass(Bytes key, Change change) throws Exception {
        if (change.before() == null && (!keyed || claim(key, change))) {
            emit(change);
        } else {
            meter.figures().countIn(StreamCounter.SKIPPED);
        }
    }

    /** Notes a key, and says whether it is new. */
    private boolean claim(Bytes key, Change insert) throws Exception {
        if (values.get(key) != null) {
            return false;
        }
        long dueMs = expiry.dueMs(insert.row());
        values.put(key, FORMAT.writer().writeLong(dueMs).toArray());
        expiry.watch(key, dueMs);
        return true;
    }

    @Override
    protected long dueMs(byte[] value) {
        return FORMAT.reader(value).readLong();
    }
}
