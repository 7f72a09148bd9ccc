package io.tidemark.common.eventtime;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.IndexEvent;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitControl;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.metrics.ProgressMetrics;
import io.tidemark.common.metrics.SourceLag;
import io.tidemark.common.rejects.DeclarationCheck;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Generates a table's watermarks with a {@link TableClock}. It is chained to the source, where each
 * split is still in order.
 *
 * <p>If the table has one split, each change also carries the clocks as the previous change left
 * them. So whether a row is late depends on neither parallelism nor timing, also in a replay.
 */
public final class EventTimeOperator extends BaseOperator<Event, Event>
        implements StateSignature.Holder, SourceChains.Member {
    /** How often watermarks are emitted. One for each row would cost more than the rows. */
    public static final Duration PROGRESS_PERIOD = Duration.ofMillis(100);

    /** A pause in a table's rows after which their writer counts as having stopped. */
    public static final Duration LULL = TableClock.LULL;

    /**
     * Drift is also checked and a watermark sent after so many rows. Otherwise a fast machine would
     * overrun the limit, and windows would take the rows that await a watermark in long bursts.
     */
    private static final int REVIEW_ROWS = 10_000;

    private static final StoredFormat FORMAT = new StoredFormat("clock", 1);
    private static final StoredFormat TIME_SOURCES = new StoredFormat("time sources", 1);

    private final String table;
    private final StateSignature signature;
    private final List<StreamClock> streams;
    private final boolean singleSplit;
    private final Duration idleTimeout;
    private final RepairRequest reread;
    private boolean endless;

    private transient UnionState state;
    private transient UnionState rests;
    private transient TableClock clock;
    private transient RereadProgress rereading;
    private transient List<TimestampExtractor> extractors;
    private transient List<FutureTimestampDetector> futureDetectors;
    private transient SplitControl reader;
    private transient @Nullable SplitProgressExchange exchange;
    private transient SourceLag lag;
    private transient Counter changesRead;
    private transient SnapshotLog snapshotLog;
    private transient boolean sawRow;
    private transient boolean followsReject;
    private transient boolean sawRereading;
    private transient boolean hasReread;
    private transient int unreviewedRows;
    private transient @Nullable WatermarkEvent sent;

    /** Unless {@code singleSplit}, the source reports on its splits by {@link SplitEvent}. */
    public EventTimeOperator(
            String table,
            StateSignature signature,
            List<StreamClock> streams,
            boolean singleSplit,
            Duration idleTimeout,
            RepairRequest reread) {
        this.table = table;
        this.reread = reread;
        this.signature = signature;
        this.streams = List.copyOf(streams);
        this.singleSplit = singleSplit;
        this.idleTimeout = idleTimeout;
    }

    /** Says that its source ends only if the job is drained. */
    public EventTimeOperator endless(boolean isEndless) {
        endless = isEndless;
        return this;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        extractors = new ArrayList<>();
        futureDetectors = streams.stream().map(stream -> new FutureTimestampDetector()).toList();
        lag = getMetricGroup().gauge(SourceLag.METRIC, new SourceLag());
        changesRead = getMetricGroup().counter(ProgressMetrics.CHANGES_READ);
        snapshotLog = new SnapshotLog(table);
        reader = SplitControl.NONE;
        signature.guard(context);
        state = new UnionState(context, FORMAT);

        List<String> kept = streamsThatKeepTheirClocks(new UnionState(context, TIME_SOURCES));
        Map<Integer, SplitClock> restored = new HashMap<>();
        for (ByteReader stored : state.restored()) {
            while (stored.hasMore()) {
                restored.merge(stored.readInt(), SplitClock.read(stored, kept), SplitClock::newer);
            }
        }
        rests = new UnionState(context, WriterRestState.FORMAT);
        rests.restored().forEach(stored -> WriterRestState.read(stored, restored));
        restored.values().forEach(this::startAddedStreams);
        rereading =
                new RereadProgress(
                        reread, singleSplit, streamsWithoutClock(restored.values()), context);
        List<WallClock> walls = streams.stream().map(StreamClock::wall).toList();
        clock = new TableClock(walls, idleTimeout, restored, () -> Instant.ofEpochMilli(nowMs()));
    }

    /** The streams' names by slot, with "" for a stream whose event time an edit has changed. */
    private List<String> streamsThatKeepTheirClocks(UnionState timeSources) throws Exception {
        Map<String, String> earlier = new HashMap<>();
        for (ByteReader stored : timeSources.restored()) {
            while (stored.hasMore()) {
                earlier.put(stored.readText(), stored.readText());
            }
        }
        timeSources.store(
                out -> streams.forEach(s -> out.writeText(s.stream()).writeText(s.timeSource())));
        List<String> kept = new ArrayList<>();
        for (StreamClock stream : streams) {
            String before = earlier.getOrDefault(stream.stream(), stream.timeSource());
            kept.add(before.equals(stream.timeSource()) ? stream.stream() : "");
        }
        return kept;
    }

    /** An added stream takes a similar one's clock, or on a quiet table no window would close. */
    private void startAddedStreams(SplitClock split) {
        for (int to = 0; to < streams.size(); to++) {
            for (int from = 0; from < streams.size(); from++) {
                if (streams.get(to).runsLike(streams.get(from))) {
                    split.copyIfUnset(from, to);
                }
            }
        }
    }

    private List<String> streamsWithoutClock(Collection<SplitClock> splits) {
        Clocks lowest =
                splits.stream().map(SplitClock::clocks).reduce(Clocks::min).orElse(Clocks.NONE);
        return IntStream.range(0, streams.size())
                .filter(slot -> lowest.get(slot) == Clocks.UNSET)
                .mapToObj(slot -> streams.get(slot).stream())
                .toList();
    }

    @Override
    public void open() throws Exception {
        for (StreamClock stream : streams) {
            extractors.add(new TimestampExtractor(stream, this));
        }
        if (singleSplit) {
            clock.apply(SplitEvent.opened(0, 1));
            rereading.apply(SplitEvent.opened(0, 1));
        }
        if (parallelism() > 1) {
            exchange =
                    new SplitProgressExchange(
                            getRuntimeContext().getGlobalAggregateManager(),
                            getOperatorID().toHexString(),
                            subtask(),
                            parallelism());
        }

        every(PROGRESS_PERIOD, this::tick);
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof Change change) {
            pass(change);
        } else if (event instanceof SplitEvent splitEvent) {
            clock.apply(splitEvent);
            if (splitEvent.kind() == SplitEvent.Kind.REST
                    || splitEvent.kind() == SplitEvent.Kind.EARLY_WATERMARK) {
                noteActivity();
            }
            boolean wasRereading = rereading.isRunning();
            rereading.apply(splitEvent);
            if (rereading.isRunning() != wasRereading
                    || splitEvent.kind() == SplitEvent.Kind.SNAPSHOT_STARTED
                    || splitEvent.kind() == SplitEvent.Kind.SNAPSHOT_ENDED) {
                flush();
            }
        } else if (event instanceof SplitControl control) {
            reader = control;
            // The reader stays open until all have ended: an ended task could not move its idle
            // splits' clocks, and Flink completes no checkpoint while only some have ended.
            reader.setKeptOpen(exchange != null);
        } else if (event instanceof TruncateEvent || event instanceof IndexEvent) {
            noteActivity();
            emit(event);
        } else if (event instanceof Reject reject) {
            followsReject = true;
            reject(reject);
        }
    }

    private void pass(Change change) throws Exception {
        SplitClock split =
                clock.deliver(singleSplit ? 0 : change.origin().split(), change.snapshot());
        SnapshotPhase before = split.phase();
        split.onChange(change.snapshot());
        if (split.phase() != before) {
            flush();
        }
        noteActivity();
        lag.note(change.origin());
        changesRead.inc();
        // The delete that follows a reject does not prove that any record could be parsed.
        boolean read = change.after() != null || !followsReject;
        followsReject = false;
        if (read && !sawRow) {
            sawRow = true;
            output.collect(DeclarationCheck.FIRST_ROWS, new StreamRecord<>(change));
        }
        emit(
                clock.hasOneSplit() && !rereading.holdsClocks()
                        ? change.withClocks(split.clocks())
                        : change);
        BinaryRowData after = change.after();
        for (int slot = 0; after != null && slot < extractors.size(); slot++) {
            clock.observe(slot, extractors.get(slot).timeOf(after));
        }
        if (++unreviewedRows == REVIEW_ROWS) {
            review(false);
            flush();
        }
    }

    private void tick() {
        lag.measure(nowMs(), TaskInternals.isBackPressured(this));
        if (singleSplit) {
            clock.inferFromSilence(PROGRESS_PERIOD, isStalled());
        }
        review(false);
        if (exchange != null && exchange.endedReaders() == parallelism()) {
            reader.setKeptOpen(false);
        }
        flush();
    }

    /** A snapshot keeps its reader under back pressure, and yet lets the table's changes pass. */
    private boolean isStalled() {
        return TaskInternals.isBackPressured(this) && !clock.table().inSnapshot();
    }

    private long nowMs() {
        return getProcessingTimeService().getCurrentProcessingTime();
    }

    private void review(boolean inputEnded) {
        unreviewedRows = 0;
        SplitProgress own =
                clock.review(exchange == null ? SplitProgress.EMPTY : exchange.others(), reader);
        if (exchange != null) {
            exchange.publish(own);
        }
        rereading.alignIfDue(clock, streams);
        if (subtask() == 0) {
            reportOnTable(inputEnded);
        }
    }

    private void reportOnTable(boolean inputEnded) {
        long nowMs = nowMs();
        snapshotLog.note(clock.table(), nowMs, inputEnded);
        for (int slot = 0; slot < streams.size(); slot++) {
            FutureTimestampDetector detector = futureDetectors.get(slot);
            detector.note(clock.table().rows(), clock.table().skew(slot).future(), nowMs);
            if (detector.shouldWarn(nowMs, inputEnded)) {
                JobWarnings.raise(
                        getRuntimeContext().getJobInfo().getJobId(),
                        streams.get(slot).futureWarning());
            }
        }
    }

    @Override
    protected void flush() {
        if (sawRereading && !rereading.isRunning()) {
            // Sinks now delete every row that was not emitted again, so first emit the windows that
            // had fired because the table was at rest.
            clock.restNow();
            hasReread = true;
        }
        if (hasReread) {
            // And those that the wall clock had closed, once any snapshot has ended too.
            clock.followWallToStart();
        }
        sawRereading = rereading.isRunning();
        WatermarkEvent own = clock.watermark(subtask());
        WatermarkEvent watermark = own == null ? null : rereading.withhold(own);
        if (watermark != null && !watermark.equals(sent)) {
            if (sent == null || !sent.with(watermark.early()).equals(watermark)) {
                noteActivity();
            }
            sent = watermark;
            emit(watermark);
        }
    }

    @Override
    public void finish() {
        if (endless && rereading.isRunning()) {
            throw new NonRecoverableException(
                    "the job was drained while table '%s' was read again, so the rows that had not come yet would count as deleted. Start it again, and stop it without --drain."
                            .formatted(table));
        }
        // A short input may end before the first tick.
        flush();
        rereading.finish();
        clock.finish();
        review(true);
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        rereading.save();
        // A checkpoint may come before the source has handed all splits to their new readers.
        Map<Integer, SplitClock> splits = clock.toStore(subtask() == 0);
        List<String> names = streams.stream().map(StreamClock::stream).toList();
        state.store(out -> splits.forEach((id, split) -> split.write(out.writeLong(id), names)));
        rests.store(out -> WriterRestState.write(splits, out));
    }

    @Override
    public void close() throws Exception {
        if (exchange != null) {
            exchange.close();
        }
        for (TimestampExtractor extractor :
                Objects.requireNonNullElse(extractors, List.<TimestampExtractor>of())) {
            extractor.close();
        }
        super.close();
    }

    @Override
    public StateSignature signature() {
        return signature;
    }
}
