package io.tidemark.merge.clickhouse;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Refuses a table whose engine would keep other rows than the strategy does. */
record EngineFit(MergeTarget target, ClickHouseTable table, TypeNames types) {
    /** In a table that has it and a script that does not, a delete is a row with 1 here. */
    static final String IS_DELETED = "is_deleted";

    static final String PLAIN = "MergeTree";
    static final String REPLACING = "ReplacingMergeTree";

    /** The script's target, with the table's own version column if the script names none. */
    MergeTarget withEngineVersion() {
        return target.strategy() != MergeStrategy.UPSERT || target.versionColumn() != null
                ? target
                : engineVersion()
                        .flatMap(column -> Sql.findColumn(column, target.columns()))
                        .map(target::withVersionColumn)
                        .orElse(target);
    }

    /** Refuses the engine of a database or a table that several servers hold. */
    static void demandOneServer(MergeTarget target, String subject, String engine) {
        if (engine.startsWith("Replicated") || engine.startsWith("Shared")) {
            throw target.refusal(
                    "%s has the engine %s, but 'merge' writes only what one server holds: a commit"
                        + " relies on that server's sessions and local tables. Name a table without"
                        + " replicas, in a database with the engine Atomic. ClickHouse Cloud has"
                        + " none, so there write a topic with 'changelog', and load that.",
                    subject, engine);
        }
    }

    void checkEngine() {
        demandOneServer(target, "table " + name(), table.engine());
        String needed = target.strategy() == MergeStrategy.APPEND ? PLAIN : REPLACING;
        if (!table.engine().equals(needed)) {
            throw target.refusal(
                    "table %s has the engine %s, but '%s' needs %s. Create it with that engine, or"
                            + " name a new table.",
                    name(), table.engine(), target.strategy(), needed);
        }
    }

    void checkStored() {
        for (String declared : target.columns()) {
            if (Sql.findColumn(declared, table.ephemeralColumns()).isPresent()) {
                throw target.refusal(
                        "table %s has column '%s' as EPHEMERAL, so its values would not be stored."
                                + " Make it a plain column, or leave it out of the script.",
                        name(), declared);
            }
        }
    }

    Optional<String> warning(ColumnMapping mapping) {
        String warning =
                "its TTL or a constraint could remove or refuse the row that marks a delete, so"
                    + " column '%s' is not used, and each delete is a mutation, which is slow on a"
                    + " large table.";
        return BoundTable.deleteMarker(target, table.layout(), mapping.declared(target))
                .filter(marker -> !table.keepsAnyRow())
                .map(marker -> warning.formatted(marker.name()));
    }

    void checkColumns(ColumnMapping mapping) {
        mapping.copied().forEach(copy -> checkType(copy.column()));
        mapping.computed().values().forEach(this::checkType);
        if (target.strategy() != MergeStrategy.APPEND) {
            checkPartitions();
            checkExpiry(mapping);
            engineVersion().ifPresent(column -> checkVersion(column, mapping));
        }
    }

    private void checkType(TargetColumn column) {
        if (types.find(column.type()).isEmpty()) {
            throw target.refusal(
                    "table %s has column '%s' as %s, which cannot be written. Give it a plain type,"
                            + " such as String, or leave it out of the script.",
                    name(), column.name(), column.type());
        }
    }

    private void checkPartitions() {
        for (String column : table.partitionColumns()) {
            if (Sql.findColumn(column, target.tableKey()).isEmpty()) {
                throw target.refusal(
                        "table %s is partitioned by column '%s', which an update may change, and"
                            + " ClickHouse replaces no row in another partition. Add the column to"
                            + " the key on both sides, or partition by the key.",
                        name(), column);
            }
        }
    }

    /** A TTL works on each part by itself, so no row may expire before the one that it replaced. */
    private void checkExpiry(ColumnMapping mapping) {
        List<TargetColumn> steady = new ArrayList<>();
        target.tableKey().forEach(name -> table.layout().find(name).ifPresent(steady::add));
        if (mapping.version() != null) {
            steady.add(mapping.version().column());
        }
        if (mapping.has(OwnColumn.LOAD_TIME)) {
            steady.add(mapping.column(OwnColumn.LOAD_TIME));
        }
        // It stays 0 in a table with a TTL.
        BoundTable.deleteMarker(target, table.layout(), mapping.declared(target))
                .ifPresent(steady::add);
        for (TargetColumn column : table.layout().columns()) {
            if (!steady.contains(column)
                    && table.expiry().stream().anyMatch(rule -> rule.reads(column.name()))) {
                throw target.refusal(
                        "table %s has a TTL by column '%s', which an update may change. If the new"
                            + " row expires first, ClickHouse shows the row that it replaced again."
                            + " Let the TTL read only the key, the 'version-column' or load_time,"
                            + " or run ALTER TABLE ... REMOVE TTL.",
                        name(), column.name());
            }
        }
    }

    private void checkVersion(String column, ColumnMapping mapping) {
        boolean ours =
                mapping.has(OwnColumn.LOAD_VERSION)
                        && mapping.nameOf(OwnColumn.LOAD_VERSION).equals(column);
        boolean scripts =
                mapping.version() != null && mapping.version().column().name().equals(column);
        if (!ours && !scripts) {
            throw target.refusal(
                    "table %s keeps the row with the highest '%s'. Declare that column, and name it"
                            + " in 'version-column'.",
                    name(), column);
        }
    }

    private Optional<String> engineVersion() {
        return table.engineArguments().stream().findFirst();
    }

    private TableName name() {
        return table.layout().name();
    }
}
