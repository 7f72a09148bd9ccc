package io.tidemark.common.flink;

import io.tidemark.common.error.Causes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A projection and filter that Flink SQL has compiled, to be called like a function.
 *
 * <p>SQL operators pass bare rows: they split an update in two, and lose where a row came from and
 * whether a snapshot found it. Running their generated code inside our own operators keeps all of
 * that, for any expression and through any view that only projects and filters.
 *
 * @param calcs the planner's operators, in order; none if rows pass unchanged
 */
public record RowProgram(List<StreamOperatorFactory<RowData>> calcs, RowType resultType)
        implements Serializable {
    public boolean isIdentity() {
        return calcs.isEmpty();
    }

    public Running start(AbstractStreamOperator<?> host) throws Exception {
        Running running = new Running();
        for (StreamOperatorFactory<RowData> calc : calcs) {
            running.add(calc, host);
        }
        return running;
    }

    /** A program that has been opened in a task. */
    public static final class Running {
        private final List<OneInputStreamOperator<RowData, RowData>> operators = new ArrayList<>();
        private final StreamRecord<RowData> input = new StreamRecord<>(null);
        private @Nullable RowData last;

        @SuppressWarnings("unchecked") // A task's type argument is that of its last operator only.
        private void add(StreamOperatorFactory<RowData> calc, AbstractStreamOperator<?> host)
                throws Exception {
            OneInputStreamOperator<RowData, RowData> operator =
                    StreamOperatorFactoryUtil
                            .<RowData, OneInputStreamOperator<RowData, RowData>>createOperator(
                                    calc,
                                    (StreamTask<RowData, ?>) host.getContainingTask(),
                                    host.getOperatorConfig(),
                                    new LocalOutput<>(row -> last = row),
                                    null)
                            .f0;
            operator.open();
            operators.add(operator);
        }

        private @Nullable RowData apply(RowData row) throws Exception {
            RowData current = row;
            for (int i = 0; current != null && i < operators.size(); i++) {
                last = null;
                operators.get(i).processElement(input.replace(current));
                current = last;
            }
            return current;
        }

        /**
         * The result, valid until the next call; or null if there is no row, if it is filtered out,
         * or if an expression fails on it, which is reported.
         */
        public @Nullable RowData applyOrReport(@Nullable RowData row, Consumer<String> failure)
                throws Exception {
            try {
                return row == null ? null : apply(row);
            } catch (RuntimeException e) {
                failure.accept("an expression failed on it: " + Causes.describe(e));
                return null;
            }
        }

        /** For an old image. If it fails, it was rejected when it was new, and never applied. */
        public @Nullable RowData applyOrSkip(@Nullable RowData row) throws Exception {
            return applyOrReport(row, failure -> {});
        }

        public static void close(@Nullable Running running) throws Exception {
            if (running != null) {
                for (OneInputStreamOperator<RowData, RowData> operator : running.operators) {
                    operator.close();
                }
            }
        }
    }
}
