package io.tidemark.ingest.follow;

import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.flink.SourceChains;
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
final class FormerSourceOperator extends BaseOperator<Report, Report>
        implements SourceChains.Member {
    private static final long serialVersionUID = 1L;

    private final String table;
    private final String inDatabase;
    private transient @Nullable ListState<byte[]> splits;

    FormerSourceOperator(String table) {
        this.table = table;
        this.inDatabase = table + Report.IN_DATABASE;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        if (context.getOperatorStateStore()
                .getRegisteredStateNames()
                .contains(ChangeSource.SPLITS)) {
            splits =
                    context.getOperatorStateStore()
                            .getListState(
                                    new ListStateDescriptor<>(
                                            ChangeSource.SPLITS,
                                            BytePrimitiveArraySerializer.INSTANCE));
        }
    }

    @Override
    protected void process(Report report) throws Exception {
        if (!report.table().equals(table) && !report.table().startsWith(inDatabase)) {
            return;
        }
        if (!(report instanceof Report.Handover handover)) {
            emit(report);
        } else if (splits != null) {
            List<byte[]> all = new ArrayList<>();
            splits.get().forEach(all::add);
            handover.heir().accept(all);
            splits.clear();
        }
    }
}
