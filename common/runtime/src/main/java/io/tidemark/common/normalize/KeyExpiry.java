package io.tidemark.common.normalize;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.KeyedRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Finds the keys whose rows have expired in every stream that reads the table, so that an operator
 * can free them too.
 *
 * <p>A timer for each key would cost more than the key's own entry. So keys are listed by key group
 * and by the minute in which they come due, and each list has one timer.
 */
final class KeyExpiry implements Triggerable<Bytes, Long> {
    /** The operator's state. */
    interface Keys {
        /** Frees the key if {@link #isDue} still holds for it, and else has it watched again. */
        void freeIfDue(Bytes key) throws Exception;
    }

    private static final StoredFormat LIST = new StoredFormat("expiring keys", 1);
    private static final long STEP_MS = Duration.ofMinutes(1).toMillis();
    private static final int MAX_WAITING = 100_000;

    private record Due(int keyGroup, long clockMs) {}

    private final ListStateDescriptor<byte[]> lists =
            new ListStateDescriptor<>("expiring-keys", BytePrimitiveArraySerializer.INSTANCE);
    private final List<StreamRetention> readers;
    private final List<RowProgram.Running> eventTimes = new ArrayList<>();
    private final KeyedStateBackend<Bytes> backend;
    private final InternalTimerService<Long> timers;
    private final BaseOperator<?, ?> host;
    private final List<Bytes> groupKeys;
    private final Keys keys;
    private final Map<Due, ByteWriter> waiting = new HashMap<>();
    private int waitingKeys;
    private long clockMs = Clocks.UNSET;

    /** With no readers, nothing is ever due. */
    KeyExpiry(List<StreamRetention> readers, BaseOperator<?, ?> host, Keys keys) throws Exception {
        this.readers = readers;
        this.keys = keys;
        this.backend = host.getKeyedStateBackend();
        this.timers = host.getInternalTimerService("expiry", LongSerializer.INSTANCE, this);
        this.host = host;
        this.groupKeys =
                KeyedRecord.keysOfAllGroups(
                        host.getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks());
        for (StreamRetention reader : readers) {
            eventTimes.add(reader.eventTime().start(host));
        }
    }

    /**
     * The clock at which all readers have freed a row, or {@link Clocks#UNSET} if it has no time.
     */
    long dueMs(RowData row) throws Exception {
        long dueMs = Clocks.UNSET;
        for (int i = 0; i < readers.size(); i++) {
            StreamRetention reader = readers.get(i);
            RowData result = eventTimes.get(i).applyOrSkip(row);
            if (result != null && !result.isNullAt(0)) {
                int precision =
                        LogicalTypeChecks.getPrecision(
                                reader.eventTime().resultType().getTypeAt(0));
                dueMs =
                        Math.max(
                                dueMs,
                                reader.lateness()
                                        .freedAtClockMs(
                                                result.getTimestamp(0, precision)
                                                        .getMillisecond()));
            }
        }
        return dueMs;
    }

    boolean isDue(long dueMs) {
        return clockMs != Clocks.UNSET && dueMs <= clockMs;
    }

    /** As {@link #isDue}, by the clocks that a change carries, which may be ahead. */
    boolean isDueBy(long dueMs, Clocks clocks) {
        return dueMs <= Math.max(clockMs, lowestOf(clocks));
    }

    private long lowestOf(Clocks clocks) {
        return readers.stream()
                .mapToLong(reader -> clocks.get(reader.clockSlot()))
                .min()
                .orElse(Clocks.UNSET);
    }

    /** Looks at the key again when the row has come due. May change the current key. */
    void watch(Bytes key, long dueMs) throws Exception {
        if (readers.isEmpty()) {
            return;
        }
        // Always ahead of the clock, so that a list never grows while it is being read.
        long afterMs = Math.max(dueMs - (dueMs == Clocks.UNSET ? 0 : 1), clockMs);
        Due due =
                new Due(
                        KeyGroupRangeAssignment.assignToKeyGroup(key, groupKeys.size()),
                        (afterMs / STEP_MS + 1) * STEP_MS);
        waiting.computeIfAbsent(due, unused -> LIST.writer()).writeBlock(key.array());
        if (++waitingKeys > MAX_WAITING) {
            save();
        }
    }

    /** Frees what has come due. The readers must have been told of these clocks first. */
    void advance(Clocks clocks) throws Exception {
        save();
        long lowestMs = lowestOf(clocks);
        if (lowestMs > clockMs) {
            clockMs = lowestMs;
            host.fireTimers(lowestMs);
            save();
        }
    }

    private void save() throws Exception {
        for (Map.Entry<Due, ByteWriter> list : waiting.entrySet()) {
            Due due = list.getKey();
            listOf(groupKeys.get(due.keyGroup()), due.clockMs()).add(list.getValue().toArray());
            timers.registerEventTimeTimer(due.clockMs(), due.clockMs());
        }
        waiting.clear();
        waitingKeys = 0;
    }

    @Override
    public void onEventTime(InternalTimer<Bytes, Long> timer) throws Exception {
        ListState<byte[]> list = listOf(timer.getKey(), timer.getNamespace());
        Iterable<byte[]> chunks = Objects.requireNonNullElse(list.get(), List.of());
        list.clear();
        for (byte[] chunk : chunks) {
            for (ByteReader in = LIST.reader(chunk); in.hasMore(); ) {
                keys.freeIfDue(new Bytes(in.readBlock()));
            }
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<Bytes, Long> timer) {
        throw new IllegalStateException("No processing-time timer is ever registered.");
    }

    private ListState<byte[]> listOf(Bytes groupKey, long dueMs) throws Exception {
        backend.setCurrentKey(groupKey);
        return backend.getPartitionedState(dueMs, LongSerializer.INSTANCE, lists);
    }

    void close() throws Exception {
        for (RowProgram.Running eventTime : eventTimes) {
            RowProgram.Running.close(eventTime);
        }
    }
}
