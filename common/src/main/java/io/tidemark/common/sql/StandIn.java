package io.tidemark.common.sql;

import io.tidemark.common.feed.Feed;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** Takes a feed's place while a query is planned only to see its shape. */
final class StandIn extends Transformation<RowData> {
    final Feed feed;

    StandIn(Feed feed) {
        super("stand-in", InternalTypeInfo.ofFields(), 1, false);
        this.feed = feed;
    }

    @Override
    protected List<Transformation<?>> getTransitivePredecessorsInternal() {
        return List.of(this);
    }

    @Override
    public List<Transformation<?>> getInputs() {
        return List.of();
    }
}
