package io.tidemark.common.normalize;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.eventtime.WatermarkMergeOperator;
import io.tidemark.common.pages.BufferedValueState;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.util.IOUtils;

/**
 * Follows {@link Truncates} in a table that has no key index, as a plain copy into {@code merge}
 * has not. It keeps only each key's {@link RowStamp}, and nothing for Tidemark's own messages.
 */
public final class TruncateOperator extends WatermarkMergeOperator implements Truncates.Rows {
    private static final long serialVersionUID = 1L;
    private static final String UID = "/truncate";
    private static final StoredFormat FORMAT = new StoredFormat("stamped keys", 1);

    private final TableShape table;
    private final RepairRequest reread;

    private transient BufferedValueState stamps;
    private transient Truncates truncates;
    private transient Pacer pacer;
    private transient UnionState state;
    private transient RowCodec keys;
    private transient BinaryRows rows;
    private transient boolean hasStamps;

    /** Whether the sink may have rows of this job's that have no stamp here. */
    private transient boolean missesRows;

    private transient boolean inputEnded;

    TruncateOperator(TableShape table, RepairRequest reread) {
        this.table = table;
        this.reread = reread;
    }

    public static SingleOutputStreamOperator<Event> behind(
            DataStream<Event> changes, TableShape table, RepairRequest reread, String uid) {
        return new TruncateOperator(table, reread)
                .after(KeyRouter.shuffle(changes, table, uid), uid + UID, EventSerializer.TYPE);
    }

    public static boolean isUid(String uid) {
        return uid.endsWith(UID);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stamps = new BufferedValueState(this, context, "stamps");
        truncates = new Truncates(this, context, table.name(), this, stamps.keys());
        pacer = new Pacer(this, truncates::step);
        keys = RowCodec.ofKey(table);
        rows = new BinaryRows(table.rowType());
        state = new UnionState(context, FORMAT);
        List<ByteReader> restored = state.restored();
        missesRows = context.isRestored() && restored.isEmpty();
        boolean otherKeys = false;
        for (ByteReader stored : restored) {
            otherKeys = !stored.readText().equals(keyEncoding());
            hasStamps |= stored.readLong() == 1;
            missesRows |= stored.readLong() == 1 || otherKeys;
        }
        boolean startsOver = reread.claim(context);
        if (startsOver) {
            truncates.forget();
            missesRows = false;
        }
        if (startsOver || otherKeys) {
            stamps.clear();
            hasStamps = false;
        }
    }

    /** What the bytes of a key mean. An integer or a string may be widened under them. */
    private String keyEncoding() {
        return table.key().stream()
                .map(table.rowType()::getTypeAt)
                .map(
                        type ->
                                type.is(LogicalTypeRoot.DECIMAL)
                                        ? "DECIMAL " + LogicalTypeChecks.getScale(type)
                                        : type.is(LogicalTypeFamily.INTEGER_NUMERIC)
                                                ? "INTEGER"
                                                : type.getTypeRoot().name())
                .collect(Collectors.joining(", "));
    }

    @Override
    protected void pass(Bytes key, Change read) throws IOException {
        Change change = truncates.admit(read);
        if (change == null) {
            return;
        }
        RowStamp stamp = change.after() == null ? null : RowStamp.of(change.origin());
        hasStamps |= stamp != null;
        missesRows |= stamp == null && change.after() != null;
        if (hasStamps) {
            stamps.put(key, stamp == null ? null : stamp.toBytes());
        }
        emit(change);
    }

    @Override
    protected void truncate(Bytes key, TruncateEvent truncate) throws Exception {
        if (truncates.take(key, truncate)) {
            if (missesRows) {
                truncates.remover(null);
            }
            pacer.resume();
        }
    }

    @Override
    public void removeIfTruncated(Bytes key) throws IOException {
        byte[] stored = stamps.get(key);
        Origin truncate = stored == null ? null : truncates.remover(RowStamp.of(stored));
        if (truncate != null) {
            GenericRowData row = new GenericRowData(table.rowType().getFieldCount());
            keys.read(new ByteReader(key.array()), row);
            emit(Change.of(rows.copyOf(row), null, truncate));
            stamps.put(key, null);
        }
    }

    @Override
    public void report(Reject reject) {
        reject(reject);
    }

    @Override
    protected void announce(WatermarkEvent watermark) throws Exception {
        if (inputEnded) {
            pacer.runToEnd();
        } else {
            pacer.resume();
        }
        super.announce(truncates.withhold(watermark));
    }

    @Override
    public void finish() throws Exception {
        inputEnded = true;
        super.finish();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        stamps.flush();
        truncates.save();
        state.store(
                out ->
                        out.writeText(keyEncoding())
                                .writeLong(hasStamps ? 1 : 0)
                                .writeLong(missesRows ? 1 : 0));
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeQuietly(truncates);
        super.close();
    }
}
