package io.tidemark.common.input;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Runs both images of each change through a {@link RowProgram}. A row that leaves the filter
 * becomes a delete, and an update that alters no selected column is dropped. A row on which an
 * expression fails is rejected, where stock Flink would fail the job for ever.
 */
public final class ProjectOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final TableShape input;
    private final RowProgram program;
    private transient RowProgram.Running running;
    private transient BinaryRows rows;

    private ProjectOperator(TableShape input, RowProgram program) {
        this.input = input;
        this.program = program;
    }

    public static DataStream<Event> apply(
            DataStream<Event> changes,
            TableShape input,
            RowProgram program,
            JobContext job,
            String uid) {
        return program.isIdentity()
                ? changes
                : job.rejects()
                        .of(
                                new ProjectOperator(input, program)
                                        .chainedTo(
                                                changes, uid + "/project", EventSerializer.TYPE));
    }

    @Initializer
    @Override
    public void open() throws Exception {
        running = program.start(this);
        rows = new BinaryRows(program.resultType());
    }

    @Override
    protected void process(Event event) throws Exception {
        if (!(event instanceof Change change)) {
            emit(event);
            return;
        }
        BinaryRowData before = keep(running.applyOrSkip(change.before()));
        BinaryRowData after =
                keep(
                        running.applyOrReport(
                                change.after(),
                                detail ->
                                        reject(
                                                Reject.malformed(
                                                        input.name(),
                                                        change.origin(),
                                                        detail,
                                                        new MessageWriter(input).toText(change)))));
        if (!Objects.equals(before, after)) {
            emit(change.withRows(before, after));
        }
    }

    private @Nullable BinaryRowData keep(@Nullable RowData row) {
        return row == null ? null : rows.copyOf(row);
    }

    @Override
    public void close() throws Exception {
        RowProgram.Running.close(running);
        super.close();
    }
}
