package io.tidemark.merge;

import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.MirrorSink;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.settings.Settings;
import io.tidemark.merge.commit.MergeSink;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.mirror.MirrorMergeSink;
import io.tidemark.merge.mirror.MirrorTarget;
import io.tidemark.merge.options.MergeOptions;
import io.tidemark.merge.table.MergeTarget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    @Override
    public MirrorSink mirrorSink(
            DeclaredTable database, String source, Map<String, DeclaredTable> presets) {
        Map<String, MergeTarget> own = new HashMap<>();
        presets.forEach((table, preset) -> own.put(table, MergeOptions.templateOf(preset)));
        Settings settings = database.settings();
        MergeTarget template =
                MergeOptions.templateOf(
                        database.withOptions(
                                new TargetCatalog().optionsOf("any", database.options())));
        return new MirrorMergeSink(
                new MirrorTarget(
                        ResourceNames.of("mirror", settings.name(), source),
                        template,
                        own,
                        settings.get(Settings.STALE_ROWS)),
                settings.replaysIfBehind());
    }
}
