package io.tidemark.common.sql;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.TransformationSinkProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A sink that writes nothing. It captures a planned query's last operator, for us to read from. */
final class TapSink implements DynamicTableSink {
    private final boolean upsert;
    private boolean insertOnly = true;
    private @Nullable Transformation<RowData> input;

    /** With {@code upsert}, the planner makes the rows unique by the key, if they are not. */
    TapSink(boolean upsert) {
        this.upsert = upsert;
    }

    Transformation<RowData> input() {
        return requireNonNull(input);
    }

    boolean insertOnly() {
        return insertOnly;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        // Flink 2.2 also asks once with all kinds, in DuplicateChangesInferRule, which clears this.
        insertOnly &= requested.containsOnly(RowKind.INSERT);
        return upsert ? ChangelogMode.upsert(false) : ChangelogMode.all();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        return (TransformationSinkProvider)
                sink -> {
                    input = sink.getInputTransformation();
                    // A throwaway, since the planner registers what we return as a sink.
                    return new UnionTransformation<>(List.of(input));
                };
    }

    @Override
    public DynamicTableSink copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return "tidemark";
    }
}
