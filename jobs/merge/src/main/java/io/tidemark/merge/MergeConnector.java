package io.tidemark.merge;

import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.merge.commit.MergeSink;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.options.MergeOptions;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;

/** {@code 'connector' = 'merge'}: a changelog into a database, exactly once. */
public final class MergeConnector implements Connector {
    @Override
    public String name() {
        return "merge";
    }

    @Override
    public boolean reads() {
        return false;
    }

    @Override
    public List<ConfigOption<?>> options() {
        return MergeOptions.ALL;
    }

    @Override
    public Optional<DatabaseCatalog> catalog() {
        return Optional.of(new TargetCatalog());
    }

    @Override
    public ChangeSink sink(DeclaredTable table) {
        return new MergeSink(TargetDialects.of(table), table.settings().replaysIfBehind(), null);
    }
}
