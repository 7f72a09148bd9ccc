package io.tidemark.common.normalize;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.StoredOrigin;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.KeyedStateScan;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import java.io.IOException;
import java.util.BitSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.util.function.BiConsumerWithException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that is being read again under {@code --rebuild} or {@code --resnapshot},
 * kept beside the key index until they are complete. Calls act on the state backend's current key.
 */
final class SecondReading {
    private static final StoredFormat FORMAT = new StoredFormat("second reading", 1);
    private static final StoredFormat ROW = new StoredFormat("row read again", 1);

    record Seen(IndexEntry entry, Origin origin) {
        Change toChange() {
            return entry.deleted()
                    ? Change.of(entry.row(), null, origin)
                    : Change.of(null, entry.row(), origin);
        }
    }

    private final ValueStateDescriptor<byte[]> descriptor =
            new ValueStateDescriptor<>("rows read again", BytePrimitiveArraySerializer.INSTANCE);
    private final BaseOperator<?, ?> host;
    private final TaskInfo task;
    private final RowLayouts layouts;
    private final UnionState state;
    private final ValueState<byte[]> rows;

    /**
     * The key groups that are not complete yet, since subtasks finish one by one and may be
     * rescaled in between.
     */
    private final BitSet unfinished = new BitSet();

    /** The readers that get all rows at its end. The others get what has changed. */
    private final Set<String> awaiting = new TreeSet<>();

    SecondReading(
            BaseOperator<?, ?> host,
            RowLayouts layouts,
            RepairRequest repair,
            StateInitializationContext context)
            throws Exception {
        this.host = host;
        this.task = host.getRuntimeContext().getTaskInfo();
        this.layouts = layouts;
        this.state = new UnionState(context, FORMAT);
        this.rows = context.getKeyedStateStore().getState(descriptor);
        BitSet anywhere = new BitSet();
        for (ByteReader stored : state.restored()) {
            anywhere.or(BitSet.valueOf(stored.readBlock()));
            while (stored.hasMore()) {
                awaiting.add(stored.readText());
            }
        }
        KeyGroupRange own =
                KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                        task.getMaxNumberOfParallelSubtasks(),
                        task.getNumberOfParallelSubtasks(),
                        task.getIndexOfThisSubtask());
        unfinished.set(own.getStartKeyGroup(), own.getEndKeyGroup() + 1);
        if (repair.claim(context)) {
            KeyedStateScan.clear(host, descriptor);
        } else {
            unfinished.and(anywhere);
        }
        if (!isRunning()) {
            awaiting.clear();
        }
    }

    boolean isRunning() {
        return !unfinished.isEmpty();
    }

    boolean covers(Bytes key) {
        return isRunning()
                && unfinished.get(
                        KeyGroupRangeAssignment.assignToKeyGroup(
                                key, task.getMaxNumberOfParallelSubtasks()));
    }

    Set<String> awaiting() {
        return awaiting;
    }

    @Nullable Seen seen() throws IOException {
        byte[] stored = rows.value();
        if (stored == null) {
            return null;
        }
        ByteReader in = ROW.reader(stored);
        Origin origin = StoredOrigin.read(in);
        return new Seen(IndexEntry.of(in.readBlock(), layouts), origin);
    }

    void note(@Nullable IndexEntry entry, Origin origin) throws IOException {
        rows.update(
                entry == null
                        ? null
                        : StoredOrigin.write(origin, ROW.writer())
                                .writeBlock(entry.toBytes(layouts))
                                .toArray());
    }

    /** Gives each key that was seen, and forgets it. */
    void finish(BiConsumerWithException<Bytes, Seen, Exception> reader) throws Exception {
        host.<Bytes>getKeyedStateBackend()
                .applyToAllKeys(
                        VoidNamespace.INSTANCE,
                        VoidNamespaceSerializer.INSTANCE,
                        descriptor,
                        (key, row) -> {
                            Seen seen = requireNonNull(seen());
                            row.clear();
                            reader.accept(key, seen);
                        });
        unfinished.clear();
        awaiting.clear();
    }

    void save() throws Exception {
        state.store(
                out -> {
                    out.writeBlock(unfinished.toByteArray());
                    awaiting.forEach(out::writeText);
                });
    }
}
