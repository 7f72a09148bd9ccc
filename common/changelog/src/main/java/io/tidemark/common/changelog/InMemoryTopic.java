package io.tidemark.common.changelog;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.changelog.kafka.sink.DueWatermarks;
import io.tidemark.common.changelog.kafka.sink.TopicSink;
import io.tidemark.common.changelog.kafka.source.TopicSource;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.MessageSource;
import io.tidemark.common.eventtime.WatermarkValve;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Stands in for a topic when {@code verify} runs a whole pipeline as one job. The topic's reader
 * gets its writers' messages and markers directly, without Kafka.
 */
public final class InMemoryTopic implements MessageSource {
    /** A topic, and the table that a writer puts there. */
    public record Place(String topic, TableShape table, Map<String, NativeType> nativeTypes) {
        public Place(String topic, TableShape table) {
            this(topic, table, Map.of());
        }
    }

    /** The changes that would go to a place. */
    public record Writer(Place place, Supplier<DataStream<Event>> changes) {}

    private final TopicSource real;
    private final List<Writer> all;

    private InMemoryTopic(TopicSource real, List<Writer> all) {
        this.real = real;
        this.all = all;
    }

    public static Optional<Place> placeOf(ChangeSink sink) {
        return sink instanceof TopicSink topic
                ? Optional.of(new Place(topic.topic().name(), topic.table(), topic.nativeTypes()))
                : Optional.empty();
    }

    /**
     * The list may grow until the source is read. A topic that none of them writes is read from
     * Kafka.
     */
    public static ChangeSource replace(ChangeSource source, List<Writer> writers) {
        return source instanceof TopicSource topic ? new InMemoryTopic(topic, writers) : source;
    }

    /** Whether one of the scripts writes it. */
    public boolean isWritten() {
        return !writers().isEmpty();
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
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        return writers().stream()
                .<DataStream<Event>>map(
                        writer ->
                                new HopOperator(writer.place().table(), format())
                                        .chainedTo(
                                                new DataStream<>(
                                                        environment,
                                                        writer.changes().get().getTransformation()),
                                                uid + "/hop",
                                                EventSerializer.TYPE))
                .reduce(DataStream::union)
                .orElseGet(() -> real.read(environment, uid, reread));
    }

    /** The real topic's lowest watermark. Empty if no script writes it, or Kafka lacks it. */
    public Optional<DataStream<Event>> publishedWatermark(StreamExecutionEnvironment environment) {
        String uid = "mark:" + real.topic().name();
        return writers().isEmpty() || !real.topic().probe()
                ? Optional.empty()
                : Optional.of(
                        new LowestWatermarkOperator()
                                .chainedTo(
                                        real.read(environment, uid, RepairRequest.NONE),
                                        uid + "/lowest",
                                        EventSerializer.TYPE));
    }

    @Override
    public MessageReader.Format format() {
        return real.format();
    }

    @Override
    public Splits splits() {
        return writers().isEmpty() ? real.splits() : Splits.ONE_READER;
    }

    @Override
    public boolean mayTruncate() {
        return false;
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

    /**
     * Writes and rereads each change as JSON: the two tables match by name and may differ in type.
     */
    private static final class HopOperator extends BaseOperator<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final TableShape written;
        private final MessageReader.Format format;

        private transient MessageWriter writer;
        private transient MessageReader reader;
        private transient WatermarkValve valve;
        private transient DueWatermarks watermarks;

        HopOperator(TableShape written, MessageReader.Format format) {
            this.written = written;
            this.format = format;
        }

        @Initializer
        @Override
        public void open() {
            writer = new MessageWriter(written);
            reader = new MessageReader(format);
            valve = new WatermarkValve();
            watermarks = new DueWatermarks(written.name());
        }

        @Override
        protected void process(Event event) {
            SnapshotPhase before = valve.snapshot();
            if (event instanceof Change change) {
                Origin first = change.origin();
                reader.read(
                                writer.toBytes(change),
                                null,
                                new Origin(0, first.place(), first.offset(), 0, first.processMs()))
                        .forEach(this::emit);
            } else if (event instanceof WatermarkEvent progress && valve.accept(progress)) {
                if (valve.snapshot() != before) {
                    emit(SplitEvent.snapshot(0, valve.snapshot() == SnapshotPhase.RUNNING));
                }
                if (valve.isWatermark()) {
                    // In place of the header on each row of a writer that publishes watermarks.
                    emit(SplitEvent.watermark(0, Clocks.UNSET));
                    watermarks.note(valve);
                    watermarks.take().forEach(marker -> emit(marker.toSplitEvent(0)));
                }
            }
        }
    }

    private static final class LowestWatermarkOperator extends BaseOperator<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final HashMap<Integer, Long> watermarks = new HashMap<>();

        @Override
        protected void process(Event event) {
            if (event instanceof SplitEvent signal && signal.kind() == SplitEvent.Kind.WATERMARK) {
                watermarks.merge(signal.split(), signal.value(), Math::max);
            }
        }

        @Override
        public void finish() {
            if (!watermarks.isEmpty()) {
                // The recomputed streams decide whether an idle writer has sent everything.
                emit(
                        WatermarkEvent.ofWatermark(
                                        0,
                                        1,
                                        Collections.min(watermarks.values()),
                                        SnapshotPhase.NONE)
                                .with(EarlyFireTimes.ofResult(Clocks.UNSET, Long.MAX_VALUE)));
            }
        }
    }
}
