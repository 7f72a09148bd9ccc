package io.tidemark.bench.merge;

import io.tidemark.bench.support.GeneratedRows;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.table.data.GenericRowData;

/** A table {@code (id, v)} whose n-th change sets the row n modulo 'keys' to n. */
public final class CountingConnector implements Connector {
    private static final ConfigOption<Long> CHANGES =
            ConfigOptions.key("changes")
                    .longType()
                    .defaultValue(1L)
                    .withDescription("The input ends after this many changes.");
    private static final ConfigOption<Long> KEYS =
            ConfigOptions.key("keys")
                    .longType()
                    .defaultValue(1L)
                    .withDescription("The changes cycle through this many ids.");

    @Override
    public String name() {
        return "counting";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(CHANGES, KEYS);
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        long keys = table.get(KEYS);
        var inserts = new GeneratedRows.Inserts(table, n -> GenericRowData.of(n % keys, n));
        return new GeneratedRows(
                new DataGeneratorSource<>(inserts, table.get(CHANGES), EventSerializer.TYPE),
                "the numbers");
    }
}
