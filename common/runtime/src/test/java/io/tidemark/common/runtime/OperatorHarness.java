package io.tidemark.common.runtime;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Runs all subtasks of one operator on Flink's test harness, in the calling thread. Processing time
 * moves only when the test moves it.
 *
 * <pre>{@code
 * try (var harness = OperatorHarness.keyed(operator, EventSerializer.TYPE).start(1)) {
 *     harness.send(KeyedRecord.value(key, insert));
 *     harness.restore(harness.checkpoint(), 3);
 *     harness.send(KeyedRecord.value(key, delete));
 *     assertThat(harness.takeOutput()).containsExactly(insert, delete);
 * }
 * }</pre>
 *
 * <p>As in a job, each subtask runs its own deserialized copy of the operator.
 */
public final class OperatorHarness<I, O> implements AutoCloseable {
    public static final int MAX_PARALLELISM = 8;

    /** The processing time at which a harness starts. */
    public static final Instant START = Instant.parse("2025-06-01T12:00:00Z");

    /**
     * Time moves in steps of the shortest periodic timer, so that each firing sees its own time.
     */
    public static final Duration TICK = Duration.ofMillis(100);

    /** The state of all subtasks. Any harness can restore it, also one of an edited operator. */
    public record Checkpoint(long id, int parallelism, OperatorSubtaskState state) {}

    private final OneInputStreamOperator<I, O> operator;
    private final TypeInformation<O> outputType;
    private final @Nullable KeySelector<I, Bytes> key;
    private final List<OneInputStreamOperatorTestHarness<I, O>> subtasks = new ArrayList<>();
    private final List<O> outputOfClosedSubtasks = new ArrayList<>();
    private final List<Reject> rejects = new ArrayList<>();
    private long nowMs = START.toEpochMilli();
    private long checkpointId;

    private OperatorHarness(
            OneInputStreamOperator<I, O> operator,
            TypeInformation<O> outputType,
            @Nullable KeySelector<I, Bytes> key) {
        this.operator = operator;
        this.outputType = outputType;
        this.key = key;
    }

    /** For an operator without keyed state. */
    public static <I, O> OperatorHarness<I, O> of(
            OneInputStreamOperator<I, O> operator, TypeInformation<O> outputType) {
        return new OperatorHarness<>(operator, outputType, null);
    }

    /** For an operator behind {@link KeyedRecord#shuffle}. */
    public static <T, O> OperatorHarness<KeyedRecord<T>, O> keyed(
            OneInputStreamOperator<KeyedRecord<T>, O> operator, TypeInformation<O> outputType) {
        return new OperatorHarness<>(operator, outputType, KeyedRecord::key);
    }

    /** For an operator that sets its own keys, and has one subtask. */
    public static <I, O> OperatorHarness<I, O> selfKeyed(
            OneInputStreamOperator<I, O> operator, TypeInformation<O> outputType) {
        return new OperatorHarness<>(operator, outputType, element -> Bytes.EMPTY);
    }

    /** Starts without state. */
    public OperatorHarness<I, O> start(int parallelism) throws Exception {
        return open(null, parallelism);
    }

    /** Drops the running subtasks, as a crash would, and starts new ones from a checkpoint. */
    public OperatorHarness<I, O> restore(Checkpoint checkpoint, int parallelism) throws Exception {
        checkpointId = Math.max(checkpointId, checkpoint.id());
        return open(checkpoint, parallelism);
    }

    private OperatorHarness<I, O> open(@Nullable Checkpoint from, int parallelism)
            throws Exception {
        close();
        GlobalAggregateManager jobManager = new SharedAggregate();
        for (int index = 0; index < parallelism; index++) {
            OneInputStreamOperator<I, O> copy = InstantiationUtil.clone(operator);
            OneInputStreamOperatorTestHarness<I, O> subtask =
                    key == null
                            ? new OneInputStreamOperatorTestHarness<>(
                                    copy, MAX_PARALLELISM, parallelism, index)
                            : new KeyedOneInputStreamOperatorTestHarness<>(
                                    copy,
                                    key,
                                    BytesSerializer.TYPE,
                                    MAX_PARALLELISM,
                                    parallelism,
                                    index);
            // MockEnvironment's builder cannot be given one.
            FieldUtils.writeField(subtask.getEnvironment(), "aggregateManager", jobManager, true);
            subtask.setProcessingTime(nowMs);
            subtask.setup(
                    outputType.createSerializer(
                            subtask.getExecutionConfig().getSerializerConfig()));
            if (from != null) {
                subtask.setRestoredCheckpointId(from.id());
                subtask.initializeState(
                        AbstractStreamOperatorTestHarness.repartitionOperatorState(
                                from.state(),
                                MAX_PARALLELISM,
                                from.parallelism(),
                                parallelism,
                                index));
            }
            subtask.open();
            subtasks.add(subtask);
        }
        return this;
    }

