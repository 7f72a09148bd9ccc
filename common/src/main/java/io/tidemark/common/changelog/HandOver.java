package io.tidemark.common.changelog;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.clock.ProgressValve;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.json.MessageReader;
import io.tidemark.common.json.MessageWriter;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Step;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Leaves Kafka out: a topic's reader gets its writers' messages and markers within one job. */
public final class HandOver implements MessageSource {
    /** A topic, and the table that a writer puts there. */
    public record Place(String topic, TableShape table) {}

    /** The changes that would go to a place. */
    public record Writer(Place place, Supplier<DataStream<Event>> changes) {}

    private final TopicSource real;
    private final List<Writer> all;

    private HandOver(TopicSource real, List<Writer> all) {
        this.real = real;
        this.all = all;
    }

    public static Optional<Place> placeOf(ChangeSink sink) {
        return sink instanceof TopicSink topic
                ? Optional.of(new Place(topic.topic().name(), topic.table()))
                : Optional.empty();
    }

    /**
     * The list may grow until the source is read. A topic that none of them writes is read from
     * Kafka.
     */
    public static ChangeSource replace(ChangeSource source, List<Writer> writers) {
        return source instanceof TopicSource topic ? new HandOver(topic, writers) : source;
    }

    private List<Writer> writers() {
        String only = format().onlyTable();
        return all.stream()
                .filter(
                        writer ->
                                writer.place().topic().equals(real.topic().name())
                                        && (only == null
                                                || only.equals(writer.place().table().name())))
                .toList();
    }

    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, Repair reread) {
        return writers().stream()
                .<DataStream<Event>>map(
                        writer ->
                                new HopStep(writer.place().table(), format())
                                        .chainedTo(
                                                new DataStream<>(
                                                        environment,
                                                        writer.changes().get().getTransformation()),
                                                uid + "/hop",
                                                EventWire.TYPE))
                .reduce(DataStream::union)
                .orElseGet(() -> real.read(environment, uid, reread));
    }

    /**
     * The mark that the topic really carries, as a result's. Empty if Kafka is read anyway, or
     * lacks the topic.
     */
    public Optional<DataStream<Event>> publishedMark(StreamExecutionEnvironment environment) {
        String uid = "mark:" + real.topic().name();
        return writers().isEmpty() || !real.topic().probe()
                ? Optional.empty()
                : Optional.of(
                        new LowestMarkStep()
                                .chainedTo(
                                        real.read(environment, uid, Repair.NONE),
                                        uid + "/lowest",
                                        EventWire.TYPE));
    }

    @Override
    public MessageReader.Format format() {
        return real.format();
    }

    @Override
    public Lanes lanes() {
        return writers().isEmpty() ? real.lanes() : Lanes.ONE_READER;
    }

    @Override
    public String location() {
        return real.location();
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        if (writers().isEmpty()) {
            real.preflight(warnings);
        }
    }

    /** Through JSON, since the two sides match their columns by name and may differ in type. */
    private static final class HopStep extends Step<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final TableShape written;
        private final MessageReader.Format format;

        private transient MessageWriter writer;
        private transient MessageReader reader;
        private transient ProgressValve valve;
        private transient DueMarks marks;

        HopStep(TableShape written, MessageReader.Format format) {
            this.written = written;
            this.format = format;
        }

        @Initializer
        @Override
        public void open() {
            writer = new MessageWriter(written);
            reader = new MessageReader(format);
            valve = new ProgressValve();
            marks = new DueMarks(written.name());
        }

        @Override
        protected void process(Event event) {
            SnapshotPhase before = valve.snapshot();
            if (event instanceof Change change) {
                reader.read(writer.toBytes(change), null, Origin.computed()).forEach(this::emit);
            } else if (event instanceof Progress progress && valve.accept(progress)) {
                if (valve.snapshot() != before) {
                    emit(LaneSignal.snapshot(0, valve.snapshot() == SnapshotPhase.RUNNING));
                }
                if (valve.isMark()) {
                    // In place of the header on each row of a writer that publishes marks.
                    emit(LaneSignal.mark(0, Clocks.UNSET));
                    marks.note(valve);
                    marks.take().forEach(marker -> emit(marker.toSignal(0)));
                }
            }
        }
    }

    private static final class LowestMarkStep extends Step<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final HashMap<Integer, Long> marks = new HashMap<>();

        @Override
        protected void process(Event event) {
            if (event instanceof LaneSignal signal && signal.kind() == LaneSignal.Kind.MARK) {
                marks.merge(signal.lane(), signal.value(), Math::max);
            }
        }

        @Override
        public void finish() {
            if (!marks.isEmpty()) {
                // Whether all should have been sent at rest is for the recomputed streams to say.
                emit(
                        Progress.ofMark(0, 1, Collections.min(marks.values()), SnapshotPhase.NONE)
                                .with(Early.ofResult(Clocks.UNSET, Long.MAX_VALUE)));
            }
        }
    }
}
