package io.tidemark.watermark.operator;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.lateness.LateDataFilterOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.watermark.order.SortableChange;
import io.tidemark.watermark.order.SortableRow;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/** The late-data filter of a stream without a window. It gives each result row its sort key. */
final class SortKeyOperator extends LateDataFilterOperator<SortableRow, KeyedRecord<SortInput>> {
    private final OrderedStream stream;

    private transient RowCodec sourceKey;
    private transient BinaryRows rows;
    private transient ProjectedRowData result;
    private transient ByteWriter scratch;

    SortKeyOperator(OrderedStream stream) {
        super(stream.lateDataSpec());
        this.stream = stream;
    }

    @Initializer
    @Override
    public void open() throws Exception {
        super.open();
        sourceKey = RowCodec.ofKey(stream.lateDataSpec().source());
        rows = new BinaryRows(stream.result().rowType());
        // The projection's own time is dropped. The true one follows its last column, in case the
        // result has room for it.
        int columns = stream.result().rowType().getFieldCount();
        result = ProjectedRowData.from(IntStream.rangeClosed(1, columns).toArray());
        scratch = new ByteWriter();
    }

    @Override
    protected SortableRow hold(TimestampData time, RowData projected, RowData source) {
        scratch.clear().writeTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
        sourceKey.write(source, scratch);
        return new SortableRow(
                new Bytes(scratch.toArray()),
                rows.copyOf(
                        result.replaceRow(new JoinedRowData(projected, GenericRowData.of(time)))));
    }

    @Override
    protected void pass(@Nullable SortableRow removed, @Nullable SortableRow added, Change change) {
        // Beside other subtasks, this one's watermark may be ahead of rows that they have yet to
        // send.
        long watermarkMs = parallelism() == 1 ? lateDataFilter().watermarkMs() : Clocks.UNSET;
        boolean addedByAnEdit =
                missedRows() && stream.lateDataSpec().lateness().options().fillHistory();
        SortableChange sortable =
                new SortableChange(removed, added, change.snapshot(), change.origin());
        SortInput input = new SortInput(sortable, watermarkMs, addedByAnEdit);
        emit(KeyedRecord.value(SortOperator.KEY, input));
    }

    @Override
    protected void pass(WatermarkEvent watermark) {
        emit(KeyedRecord.progress(SortOperator.KEY, watermark));
    }
}
