package io.tidemark.watermark.operator;

import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.RowCodec;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Routed;
import io.tidemark.common.stream.AdmitStep;
import io.tidemark.watermark.order.PlacedChange;
import io.tidemark.watermark.order.PlacedRow;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * Turns the changes that a stream admits into changes of its result, with their places in order.
 */
final class PlaceStep extends AdmitStep<PlacedRow, Routed<Arrival>> {
    private static final long serialVersionUID = 1L;

    private final OrderedStream stream;

    private transient RowCodec sourceKey;
    private transient BinaryRows rows;
    private transient ProjectedRowData result;
    private transient ByteWriter scratch;

    PlaceStep(OrderedStream stream) {
        super(stream.admission());
        this.stream = stream;
    }

    @Initializer
    @Override
    public void open() throws Exception {
        super.open();
        sourceKey = RowCodec.ofKey(stream.admission().source());
        rows = new BinaryRows(stream.result().rowType());
        // The projection's own time is dropped. The true one follows its last column, in case the
        // result has room for it.
        result =
                ProjectedRowData.from(
                        IntStream.rangeClosed(1, stream.result().rowType().getFieldCount())
                                .toArray());
        scratch = new ByteWriter();
    }

    @Override
    protected PlacedRow hold(TimestampData time, RowData projected, RowData source) {
        scratch.clear().writeTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
        sourceKey.write(source, scratch);
        return new PlacedRow(
                new Bytes(scratch.toArray()),
                rows.copyOf(
                        result.replaceRow(new JoinedRowData(projected, GenericRowData.of(time)))));
    }

    @Override
    protected void pass(@Nullable PlacedRow removed, @Nullable PlacedRow added, Change change) {
        // Beside other subtasks, this one's mark may be ahead of rows that they have yet to send.
        long markMs = parallelism() == 1 ? gate().markMs() : Clocks.UNSET;
        boolean addedByAnEdit =
                missedRows() && stream.admission().lateness().options().fillHistory();
        emit(
                Routed.value(
                        SortStep.KEY,
                        new Arrival(
                                new PlacedChange(
                                        removed, added, change.snapshot(), change.origin()),
                                markMs,
                                addedByAnEdit)));
    }

    @Override
    protected void pass(Progress progress) {
        emit(Routed.progress(SortStep.KEY, progress));
    }
}
