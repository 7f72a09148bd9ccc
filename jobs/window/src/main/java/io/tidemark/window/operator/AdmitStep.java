package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.json.MessageWriter;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.runtime.RowProgram;
import io.tidemark.common.runtime.SharedState;
import io.tidemark.common.runtime.Step;
import io.tidemark.window.aggregate.Entry;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a table's changes into entries for the windows, and rejects what no window can take.
 *
 * <p>Expiry is judged here, ahead of the shuffle, where the whole record is still at hand for the
 * rejects. That is safe: a window closes by the lowest mark that any subtask of this step has
 * passed on, so a row that is admitted always finds its window open.
 */
final class AdmitStep extends Step<Event, Routed<EntryChange>> {
    private static final long serialVersionUID = 1L;

    private record Placed(Bytes partition, Bytes entry) {}

    private final WindowStream stream;
    private transient RowProgram.Running input;
    private transient List<Bytes> everyGroup;
    private transient RowCodec time;
    private transient RowCodec rowKey;
    private transient RowCodec partition;
    private transient RowCodec arguments;
    private transient ByteWriter scratch;
    private transient SharedState state;
    private transient long freedMs;
    private transient boolean joinedLate;

    AdmitStep(WindowStream stream) {
        this.stream = stream;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new SharedState(context, AdmitState.FORMAT);
        AdmitState restored = AdmitState.restore(state, context.isRestored());
        freedMs = restored.freedMs();
        joinedLate = restored.joinedLate();
    }

    @Initializer
    @Override
    public void open() throws Exception {
        RowType projected = stream.input().resultType();
        input = stream.input().start(this);
        everyGroup = Routed.keysOfAllGroups(maxParallelism());
        time = RowCodec.ofRange(projected, 0, 1);
        rowKey = RowCodec.ofKey(stream.source());
        partition = RowCodec.ofRange(projected, 1, 1 + stream.partitionKeys());
        arguments =
                RowCodec.ofRange(projected, 1 + stream.partitionKeys(), projected.getFieldCount());
        scratch = new ByteWriter();
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof Change change) {
            advance(change.clocks());
            admit(change);
        } else if (event instanceof Progress progress) {
            if (progress.wholeTable()) {
                advance(progress.clocks());
            }
            everyGroup.forEach(key -> emit(Routed.progress(key, progress)));
        }
    }

    private void advance(Clocks clocks) {
        if (stream.spec().freesClosed()) {
            freedMs = Math.max(freedMs, stream.markOf(clocks));
        }
    }

    private void admit(Change change) throws Exception {
        Placed before = place(input.applyOrSkip(change.before()), change.before());
        RowData projected =
                input.applyOrReport(
                        change.after(),
                        failure -> reject(Reject.Reason.MALFORMED, failure, change));
        Placed after = place(projected, change.after());
        if (projected != null && after == null) {
            reject(Reject.Reason.MALFORMED, "its event time is NULL", change);
        }
        if (Objects.equals(before, after)) {
            return;
        }
        Placed removed = unlessFreed(before);
        Placed added = unlessFreed(after);
        if (removed == null && added == null) {
            long endMs =
                    stream.spec()
                            .windows()
                            .endOf(
                                    Entry.timeMs(
                                            requireNonNull(after != null ? after : before)
                                                    .entry()
                                                    .array()));
            reject(
                    Reject.Reason.EXPIRED,
                    "its window closed at "
                            + TimestampData.fromEpochMillis(endMs)
                            + " and is final",
                    change);
        } else if (removed != null
                && added != null
                && removed.partition().equals(added.partition())) {
            emit(
                    Routed.value(
                            added.partition(),
                            new EntryChange(
                                    removed.entry().array(), added.entry().array(), joinedLate)));
        } else {
            if (removed != null) {
                emit(
                        Routed.value(
                                removed.partition(),
                                new EntryChange(removed.entry().array(), null, joinedLate)));
            }
            if (added != null) {
                emit(
                        Routed.value(
                                added.partition(),
                                new EntryChange(null, added.entry().array(), false)));
            }
        }
    }

    private @Nullable Placed place(@Nullable RowData projected, @Nullable RowData source) {
        if (projected == null || source == null || projected.isNullAt(0)) {
            return null;
        }
        time.write(projected, scratch.clear());
        rowKey.write(source, scratch);
        arguments.write(projected, scratch);
        return new Placed(partition.encode(projected), new Bytes(scratch.toArray()));
    }

    private @Nullable Placed unlessFreed(@Nullable Placed row) {
        boolean freed =
                row != null
                        && freedMs != Clocks.UNSET
                        && stream.spec()
                                .windows()
                                .isClosed(Entry.timeMs(row.entry().array()), freedMs);
        return freed ? null : row;
    }

    private void reject(Reject.Reason reason, String detail, Change change) {
        reject(
                new Reject(
                        reason,
                        stream.source().name(),
                        stream.name(),
                        change.origin().position(),
                        detail,
                        new MessageWriter(stream.source()).toText(change)));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(new AdmitState(freedMs, joinedLate)::write);
    }

    @Override
    public void close() throws Exception {
        RowProgram.Running.close(input);
        super.close();
    }
}
