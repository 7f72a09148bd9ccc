package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.engine.Lookback;
import io.tidemark.window.engine.PreviousRows;
import io.tidemark.window.engine.ResultRow;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.engine.ShardStore;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.tree.HeapBudget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code HAVING} and {@code lag} to the rows of a stream's windows, filled ones included.
 */
final class ShownWindows implements AutoCloseable {
    // An entry starts with its window's start, end and sequence.
    private static final int START = 0;
    private static final int END = 1;
    private static final int SEQUENCE = 2;
    private static final int WINDOW_COLUMNS = 3;

    private final ResultShape.LastSteps steps;
    private final ResultProgram filter;
    private final ResultProgram finish;
    private final BiConsumer<@Nullable BinaryRowData, @Nullable BinaryRowData> changes;
    private final RowCodec filtered;
    private final RowCodec lagged;
    private final PreviousRows previous;
    private final Map<Bytes, Long> finalBeforeMs = new HashMap<>();

    ShownWindows(
            WindowStream stream,
            AbstractStreamOperator<?> host,
            ShardStore store,
            BiConsumer<@Nullable BinaryRowData, @Nullable BinaryRowData> changes,
            Consumer<Reject> rejects)
            throws Exception {
        this.steps = requireNonNull(stream.result().last());
        String name = stream.result().windows().name();
        this.filter =
                new ResultProgram(
                        steps.filter(),
                        new TableShape(name, stream.result().select().resultType(), List.of()),
                        host,
                        rejects);
        this.finish =
                new ResultProgram(
                        steps.finish(),
                        new TableShape(name, steps.lagged(), List.of()),
                        host,
                        rejects);
        this.changes = changes;
        int width = steps.filter().resultType().getFieldCount();
        this.filtered = RowCodec.ofRange(steps.lagged(), 0, width);
        this.lagged = RowCodec.ofRange(steps.lagged(), 0, width + steps.lags());
        List<Lookback> lookbacks =
                IntStream.range(WINDOW_COLUMNS + width - steps.lags(), WINDOW_COLUMNS + width)
                        .mapToObj(
                                column ->
                                        new Lookback(
                                                Lookback.Kind.NEIGHBOUR,
                                                new Aggregate.Argument(column, NumberKind.NONE, 0)))
                        .toList();
        this.previous =
                new PreviousRows(
                        new PreviousRows.Spec(
                                lookbacks,
                                WINDOW_COLUMNS + width,
                                List.of(stream.spec().keyedByEnd() ? END : START, SEQUENCE)),
                        PreviousRows.OF_WINDOWS,
                        store,
                        HeapBudget.Limits.DEFAULT,
                        (partition, removed, added) -> finish(rowOf(removed), rowOf(added)));
    }

    /** Takes a window's old and new row, each with its bounds. */
    void change(
            Bytes partition,
            @Nullable ResultRow before,
            @Nullable RowData old,
            @Nullable ResultRow after,
            @Nullable RowData now) {
        BinaryRowData removed = filter.apply(old, false);
        BinaryRowData added = filter.apply(now, true);
        if (steps.lags() == 0) {
            finish(removed, added);
        } else if (removed != null || added != null) {
            previous.apply(
                    partition,
                    new RowChange(
                            entryOf(before, removed), entryOf(after, added), false, Clocks.UNSET));
        }
    }

    void finalBefore(Bytes partition, long startMs) {
        if (steps.lags() > 0) {
            finalBeforeMs.merge(partition, startMs, Math::max);
        }
    }

    /** Final windows are freed only if the engine has given every window that is due. */
    void flush(boolean isUpToDate) {
        if (isUpToDate) {
            finalBeforeMs.keySet().forEach(previous::visit);
            previous.flush(partition -> finalBeforeMs.getOrDefault(partition, TimeRange.BEGINNING));
            finalBeforeMs.clear();
        } else {
            previous.flush(partition -> TimeRange.BEGINNING);
        }
    }

    private void finish(@Nullable RowData removed, @Nullable RowData added) {
        changes.accept(finish.apply(removed, false), finish.apply(added, true));
    }

    private byte @Nullable [] entryOf(@Nullable ResultRow window, @Nullable RowData row) {
        if (window == null || row == null) {
            return null;
        }
        ByteWriter entry = window.end().write(window.start().write(new ByteWriter()));
        filtered.write(
                row,
                entry.writeLong(
                        window instanceof ResultRow.Window emitted ? emitted.sequence() : 0));
        return entry.toArray();
    }

    private @Nullable RowData rowOf(byte @Nullable [] entry) {
        if (entry == null) {
            return null;
        }
        GenericRowData row = new GenericRowData(steps.lagged().getFieldCount());
        lagged.read(Entry.value(entry, WINDOW_COLUMNS), row);
        return row;
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(filter, finish);
    }
}
