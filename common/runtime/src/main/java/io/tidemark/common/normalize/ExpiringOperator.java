package io.tidemark.common.normalize;

import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.eventtime.WatermarkMergeOperator;
import io.tidemark.common.flink.StoredKeys;
import io.tidemark.common.pages.BufferedValueState;
import io.tidemark.common.pages.PagedValueState;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.StateSignature;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;

/** The base of the operators that keep a value for each key of a table, until its row expires. */
abstract class ExpiringOperator extends WatermarkMergeOperator implements StateSignature.Holder {
    private final StateSignature signature;
    private final List<StreamRetention> readers;

    private transient BufferedValueState loose;
    protected transient PagedValueState values;
    protected transient KeyExpiry expiry;
    protected transient Map<String, String> restoredClauses;

    /** With no readers, values are kept for ever. */
    ExpiringOperator(StateSignature signature, List<StreamRetention> readers) {
        this.signature = signature;
        this.readers = List.copyOf(readers);
    }

    /** The event time at which a stored value may be freed. */
    protected abstract long dueMs(byte[] value) throws Exception;

    protected void onFreed() {}

    /** The caller closes it. */
    final StoredKeys cursor() {
        return values.keysAfter(loose.keys());
    }

    protected final void forgetAll() throws Exception {
        loose.clear();
        values.clearPages();
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        restoredClauses = signature.guard(context);
        loose = new BufferedValueState(this, context, "rows");
        values = new PagedValueState(this, context, "rows", loose);
    }

    @Initializer
    @Override
    public void open() throws Exception {
        super.open();
        expiry = new KeyExpiry(readers, this, this::freeIfDue);
    }

    private void freeIfDue(Bytes key) throws Exception {
        byte[] value = values.get(key);
        if (value == null) {
            return;
        }
        long dueMs = dueMs(value);
        if (expiry.isDue(dueMs)) {
            values.put(key, null);
            onFreed();
        } else {
            expiry.watch(key, dueMs);
        }
    }

    @Override
    protected void announce(WatermarkEvent watermark) throws Exception {
        super.announce(watermark);
        expiry.advance(watermark.clocks());
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        values.flush();
    }

    @Override
    public void close() throws Exception {
        if (expiry != null) {
            expiry.close();
        }
        super.close();
    }

    @Override
    public StateSignature signature() {
        return signature;
    }
}
