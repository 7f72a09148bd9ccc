package io.tidemark.window.operator;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.engine.ResultRow;
import io.tidemark.window.engine.ResultRow.Gap;
import io.tidemark.window.engine.ResultRow.Window;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Runs the engine's windows through the select list, and gives the empty ones their values. */
final class ResultRows {
    private static final int WINDOW_COLUMNS = 4;

    private final ResultShape shape;
    private final RowProgram.Running select;
    private final RowProgram.@Nullable Running emptySelect;
    private final RowCodec partitionKeys;
    private final List<Aggregate> aggregates;
    private final RowCodec[] results;
    private final BinaryRows rows;
    private final RowData.FieldGetter[] getters;

    ResultRows(WindowStream stream, AbstractStreamOperator<?> host) throws Exception {
        this.shape = stream.result();
        RowType windows = shape.windows().rowType();
        RowType result = shape.select().resultType();
        this.select = shape.select().start(host);
        this.emptySelect = shape.emptySelect() == null ? null : shape.emptySelect().start(host);
        this.partitionKeys = RowCodec.ofRange(windows, 0, stream.partitionKeys());
        this.aggregates = stream.spec().aggregates();
        this.results = new RowCodec[aggregates.size()];
        Arrays.setAll(results, i -> new RowCodec(windows, List.of(stream.partitionKeys() + i)));
        this.rows = new BinaryRows(result);
        this.getters = new RowData.FieldGetter[result.getFieldCount()];
        Arrays.setAll(
                getters, column -> RowData.createFieldGetter(result.getTypeAt(column), column));
    }

    /**
     * Null if there is no window; or if an aggregate overflows or an expression fails, which is
     * reported.
     */
    @Nullable BinaryRowData of(
            Bytes partition, @Nullable ResultRow window, Consumer<Reject> failures)
            throws Exception {
        if (window == null) {
            return null;
        }
        GenericRowData input = input(partition, window);
        String overflow = window instanceof Window emitted ? readAggregates(emitted, input) : null;
        if (overflow != null) {
            failures.accept(rejectOf(input, overflow));
            return null;
        }
        RowData selected =
                (window instanceof Gap ? requireNonNull(emptySelect) : select)
                        .applyOrReport(input, detail -> failures.accept(rejectOf(input, detail)));
        if (selected == null) {
            return null;
        }
        BinaryRowData row = rows.copyOf(selected);
        return window instanceof Gap gap && (gap.previous() != null || gap.next() != null)
                ? filled(row, partition, gap)
                : row;
    }

    BinaryRowData withNulls(RowData row, List<Integer> columns) {
        GenericRowData copy = new GenericRowData(getters.length);
        for (int column = 0; column < getters.length; column++) {
            copy.setField(column, columns.contains(column) ? null : valueOf(row, column));
        }
        return rows.copyOf(copy);
    }

    private GenericRowData input(Bytes partition, ResultRow window) {
        GenericRowData row = new GenericRowData(shape.windows().rowType().getFieldCount());
        partitionKeys.read(new ByteReader(partition.array()), row);
        int column = row.getArity() - WINDOW_COLUMNS;
        if (window.start().ms() <= LateDataFilterSpec.NULL_TIME_MS) {
            return row;
        }
        row.setField(
                column,
                TimestampData.fromEpochMillis(window.start().ms(), window.start().nanoOfMs()));
        row.setField(
                column + 1,
                TimestampData.fromEpochMillis(window.end().ms(), window.end().nanoOfMs()));
        row.setField(
                column + 2,
                window.end().ms()
                        - window.start().ms()
                        - (window.end().nanoOfMs() < window.start().nanoOfMs() ? 1 : 0));
        row.setField(column + 3, window instanceof Window emitted ? emitted.sequence() : 0);
        return row;
    }

    /** An aggregate that has overflowed stays NULL in the row. Gives the first one's fault. */
    private @Nullable String readAggregates(Window window, GenericRowData row) {
        ByteReader in = new ByteReader(window.values().array());
        String overflow = null;
        for (int i = 0; i < results.length; i++) {
            if (aggregates.get(i).overflows(in)) {
                String fault = aggregates.get(i).readOverflow(in);
                overflow = overflow == null ? fault : overflow;
            } else {
                results[i].read(in, row);
            }
        }
        return overflow;
    }

    private BinaryRowData filled(BinaryRowData empty, Bytes partition, Gap gap) throws Exception {
        RowData previous = of(partition, gap.previous(), alreadyReported -> {});
        RowData next = of(partition, gap.next(), alreadyReported -> {});
        GenericRowData row = new GenericRowData(getters.length);
        for (int column = 0; column < getters.length; column++) {
            row.setField(column, valueOf(empty, column));
        }
        for (int column : shape.filled()) {
            Window from = gap.previous();
            Window to = gap.next();
            row.setField(
                    column,
                    from == null || to == null
                            ? valueOf(from == null ? next : previous, column)
                            : Interpolation.between(
                                    valueOf(previous, column),
                                    valueOf(next, column),
                                    gap.start().ms() - from.start().ms(),
                                    to.start().ms() - from.start().ms(),
                                    shape.select().resultType().getTypeAt(column)));
        }
        return rows.copyOf(row);
    }

    private @Nullable Object valueOf(@Nullable RowData row, int column) {
        return row == null ? null : getters[column].getFieldOrNull(row);
    }

    private Reject rejectOf(RowData input, String detail) {
        return ResultProgram.rejectOf(shape.windows(), input, detail);
    }

    void close() throws Exception {
        RowProgram.Running.close(select);
        RowProgram.Running.close(emptySelect);
    }
}
