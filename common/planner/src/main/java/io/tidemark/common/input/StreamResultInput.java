package io.tidemark.common.input;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A stream's result. SQL reads its visible columns. Other streams read {@link #clocked}, whose rows
 * also hold the event time if that was not selected, and whose clock is the stream's watermark.
 */
public final class StreamResultInput extends ChangeInput {
    private final EventTimeInput clocked;
    private final ChangeInput whole;
    private final int timeColumn;
    private final String uid;

    /** The columns of {@code whole} are the visible ones, and perhaps the event time after them. */
    public StreamResultInput(ChangeInput whole, int visibleColumns, int timeColumn, String uid) {
        super(
                new TableShape(
                        whole.shape().name(),
                        new RowType(whole.shape().rowType().getFields().subList(0, visibleColumns)),
                        whole.shape().key()));
        this.whole = whole;
        this.timeColumn = timeColumn;
        this.uid = uid;
        this.clocked =
                new EventTimeInput(whole.shape()) {
                    @Override
                    protected DataStream<Event> build() {
                        return new ResultWatermarkOperator(clocks(), whole.startsOver().isPresent())
                                .chainedTo(
                                        whole.changes(), uid + "/mark-clock", EventSerializer.TYPE);
                    }
                };
        startingOver(whole.startsOver());
        clocked.startingOver(whole.startsOver());
        descendingFrom(whole.ancestry());
        clocked.descendingFrom(whole.ancestry());
    }

    public EventTimeInput clocked() {
        return clocked;
    }

    /** Where the event time stands in the rows of {@link #clocked}. */
    public int timeColumn() {
        return timeColumn;
    }

    @Override
    protected DataStream<Event> build() {
        return visible(whole.changes(), uid);
    }

    /** Drops the event time from rows of {@link #clocked}, if it was not selected. */
    DataStream<Event> visible(DataStream<Event> changes, String reader) {
        return shape().rowType().getFieldCount() == whole.shape().rowType().getFieldCount()
                ? changes
                : new LeadingColumnsOperator(shape().rowType())
                        .chainedTo(changes, reader + "/visible", EventSerializer.TYPE);
    }

    private static final class LeadingColumnsOperator extends BaseOperator<Event, Event> {
        private final RowType kept;
        private transient BinaryRows rows;
        private transient ProjectedRowData leading;

        LeadingColumnsOperator(RowType kept) {
            this.kept = kept;
        }

        @Initializer
        @Override
        public void open() {
            rows = new BinaryRows(kept);
            leading = ProjectedRowData.from(IntStream.range(0, kept.getFieldCount()).toArray());
        }

        @Override
        protected void process(Event event) {
            if (!(event instanceof Change change)) {
                emit(event);
                return;
            }
            Change narrow = change.withRows(narrow(change.before()), narrow(change.after()));
            if (!Objects.equals(narrow.before(), narrow.after())) {
                emit(narrow);
            }
        }

        private @Nullable BinaryRowData narrow(@Nullable BinaryRowData row) {
            return row == null ? null : rows.copyOf(leading.replaceRow(row));
        }
    }

    /** The event time's name, also if the column is not visible. */
    public String timeName() {
        return clocked().shape().rowType().getFieldNames().get(timeColumn());
    }
}
