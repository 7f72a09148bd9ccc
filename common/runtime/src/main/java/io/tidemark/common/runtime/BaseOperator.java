package io.tidemark.common.runtime;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Reject;
import io.tidemark.common.flink.LocalOutput;
import java.time.Duration;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/** The base of our operators: one input, plain values in and out, and a side output for rejects. */
public abstract class BaseOperator<I, O> extends AbstractStreamOperator<O>
        implements OneInputStreamOperator<I, O> {
    public static final OutputTag<Event> REJECTS = new OutputTag<>("rejects", EventSerializer.TYPE);

    /** The global job parameter that turns on {@link #countUnclosed}. */
    public static final String COUNTS_UNCLOSED = "tidemark.counts-unclosed";

    private static final long serialVersionUID = 1L;

    private transient @Nullable JobActivity activity;

    protected abstract void process(I input) throws Exception;

    /** Sends on what is held back: before each checkpoint barrier, and when input ends. */
    protected void flush() throws Exception {}

    /** Adds this operator behind a shuffle, at the job's parallelism. */
    public final SingleOutputStreamOperator<O> after(
            DataStream<I> input, String uid, TypeInformation<O> type) {
        return input.transform(uid, type, this).uid(uid);
    }

    /** Adds this operator with no shuffle, so that each subtask keeps its elements in order. */
    public final SingleOutputStreamOperator<O> chainedTo(
            DataStream<I> input, String uid, TypeInformation<O> type) {
        SingleOutputStreamOperator<O> added = after(input, uid, type);
        added.getTransformation()
                .setParallelism(
                        input.getParallelism(),
                        input.getTransformation().isParallelismConfigured());
        return added;
    }

    @Override
    public final void processElement(StreamRecord<I> element) throws Exception {
        process(element.getValue());
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        flush();
    }

    @Override
    public void finish() throws Exception {
        flush();
    }

    /** Keyed operators set the key themselves, and only when they touch state. */
    @Override
    public final boolean hasKeyContext1() {
        return false;
    }

    /** Fires a keyed operator's event-time timers by our own clock, not by Flink's watermark. */
    public final void fireTimers(long upToMs) throws Exception {
        timeServiceManager.advanceWatermark(new Watermark(upToMs));
    }

    /** Forwards Flink's watermark without firing timers, since it does not wait for snapshots. */
    @Override
    public void processWatermark(Watermark watermark) {
        output.emitWatermark(watermark);
    }

    protected final void emit(O value) {
        output.collect(new StreamRecord<>(value));
    }

    protected final void reject(Reject reject) {
        noteActivity();
        output.collect(REJECTS, new StreamRecord<>(reject));
    }

    /** Runs an action again and again, in the task's own thread, between elements. */
    protected final void every(Duration period, RunnableWithException action) {
        var unused =
                getProcessingTimeService()
                        .scheduleWithFixedDelay(
                                time -> action.run(), period.toMillis(), period.toMillis());
    }

    /** Runs an action once, in the task's own thread, between elements. */
    protected final void later(Duration delay, RunnableWithException action) {
        var unused =
                getProcessingTimeService()
                        .registerTimer(
                                getProcessingTimeService().getCurrentProcessingTime()
                                        + delay.toMillis(),
                                time -> action.run());
    }

    /**
     * Says that there is something to commit, so that a job which was idle takes its next
     * checkpoint on time.
     */
    public final void noteActivity() {
        if (activity == null) {
            activity = JobActivity.of(getRuntimeContext().getJobInfo().getJobId());
        }
        activity.note();
    }

    /**
     * Counts the results that closing a stream would add, for {@code verify}, and sends none. It
     * does nothing in any other job, whose last checkpoint must not hold the closing.
     */
    protected final void countUnclosed(String stream, RunnableWithException closing)
            throws Exception {
        if (!getRuntimeContext().getGlobalJobParameters().containsKey(COUNTS_UNCLOSED)) {
            return;
        }
        Output<StreamRecord<O>> real = output;
        LongCounter results = getRuntimeContext().getLongCounter(unclosedCounter(stream));
        output =
                new LocalOutput<>(
                        value -> {
                            if (value instanceof Change change) {
                                results.add(
                                        (change.after() == null ? 0 : 1)
                                                - (change.before() == null ? 0L : 1));
                            }
                        });
        closing.run();
        output = real;
    }

    /** The name of the accumulator of {@link #countUnclosed}, which is also the reason. */
    public static String unclosedCounter(String stream) {
        return "not closed yet in stream '" + stream + "'";
    }

    protected final int subtask() {
        return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    }

    protected final int parallelism() {
        return getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    }

    protected final int maxParallelism() {
        return getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
    }
}
