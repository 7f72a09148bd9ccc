package io.tidemark.common.sql;

import io.tidemark.common.input.TableInput;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** Takes an input's place while a query is planned only to see its shape. */
final class PlaceholderSource extends Transformation<RowData> {
    final TableInput input;

    PlaceholderSource(TableInput input) {
        super("stand-in", InternalTypeInfo.ofFields(), 1, false);
        this.input = input;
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
