package io.tidemark.merge;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Product;
import io.tidemark.common.postgres.TableName;
import io.tidemark.common.settings.Settings;
import io.tidemark.merge.commit.MergeSink;
import io.tidemark.merge.postgres.ColumnTypes;
import io.tidemark.merge.postgres.MergeTarget;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** {@code 'connector' = 'merge'}: a changelog into a database, exactly once. */
public final class MergeConnector implements Connector {
    /** What the target keeps. */
    public enum Strategy {
        UPSERT
    }

    private static final ConfigOption<Strategy> STRATEGY =
            ConfigOptions.key("strategy").enumType(Strategy.class).defaultValue(Strategy.UPSERT);
    private static final ConfigOption<String> EVENT_TIME_COLUMN =
            ConfigOptions.key("event-time-column").stringType().noDefaultValue();
    private static final ConfigOption<Boolean> AUDIT_COLUMNS =
            ConfigOptions.key("audit-columns").booleanType().defaultValue(true);

    @Override
    public String name() {
        return "merge";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(
                Database.URL,
                Database.USERNAME,
                Database.PASSWORD,
                TableName.OPTION,
                STRATEGY,
                EVENT_TIME_COLUMN,
                AUDIT_COLUMNS);
    }

    @Override
    public ChangeSink sink(DeclaredTable table) {
        TableShape shape = table.shape();
        if (!shape.hasKey()) {
            throw table.error(
                    STRATEGY.key(),
                    "an upsert needs a key. Declare PRIMARY KEY (...) NOT ENFORCED.");
        }
        for (RowType.RowField column : shape.rowType().getFields()) {
            if (ColumnTypes.sql(column.getType()).isEmpty()) {
                throw table.error(
                        "connector",
                        "column '"
                                + column.getName()
                                + "' is "
                                + column.getType().asSummaryString()
                                + ", which cannot be stored. Cast it to another type.");
            }
        }
        MergeTarget target =
                new MergeTarget(
                        Database.of(table, Product.POSTGRESQL),
                        TableName.of(table),
                        shape,
                        table.settings().name(),
                        eventTimeColumn(table),
                        table.get(AUDIT_COLUMNS));
        return new MergeSink(
                target,
                table.settings().get(Settings.RESTORE_BEHIND) == Settings.RestoreBehind.REPLAY);
    }

    private static @Nullable String eventTimeColumn(DeclaredTable table) {
        List<String> timestamps =
                table.shape().rowType().getFields().stream()
                        .filter(column -> TableShape.isTimestamp(column.getType()))
                        .map(RowType.RowField::getName)
                        .toList();
        Optional<String> named = table.find(EVENT_TIME_COLUMN);
        if (named.isPresent() && !timestamps.contains(named.get())) {
            throw table.error(
                    EVENT_TIME_COLUMN.key(),
                    "'"
                            + named.get()
                            + "' is not one of its timestamp columns. Name one, or remove the"
                            + " option.");
        }
        return named.or(() -> timestamps.stream().findFirst()).orElse(null);
    }
}
