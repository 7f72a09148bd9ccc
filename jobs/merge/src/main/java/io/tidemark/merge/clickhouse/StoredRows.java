package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows and tombstones of a target, by their keys. The keys in question go into a small table,
 * since a statement's text has a limit and a mutation sees no temporary table.
 */
final class StoredRows {
    private final MergeTarget target;
    private final ClickHouseSession session;
    private final OwnTables tables;
    private final BoundTable table;
    private final TableName keyTable;
    private final String targetName;
    private final String key;
    private final String chosenKeys;
    private final String isChosen;
    private final boolean snapshot;

    StoredRows(MergeTarget target, ClickHouseSession session, OwnTables tables, BoundTable table) {
        this.target = target;
        this.session = session;
        this.tables = tables;
        this.table = table;
        this.keyTable = tables.keys();
        this.targetName = session.name(tables.target());
        this.key = session.quoteAll(table.keyNames());
        this.chosenKeys =
                " IN (SELECT %s FROM %s)"
                        .formatted(table.comparableAliases(), session.name(keyTable));
        this.isChosen = "(" + table.comparableKey() + ")" + chosenKeys;
        this.snapshot = table.has(OwnColumn.VALID_TO);
    }

    /** No mutation may be running, since it would read the table. */
    void createKeyTable() throws SQLException {
        if (target.shape().hasKey()) {
            session.drop(keyTable);
            String columns = String.join(", ", table.mapping().keyDefinitions());
            if (snapshot) {
                columns += ", valid_from " + table.mapping().column(OwnColumn.VALID_FROM).type();
            }
            session.execute(
                    "CREATE TABLE %s (%s) ENGINE = Log".formatted(session.name(keyTable), columns));
        }
    }

    /** Fills the key table, which the following reads and deletes select by. */
    void choose(Collection<List<@Nullable Object>> keys) throws SQLException {
        session.execute("TRUNCATE TABLE " + session.name(keyTable));
        session.insert(keyTable, table.mapping().keyAliases(), table.keyTypes(), keys);
    }

    Set<List<@Nullable Object>> keysThatExist() throws SQLException {
        String selection =
                "%1$s FROM %2$s WHERE %3$s GROUP BY %1$s".formatted(key, targetName, isChosen);
        return new HashSet<>(session.read(selection, table.keyTypes()));
    }

    /** The newest row of each key. */
    Map<List<@Nullable Object>, List<@Nullable Object>> rows() throws SQLException {
        Map<List<@Nullable Object>, List<@Nullable Object>> rows = new HashMap<>();
        String columns = session.quoteAll(table.names());
        String selection = columns + " FROM " + targetName + " FINAL WHERE " + isChosen;
        if (snapshot) {
            selection +=
                    " ORDER BY %s DESC LIMIT 1 BY %s"
                            .formatted(name(OwnColumn.VALID_FROM), table.comparableKey());
        }
        session.read(selection, table.types()).forEach(row -> rows.put(table.keyOf(row), row));
        return rows;
    }

    /** The highest deleted version of each key. */
    Map<List<@Nullable Object>, Object> tombstones() throws SQLException {
        Map<List<@Nullable Object>, Object> versions = new HashMap<>();
        int last = table.keyTypes().size();
        String from = session.name(tables.tombstones());
        String selection =
                "%s, version FROM %s WHERE (%s)%s AND version IS NOT NULL ORDER BY version"
                        .formatted(table.keyAliases(), from, table.comparableAliases(), chosenKeys);
        List<ValueType> types = new ArrayList<>(table.keyTypes());
        types.add(table.versionType());
        session.read(selection, types)
                .forEach(row -> versions.put(row.subList(0, last), requireNonNull(row.get(last))));
        return versions;
    }

    /** Each has the key, the row's version and the commit's. */
    void addTombstones(List<List<@Nullable Object>> tombstones) throws SQLException {
        List<String> names = new ArrayList<>(table.mapping().keyAliases());
        Collections.addAll(names, "version", "load_version");
        List<ValueType> types = new ArrayList<>(table.keyTypes());
        Collections.addAll(types, table.versionType(), new ValueType.Int64());
        session.insert(tables.tombstones(), names, types, tombstones);
    }

    void insert(List<List<@Nullable Object>> rows) throws SQLException {
        session.insert(tables.target(), table.names(), table.types(), rows);
    }

    void deleteChosen() throws SQLException {
        session.delete(tables.target(), isChosen);
    }

    void undoAfter(long version) throws SQLException {
        boolean versioned = table.mapping().version() != null;
        if (target.strategy() == MergeStrategy.UPSERT) {
            if (versioned) {
                // Delete the keys of later tombstones. A replayed delete without a version would
                // otherwise take the version of the row that followed it, and bury that.
                String later =
                        session.name(tables.tombstones()) + " WHERE load_version > " + version;
                chooseBy(table.keyAliases() + " FROM " + later);
                deleteChosen();
            }
            return;
        }
        if (table.has(OwnColumn.LOAD_VERSION)) {
            session.delete(tables.target(), name(OwnColumn.LOAD_VERSION) + " > ?", version);
        }
        if (snapshot) {
            session.mutate(
                    tables.target(),
                    "UPDATE %s = NULL, %s = NULL"
                            .formatted(name(OwnColumn.VALID_TO), name(OwnColumn.END_VERSION)),
                    "ifNull(" + name(OwnColumn.END_VERSION) + ", 0) > ?",
                    version);
            if (versioned) {
                session.delete(tables.tombstones(), "load_version > ?", version);
            }
        }
    }

    void prune() throws SQLException {
        if (snapshot) {
            // By key, since an unmerged part may still hold the row as it was before it ended.
            String version = key + ", " + name(OwnColumn.VALID_FROM);
            long oldMicros = 1000 * (System.currentTimeMillis() - target.history().toMillis());
            String old =
                    StagedTimes.atFullWidth(
                            StagedTimes.ofMicros(oldMicros), OwnColumn.VALID_TO.type());
            String horizon =
                    table.mapping().column(OwnColumn.VALID_TO).type().contains("String")
                            ? "'" + old + "'"
                            : "toDateTime64('" + old + "', 6, 'UTC')";
            chooseBy(
                    "%s FROM %s FINAL WHERE %s < %s"
                            .formatted(version, targetName, name(OwnColumn.VALID_TO), horizon));
            session.delete(
                    tables.target(),
                    "(%s, %s) IN (SELECT %s, valid_from FROM %s)"
                            .formatted(
                                    table.comparableKey(),
                                    name(OwnColumn.VALID_FROM),
                                    table.comparableAliases(),
                                    session.name(keyTable)));
        }
        if (table.mapping().version() != null) {
            session.delete(
                    tables.tombstones(),
                    "toInt64(deleted_at) < ?",
                    session.number("SELECT toInt64(now())") - target.history().toSeconds());
        }
    }

    private void chooseBy(String selection) throws SQLException {
        choose(List.of());
        session.execute("INSERT INTO " + session.name(keyTable) + " SELECT " + selection);
    }

    private String name(OwnColumn own) {
        return session.quote(table.mapping().nameOf(own));
    }
}
