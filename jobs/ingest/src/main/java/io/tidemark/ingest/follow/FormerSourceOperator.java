package io.tidemark.ingest.follow;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.BaseOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.jspecify.annotations.Nullable;

/**
 * Picks one table's reports from a shared source. It has the uid under which the last release gave
 * the table a source of its own, so Flink restores that source's splits here, and it hands them on.
 */
final class FormerSourceOperator extends BaseOperator<Report, Report> {
    private static final long serialVersionUID = 1L;

    /** Flink's name for the splits of a source. */
    private static final String SPLITS = "SourceReaderState";

    private final String table;
    private transient @Nullable ListState<byte[]> splits;

    FormerSourceOperator(String table) {
        this.table = table;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        if (context.getOperatorStateStore().getRegisteredStateNames().contains(SPLITS)) {
            splits =
                    context.getOperatorStateStore()
                            .getListState(
                                    new ListStateDescriptor<>(
                                            SPLITS, BytePrimitiveArraySerializer.INSTANCE));
        }
    }

    @Override
    protected void process(Report report) throws Exception {
        if (!report.table().equals(table)) {
            return;
        }
        if (!(report instanceof Report.Handover handover)) {
            emit(report);
        } else if (splits != null) {
            List<byte[]> all = new ArrayList<>();
            splits.get().forEach(all::add);
            if (handover.heir() != null) {
                handover.heir().accept(all);
            } else if (!all.isEmpty()) {
                throw new NonRecoverableException(
                        "the saved state is from a release with a source for each table, and can"
                            + " move to the shared one only while operators are chained. Start once"
                            + " without 'pipeline.operator-chaining.enabled' = 'false'.");
            }
            splits.clear();
        }
    }
}
