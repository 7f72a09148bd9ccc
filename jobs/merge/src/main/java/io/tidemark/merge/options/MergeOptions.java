package io.tidemark.merge.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.VersionColumn;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TypeFamily;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads the options of a {@code merge} table, and refuses those that do not go together. */
public final class MergeOptions {
    private static final ConfigOption<MergeStrategy> STRATEGY =
            ConfigOptions.key("strategy")
                    .enumType(MergeStrategy.class)
                    .noDefaultValue()
                    .withDescription(
                            "What the table [keeps](#strategies): the latest row of each key, every"
                                + " event, or every version of each row. `upsert` and `snapshot`"
                                + " need a primary key. Default: `upsert` with a key, else"
                                + " `append`.");
    private static final ConfigOption<AppendUpdates> UPDATES =
            ConfigOptions.key("updates")
                    .enumType(AppendUpdates.class)
                    .defaultValue(AppendUpdates.REFUSE)
                    .withDescription(
                            "What `append` does with an update or a delete. `refuse` stops the job,"
                                + " `reject` sends the change to the rejects, and `store` keeps it"
                                + " as a row, in a table without a key. The other strategies refuse"
                                + " this option. Default: `refuse`, but `store` in [a whole"
                                + " database](mirror.md).");
    private static final ConfigOption<Duration> HISTORY =
            ConfigOptions.key("history")
                    .durationType()
                    .defaultValue(Duration.ofDays(7))
                    .withDescription(
                            "How long replaced versions and tombstones are kept. Once a tombstone"
                                + " is gone, an old version can bring its row back. More than 50"
                                + " years counts as 50. `append` refuses this option.");
    private static final ConfigOption<Duration> LEDGER_HISTORY =
            ConfigOptions.key("ledger-history")
                    .durationType()
                    .defaultValue(Duration.ofDays(30))
                    .withDescription(
                            "How long the ledger keeps its record of each commit. `append` and"
                                + " `snapshot` cannot replay from [state that is"
                                + " older](guarantees.md#older-state). More than 50 years counts as"
                                + " 50.");
    private static final ConfigOption<String> EVENT_TIME_COLUMN =
            ConfigOptions.key("event-time-column")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The column that the audit column `event_time` copies. A column that is"
                                    + " not a timestamp is refused. Default: the first timestamp"
                                    + " column.");
    private static final ConfigOption<Boolean> AUDIT_COLUMNS =
            ConfigOptions.key("audit-columns")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Adds the four audit columns below to a table that the job creates, and"
                                    + " fills them in any table that has them. Default: `true`, but"
                                    + " `false` in [a whole database](mirror.md).");

    private static final ConfigOption<DeletePolicy> DELETES =
            ConfigOptions.key("deletes")
                    .enumType(DeletePolicy.class)
                    .defaultValue(DeletePolicy.APPLY)
                    .withDescription(
                            "What a [delete](#deletes) does. `ignore` keeps the row as it is."
                                + " `mark` keeps it and sets `deleted_at`, and needs `upsert`.");

    public static final List<ConfigOption<?>> ALL =
            List.of(
                    Database.URL,
                    Database.USERNAME,
                    Database.PASSWORD,
                    TableName.OPTION,
                    STRATEGY,
                    DELETES,
                    UPDATES,
                    Connector.VERSION_COLUMN.withDescription(
                            "A column outside the key that holds the row's [version](#versions). A"
                                    + " lower version never replaces a higher one in the target."
                                    + " `append` refuses this option."),
                    HISTORY,
                    LEDGER_HISTORY,
                    EVENT_TIME_COLUMN,
                    AUDIT_COLUMNS);

    /** A longer time would reach back past the dates that some databases have. */
    private static final Duration FOR_EVER = Duration.ofDays(50 * 365);

    /** PostgreSQL's limit of 63 bytes, less the view's suffix {@code _current}. */
    private static final int MAX_SNAPSHOT_NAME_BYTES = 55;

    private MergeOptions() {}

    public static MergeTarget targetOf(DeclaredTable table) {
        TableShape shape = table.shape();
        for (RowType.RowField column : shape.rowType().getFields()) {
            if (TypeFamily.of(column.getType()).isEmpty()) {
                throw table.error(
                        "connector",
                        "column '%s' is %s, which cannot be stored. Cast it to another type."
                                .formatted(column.getName(), column.getType().asSummaryString()));
            }
        }
        MergeStrategy strategy = strategyOf(table);
        OptionalInt version = VersionColumn.of(table);
        MergeTarget target =
                new MergeTarget(
                        Database.of(table, DatabaseProduct.values()),
                        TableName.of(table),
                        shape,
                        table.settings().name(),
                        strategy,
                        table.get(UPDATES),
                        version.isPresent()
                                ? shape.rowType().getFieldNames().get(version.getAsInt())
                                : null,
                        Collections.min(List.of(table.get(HISTORY), FOR_EVER)),
                        Collections.min(List.of(table.get(LEDGER_HISTORY), FOR_EVER)),
                        eventTimeColumn(table),
                        table.get(AUDIT_COLUMNS),
                        table.get(DELETES),
                        Map.of(),
                        null);
        checkNames(table, target);
        return target;
    }

    /** A target of which only the database and the name are known. */
    public static MergeTarget placeOf(DeclaredTable table) {
        return new MergeTarget(
                Database.of(table, DatabaseProduct.values()),
                TableName.of(table),
                table.shape(),
                table.settings().name(),
                MergeStrategy.UPSERT,
                AppendUpdates.REFUSE,
                null,
                FOR_EVER,
                FOR_EVER,
                null,
                false,
                DeletePolicy.APPLY,
                Map.of(),
                null);
    }

    /**
     * The options that the tables of a whole database get, or one of them. Only its shape is no
     * real one.
     */
    public static MergeTarget templateOf(DeclaredTable table) {
        for (ConfigOption<String> column : List.of(Connector.VERSION_COLUMN, EVENT_TIME_COLUMN)) {
            if (table.find(column).isPresent()) {
                throw table.error(
                        column.key(),
                        "the copy of a whole database takes no '%s'. Remove it."
                                .formatted(column.key()));
            }
        }
        Map<String, String> options = new HashMap<>(Map.of(AUDIT_COLUMNS.key(), "false"));
        if (table.get(STRATEGY) == MergeStrategy.APPEND) {
            options.put(UPDATES.key(), AppendUpdates.STORE.toString());
        }
        options.putAll(table.options());
        DeclaredTable all = table.withOptions(options);
        return targetOf(
                all.withShape(
                        new TableShape(
                                table.shape().name(),
                                RowType.of(new IntType()),
                                all.get(UPDATES) == AppendUpdates.STORE ? List.of() : List.of(0))));
    }

    private static MergeStrategy strategyOf(DeclaredTable table) {
        boolean keyed = table.shape().hasKey();
        MergeStrategy strategy =
                table.find(STRATEGY).orElse(keyed ? MergeStrategy.UPSERT : MergeStrategy.APPEND);
        if (strategy != MergeStrategy.APPEND && !keyed) {
            throw table.error(
                    STRATEGY.key(),
                    "'" + strategy + "' needs a key. Declare PRIMARY KEY (...) NOT ENFORCED.");
        } else if (strategy != MergeStrategy.APPEND && table.find(UPDATES).isPresent()) {
            throw table.error(
                    UPDATES.key(),
                    "'%s' applies updates, and 'updates' is only for 'append'. Remove it."
                            .formatted(strategy));
        } else if (keyed && table.get(UPDATES) == AppendUpdates.STORE) {
            throw table.error(
                    UPDATES.key(),
                    "a row's stored changes would all have its key. Remove the PRIMARY KEY.");
        }
        if (strategy != MergeStrategy.UPSERT && table.get(DELETES) == DeletePolicy.MARK) {
            throw table.error(
                    DELETES.key(),
                    "'mark' is only for 'upsert', which needs a key. '%s' has its own way to keep a deleted row. Remove 'deletes'."
                            .formatted(strategy));
        }
        for (ConfigOption<?> option : List.of(Connector.VERSION_COLUMN, HISTORY)) {
            if (strategy == MergeStrategy.APPEND && table.find(option).isPresent()) {
                throw table.error(
                        option.key(),
                        "'append' replaces no row, so '"
                                + option.key()
                                + "' has no effect. Remove it, or use 'upsert' or 'snapshot' with a"
                                + " key.");
            }
        }
        return strategy;
    }

    private static void checkNames(DeclaredTable table, MergeTarget target) {
        for (OwnColumn own : target.neededColumns()) {
            String fault =
                    "is one that '" + target.fillerOf(own) + "' fills itself. Remove or rename it.";
            refuseColumn(table, target, own.columnName(), fault);
        }
        for (String own : StagedChange.COLUMNS) {
            refuseColumn(table, target, own, "has a name that the stage table needs. Rename it.");
        }
        if (target.strategy() == MergeStrategy.SNAPSHOT
                && target.table().table().getBytes(UTF_8).length > MAX_SNAPSHOT_NAME_BYTES) {
            throw table.error(
                    TableName.OPTION.key(),
                    "the name leaves no room for that of its view, which adds '_current'. Use at"
                            + " most "
                            + MAX_SNAPSHOT_NAME_BYTES
                            + " bytes.");
        }
    }

    private static void refuseColumn(
            DeclaredTable table, MergeTarget target, String name, String fault) {
        Optional<String> column = Sql.findColumn(name, target.columns());
        if (column.isPresent()) {
            throw table.columnError(column.get(), fault);
        }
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
                    "'%s' is not one of its timestamp columns. Name one, or remove the option."
                            .formatted(named.get()));
        }
        return named.or(() -> timestamps.stream().findFirst()).orElse(null);
    }
}