    /**
     * Sends each element to the subtask that owns its key, or to subtask 0 if there are no keys.
     */
    @SafeVarargs
    public final void send(I... elements) throws Exception {
        for (I element : elements) {
            sendTo(
                    key == null
                            ? 0
                            : KeyGroupRangeAssignment.assignKeyToParallelOperator(
                                    key.getKey(element), MAX_PARALLELISM, parallelism()),
                    element);
        }
    }

    public void sendTo(int subtask, I element) throws Exception {
        // Flink's harness would set the current key first, which a job does not do for us.
        subtask(subtask).getOneInputOperator().processElement(new StreamRecord<>(element));
    }

    /** Sends a watermark to every key group of a keyed operator. */
    public static <T> void broadcast(OperatorHarness<KeyedRecord<T>, ?> to, WatermarkEvent event)
            throws Exception {
        for (Bytes group : KeyedRecord.keysOfAllGroups(MAX_PARALLELISM)) {
            to.send(KeyedRecord.progress(group, event));
        }
    }

    /** Lets processing time pass, and fires the timers that fall due. */
    public void advance(Duration time) throws Exception {
        long endMs = nowMs + time.toMillis();
        while (nowMs < endMs) {
            jumpTo(Instant.ofEpochMilli(Math.min(endMs, nowMs + TICK.toMillis())));
        }
    }

    /** Sets processing time in one step. Before {@link #start}, it may also go back. */
    public OperatorHarness<I, O> jumpTo(Instant time) throws Exception {
        nowMs = time.toEpochMilli();
        for (var subtask : subtasks) {
            subtask.setProcessingTime(nowMs);
        }
        return this;
    }

    public Instant now() {
        return Instant.ofEpochMilli(nowMs);
    }

    /** Passes a checkpoint barrier. The checkpoint is pending until {@link #complete}. */
    public Checkpoint checkpoint() throws Exception {
        checkpointId++;
        OperatorSubtaskState[] states = new OperatorSubtaskState[parallelism()];
        for (int index = 0; index < states.length; index++) {
            subtask(index).prepareSnapshotPreBarrier(checkpointId);
            states[index] = subtask(index).snapshot(checkpointId, nowMs);
        }
        return new Checkpoint(
                checkpointId,
                states.length,
                AbstractStreamOperatorTestHarness.repackageState(states));
    }

    public void complete(Checkpoint checkpoint) throws Exception {
        for (var subtask : subtasks) {
            subtask.notifyOfCompletedCheckpoint(checkpoint.id());
        }
    }

    /** Ends bounded input. */
    public void endInput() throws Exception {
        for (var subtask : subtasks) {
            subtask.endInput();
            subtask.getOneInputOperator().finish();
        }
    }

    /** Removes and returns what all subtasks have emitted, one subtask after the other. */
    public List<O> takeOutput() {
        List<O> output = new ArrayList<>(outputOfClosedSubtasks);
        outputOfClosedSubtasks.clear();
        for (int index = 0; index < parallelism(); index++) {
            output.addAll(takeOutput(index));
        }
        return output;
    }

    public List<O> takeOutput(int subtask) {
        List<O> output = subtask(subtask).extractOutputValues();
        subtask(subtask).getOutput().clear();
        return output;
    }

    /** Every reject so far, also those from before a restore. */
    public List<Reject> rejects() {
        for (var subtask : subtasks) {
            Queue<StreamRecord<Event>> side = subtask.getSideOutput(BaseOperator.REJECTS);
            while (side != null && !side.isEmpty()) {
                rejects.add((Reject) side.remove().getValue());
            }
        }
        return List.copyOf(rejects);
    }

    public int parallelism() {
        return subtasks.size();
    }

    /** Flink's own harness of one subtask, for what this class does not offer. */
    public OneInputStreamOperatorTestHarness<I, O> subtask(int index) {
        return subtasks.get(index);
    }

    /** Closes the subtasks without a last flush. Their output and rejects can still be read. */
    @Override
    public void close() throws Exception {
        outputOfClosedSubtasks.addAll(takeOutput());
        rejects();
        List<AutoCloseable> parts = new ArrayList<>();
        for (var subtask : subtasks) {
            // Closing Flink's harness would call finish(), which a failed job never does.
            parts.add(subtask.getOneInputOperator()::close);
            parts.add(subtask.getEnvironment());
        }
        subtasks.clear();
        IOUtils.closeAll(parts);
    }

    /** The job manager's global aggregate, which all subtasks of the operator update. */
    public static final class SharedAggregate implements GlobalAggregateManager {
        private @Nullable Object accumulator;

        @Override
        @SuppressWarnings("unchecked") // As in Flink, the caller answers for the types.
        public synchronized <IN, ACC, OUT> OUT updateGlobalAggregate(
                String name, Object value, AggregateFunction<IN, ACC, OUT> function) {
            ACC sum =
                    function.add(
                            (IN) value,
                            accumulator == null ? function.createAccumulator() : (ACC) accumulator);
            accumulator = sum;
            return function.getResult(sum);
        }
    }
}
