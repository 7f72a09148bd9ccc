package io.tidemark.merge.clickhouse;

import io.tidemark.common.error.Refusal;
import io.tidemark.common.postgres.TableLayout;
import io.tidemark.merge.table.Filling;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.Strategy;
import java.util.Optional;
import java.util.stream.Stream;

/** Refuses a table whose engine would keep other rows than the strategy does. */
record EngineFit(MergeTarget target, ClickHouseTable table, TypeNames types) {
    /** In a table that has it and a script that does not, a delete is a row with 1 here. */
    static final String IS_DELETED = "is_deleted";

    static final String PLAIN = "MergeTree";
    static final String REPLACING = "ReplacingMergeTree";

    /** The script's target, with the table's own version column if the script names none. */
    MergeTarget withEngineVersion() {
        return target.strategy() != Strategy.UPSERT || target.versionColumn() != null
                ? target
                : engineVersion()
                        .flatMap(column -> TableLayout.match(column, target.columns()))
                        .map(target::withVersionColumn)
                        .orElse(target);
    }

    void checkEngine() {
        boolean append = target.strategy() == Strategy.APPEND;
        if (!table.engine().equals(append ? PLAIN : REPLACING)) {
            throw refusal(
                    "has the engine "
                            + table.engine()
                            + ", but '"
                            + target.strategy()
                            + "' needs "
                            + (append ? PLAIN : REPLACING)
                            + ". Create it with that engine, or name a new table.");
        }
    }

    void checkColumns(Filling filling) {
        Stream.concat(
                        filling.copied().stream().map(Filling.Copy::column),
                        filling.computed().values().stream())
                .forEach(
                        column -> {
                            if (types.find(column.type()).isEmpty()) {
                                throw refusal(
                                        "has column '"
                                                + column.name()
                                                + "' as "
                                                + column.type()
                                                + ", which cannot be written. Give it a plain type,"
                                                + " such as String, or leave it out of the"
                                                + " script.");
                            }
                        });
        if (target.strategy() != Strategy.APPEND) {
            checkPartitions();
            engineVersion().ifPresent(column -> checkVersion(column, filling));
        }
    }

    private void checkPartitions() {
        for (String column : table.partitionColumns()) {
            if (TableLayout.match(column, target.tableKey()).isEmpty()) {
                throw refusal(
                        "is partitioned by column '"
                                + column
                                + "', which an update may change, and ClickHouse replaces no row in"
                                + " another partition. Add the column to the key on both sides, or"
                                + " partition by the key.");
            }
        }
    }

    private void checkVersion(String column, Filling filling) {
        boolean ours =
                filling.has(OwnColumn.LOAD_VERSION)
                        && filling.column(OwnColumn.LOAD_VERSION).name().equals(column);
        boolean scripts =
                filling.version() != null && filling.version().column().name().equals(column);
        if (!ours && !scripts) {
            throw refusal(
                    "keeps the row with the highest '"
                            + column
                            + "'. Declare that column, and name it in 'version-column'.");
        }
    }

    private Optional<String> engineVersion() {
        return table.engineArguments().stream().findFirst();
    }

    private Refusal refusal(String aboutTable) {
        return target.refusal("table " + table.layout().name() + " " + aboutTable);
    }
}
