package io.tidemark.window.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.eventtime.EventTimeHarness;
import io.tidemark.common.eventtime.ReadingsTable;
import io.tidemark.common.eventtime.WatermarkMergeOperator;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.runtime.OperatorHarness.Checkpoint;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.IntervalLength;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Aggregate.Kind;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.engine.ShardId;
import io.tidemark.window.engine.ShardStore;
import io.tidemark.window.engine.WindowSpec;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.WindowKind;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.IOUtils;

/**
 * The operators of one windowed stream over {@link ReadingsTable}, partitioned by city, from the
 * source to the result table. It supplies before-images itself, in place of the key index.
 */
final class WindowJobHarness implements AutoCloseable {
    private static final List<Kind> FUNCTIONS =
            List.of(Kind.COUNT, Kind.SUM, Kind.MIN, Kind.MAX, Kind.FIRST, Kind.LAST);

    /** The place of {@code v} in an entry, after the time and the key. */
    private static final int V = 2;

    /** A row of the result. Its bounds are in seconds. */
    record Result(String city, long start, long end, long count, long sum, List<Long> extremes) {}

    final EventTimeHarness source;
    private final WindowKind kind;
    private final OperatorHarness<KeyedRecord<Change>, Event> merge;
    private OperatorHarness<Event, KeyedRecord<RowChange>> entries;
    private OperatorHarness<KeyedRecord<RowChange>, Event> windows;
    private final Map<Integer, BinaryRowData> rows = new HashMap<>();
    private final Map<String, Result> table = new HashMap<>();
    private final List<Reject> earlierRejects = new ArrayList<>();

    WindowJobHarness(WindowKind kind, StreamOptions options, int partitions, int parallelism)
            throws Exception {
        this.kind = kind;
        WindowStream stream = plan(options);
        source = new EventTimeHarness(stream.lateDataSpec().clock(), partitions, parallelism);
        merge =
                OperatorHarness.keyed(new WatermarkMergeOperator(), EventSerializer.TYPE)
                        .start(parallelism);
        create(stream);
        entries.start(parallelism);
        windows.start(parallelism);
    }

    static Grid seconds(int size, int step) {
        IntervalLength.Unit ms = IntervalLength.Unit.MILLISECOND;
        return Grid.of(
                new IntervalLength(size * 1000L, ms),
                IntervalLength.ZERO,
                new IntervalLength(step * 1000L, ms),
                ZoneOffset.UTC);
    }

    private WindowStream plan(StreamOptions options) {
        LateDataFilterSpec input = ReadingsTable.stream(options, kind.windowEnds());
        Aggregate.Argument v = new Aggregate.Argument(V, NumberKind.INTEGER, 0);
        List<Aggregate> aggregates =
                FUNCTIONS.stream().map(function -> Aggregate.of(function, v, "v")).toList();
        List<LogicalType> columns = new ArrayList<>(List.of(VarCharType.STRING_TYPE));
        FUNCTIONS.forEach(function -> columns.add(new BigIntType()));
        columns.addAll(
                List.of(
                        new TimestampType(3),
                        new TimestampType(3),
                        new BigIntType(),
                        new IntType()));
        RowType result = RowType.of(columns.toArray(LogicalType[]::new));
        return new WindowStream(
                input,
                true,
                1,
                null,
                new WindowSpec(kind, aggregates, V + 1, input.lateness(), false, null),
                new ResultShape(
                        new TableShape("s", result, List.of()),
                        new RowProgram(List.of(), result),
                        List.of(),
                        null,
                        null),
                new GrowingSelect(List.of(), List.of(), List.of(), false),
                new StateSignature("stream 's'", "job"),
                true);
    }

    private void create(WindowStream stream) throws Exception {
        entries = OperatorHarness.of(stream.entries(), EntryOperator.OUTPUT);
        windows =
                OperatorHarness.keyed(new WindowOperator(stream), EventSerializer.TYPE)
                        .jumpTo(merge.now());
    }

    /** Inserts or updates a row. */
    void put(int partition, int id, long timeMs, int v, String city, boolean snapshot)
            throws Exception {
        BinaryRowData row = ReadingsTable.row(id, timeMs, v, city);
        source.send(partition, rows.put(id, row), row, snapshot);
    }

