package io.tidemark.window.operator;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.format.message.MessageWriter;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * A program that computes rows of a result. A row on which it fails is rejected, and has no result.
 */
final class ResultProgram implements AutoCloseable {
    private final TableShape input;
    private final RowProgram.Running running;
    private final BinaryRows rows;
    private final Consumer<Reject> rejects;

    ResultProgram(
            RowProgram program,
            TableShape input,
            AbstractStreamOperator<?> host,
            Consumer<Reject> rejects)
            throws Exception {
        this.input = input;
        this.running = program.start(host);
        this.rows = new BinaryRows(program.resultType());
        this.rejects = rejects;
    }

    static Reject rejectOf(TableShape shape, RowData row, String detail) {
        Change change =
                Change.of(null, new BinaryRows(shape.rowType()).copyOf(row), Origin.computed());
        return new Reject(
                Reject.Reason.MALFORMED,
                shape.name(),
                shape.name(),
                null,
                detail,
                new MessageWriter(shape).toText(change));
    }

    /** An old row was reported when it was new. */
    @Nullable BinaryRowData apply(@Nullable RowData row, boolean isNew) {
        try {
            RowData result =
                    isNew && row != null
                            ? running.applyOrReport(
                                    row, detail -> rejects.accept(rejectOf(input, row, detail)))
                            : running.applyOrSkip(row);
            return result == null ? null : rows.copyOf(result);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws Exception {
        RowProgram.Running.close(running);
    }
}
