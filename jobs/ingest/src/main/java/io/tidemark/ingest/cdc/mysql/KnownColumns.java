package io.tidemark.ingest.cdc.mysql;

import static java.util.stream.Collectors.toMap;

import io.debezium.connector.mysql.MySqlDatabaseSchema;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.debezium.relational.history.TableChanges.TableChangeType;
import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.table.TableRef;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Which tables' changes Debezium can read, while the log goes on. Its maps are replaced, and never
 * changed.
 */
final class KnownColumns {
    private final BinlogTables tables;
    private final Supplier<MySqlDatabaseSchema> debezium;

    /** Debezium still has their old columns. They are read again when the log is next opened. */
    private final Set<TableRef> forgotten = new HashSet<>();

    private Map<TableId, TableChange> columns;
    private Map<TableRef, Long> unreadUpTo;

    KnownColumns(BinlogPosition from, BinlogTables tables, Supplier<MySqlDatabaseSchema> debezium) {
        this.tables = tables;
        this.debezium = debezium;
        this.columns = from.columns();
        this.unreadUpTo = from.unreadUpTo();
    }

    Map<TableId, TableChange> columns() {
        return columns;
    }

    Map<TableRef, Long> unreadUpTo(long offset) {
        if (!unreadUpTo.isEmpty()) {
            unreadUpTo =
                    unreadUpTo.entrySet().stream()
                            .filter(unread -> unread.getValue() > offset)
                            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
        return unreadUpTo;
    }

    /**
     * Whether the table's events in the current transaction are passed over, since a scan follows.
     */
    boolean isUnread(TableRef table) {
        return forgotten.contains(table) || unreadUpTo.containsKey(table);
    }

    boolean fit(TableRef table, int count) {
        TableChange known = columns.get(BinlogPosition.idOf(table));
        return known != null && known.getTable().columns().size() == count;
    }

    void forget(TableRef table) {
        forgotten.add(table);
        columns = new HashMap<>(columns);
        columns.remove(BinlogPosition.idOf(table));
    }

    /** Takes a table's columns from Debezium, which has just read a statement on it. */
    void update(TableRef table) {
        Table now = debezium.get().tableFor(BinlogPosition.idOf(table));
        if (now != null) {
            columns = new HashMap<>(columns);
            columns.put(BinlogPosition.idOf(table), new TableChange(TableChangeType.CREATE, now));
        }
    }

    List<TableRef> inDatabase(String database) {
        return columns.keySet().stream()
                .map(BinlogPosition::refOf)
                .filter(
                        table ->
                                tables.ignoresCase()
                                        ? table.namespace().equalsIgnoreCase(database)
                                        : table.namespace().equals(database))
                .toList();
    }
}