    void delete(int id) throws Exception {
        source.send(0, rows.remove(id), null, false);
    }

    void advance(Duration time) throws Exception {
        for (long left = time.dividedBy(OperatorHarness.TICK); left > 0; left--) {
            source.tick();
            forward();
            merge.advance(OperatorHarness.TICK);
            forward();
            windows.advance(OperatorHarness.TICK);
            forward();
        }
    }

    /** Stops with a savepoint, and resumes with other options or another parallelism. */
    void restart(StreamOptions options, int parallelism) throws Exception {
        source.restore(checkpoint(source.operator()), parallelism);
        merge.restore(checkpoint(merge), parallelism);
        Checkpoint ofEntries = checkpoint(entries);
        Checkpoint ofWindows = checkpoint(windows);
        earlierRejects.addAll(entries.rejects());
        IOUtils.closeAll(entries, windows);
        create(plan(options));
        entries.restore(ofEntries, parallelism);
        windows.restore(ofWindows, parallelism);
    }

    private Checkpoint checkpoint(OperatorHarness<?, ?> operator) throws Exception {
        Checkpoint checkpoint = operator.checkpoint();
        forward();
        return checkpoint;
    }

    /** Stores a first page for a window, as a release with that format version would have. */
    void storePage(ShardId shard, int version) {
        for (int subtask = 0; subtask < windows.parallelism(); subtask++) {
            if (KeyGroupRangeAssignment.assignKeyToParallelOperator(
                            shard.partition(),
                            OperatorHarness.MAX_PARALLELISM,
                            windows.parallelism())
                    == subtask) {
                var operator = (WindowOperator) windows.subtask(subtask).getOperator();
                operator.store()
                        .putPage(
                                shard,
                                ShardStore.HEADER,
                                new ByteWriter().writeLong(version).toArray());
            }
        }
    }

    void endInput() throws Exception {
        for (var operator : List.of(source.operator(), merge, entries, windows)) {
            operator.endInput();
            forward();
        }
    }

    private void forward() throws Exception {
        RowCodec keys = RowCodec.ofKey(ReadingsTable.SHAPE);
        for (Event event : source.operator().takeOutput()) {
            if (event instanceof Change change) {
                merge.send(KeyedRecord.value(keys.encode(change.row()), change));
            } else {
                OperatorHarness.broadcast(merge, (WatermarkEvent) event);
            }
        }
        for (int subtask = 0; subtask < merge.parallelism(); subtask++) {
            for (Event event : merge.takeOutput(subtask)) {
                entries.sendTo(subtask, event);
            }
        }
        for (KeyedRecord<RowChange> entry : entries.takeOutput()) {
            windows.send(entry);
        }
        for (Event event : windows.takeOutput()) {
            if (event instanceof Change change) {
                apply(resultOf(change.before()), resultOf(change.after()));
            }
        }
    }

    /** Each change must follow from the one before it. */
    private void apply(Result before, Result after) {
        if (before != null) {
            assertThat(table.remove(before.city() + before.start()))
                    .isEqualTo(before)
                    .isNotEqualTo(after);
        }
        if (after != null) {
            assertThat(table.put(after.city() + after.start(), after)).isNull();
        }
    }

    private static Result resultOf(RowData row) {
        return row == null
                ? null
                : new Result(
                        row.getString(0).toString(),
                        row.getTimestamp(7, 3).getMillisecond() / 1000,
                        row.getTimestamp(8, 3).getMillisecond() / 1000,
                        row.getLong(1),
                        row.getLong(2),
                        IntStream.range(3, 7).mapToObj(row::getLong).toList());
    }

    <T> List<T> results(Function<Result, T> columns) {
        return table.values().stream().map(columns).toList();
    }

    /** Each reject as its reason, its stream and the id of its row. */
    List<String> rejects() {
        return Stream.of(earlierRejects, entries.rejects(), windows.rejects())
                .flatMap(List::stream)
                .map(
                        reject ->
                                "%s %s %d"
                                        .formatted(
                                                reject.reason().text(),
                                                reject.stream(),
                                                ReadingsTable.idOf(reject)))
                .toList();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(source, merge, entries, windows);
    }
}
