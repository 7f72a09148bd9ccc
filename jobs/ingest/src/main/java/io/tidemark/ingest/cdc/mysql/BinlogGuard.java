package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.cdc.RecordDeserializer;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Stops the job at binlog events that Debezium would silently get wrong, such as a TRUNCATE, a
 * partial row or a change logged as a statement. A session can choose its own log format, so the
 * checks at the start cannot rule them out.
 */
final class BinlogGuard {
    private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|^\\s*(--\\s|#)[^\\n]*");
    private static final Pattern XA = Pattern.compile("XA (START|COMMIT|ROLLBACK) (\\S+)");
    private static final Pattern TRUNCATE =
            Pattern.compile(
                    "(?is)TRUNCATE\\s+(?<table>.*)|ALTER\\s+TABLE\\s+(?<whole>\\S+)\\s+TRUNCATE\\s+PARTITION.*");
    private static final Pattern REPLACEMENT =
            Pattern.compile(
                    "(?is)RENAME\\s+TABLES?\\s.*|ALTER\\s+TABLE\\s+\\S+\\s+(RENAME\\s+(?!COLUMN|INDEX|KEY)|EXCHANGE\\s+PARTITION|IMPORT\\s+TABLESPACE).*");
    private static final Pattern DROP = Pattern.compile("(?is)DROP\\s+TABLES?\\s.*");
    private static final Pattern DROP_DATABASE =
            Pattern.compile("(?is)DROP\\s+(DATABASE|SCHEMA)\\s+(IF\\s+EXISTS\\s+)?(?<name>\\S+)");
    private static final Pattern WRITE =
            Pattern.compile("(?is)(INSERT|REPLACE|UPDATE|DELETE|WITH)\\s.*");

    private final CaptureSpec capture;
    private final BinlogTables tables;
    private final BinlogPosition position;

    /** The captured tables of the current statement, by the numbers that its events use. */
    private final Map<Long, TableMapEventData> mapped = new HashMap<>();

    private boolean mapping;
    private @Nullable TableRef changedInTransaction;
    private @Nullable String xa;
    private volatile @Nullable RuntimeException failure;

    BinlogGuard(CaptureSpec capture, BinlogTables tables, BinlogPosition position) {
        this.capture = capture;
        this.tables = tables;
        this.position = position;
    }

    /**
     * The event as Debezium is to see it, or empty from the first refused one on.
     *
     * @param knownColumns how many columns Debezium takes a table to have
     */
    Optional<Event> admit(Event event, ToIntFunction<TableRef> knownColumns) {
        try {
            return failure == null ? Optional.of(inspect(event, knownColumns)) : Optional.empty();
        } catch (RuntimeException e) {
            // The client would only log it.
            failure = e;
            return Optional.empty();
        }
    }

    void throwIfRefused() {
        if (failure != null) {
            throw failure;
        }
    }

    NonRecoverableException logIsGone() {
        return position.place().gone(capture);
    }

    private Event inspect(Event event, ToIntFunction<TableRef> knownColumns) {
        EventData data =
                event.getData() instanceof EventDeserializer.EventDataWrapper both
                        ? both.getInternal()
                        : event.getData();
        if (data instanceof TableMapEventData && !mapping) {
            mapped.clear();
        }
        mapping = data instanceof TableMapEventData;
        if (data instanceof TableMapEventData map) {
            note(map, knownColumns);
        } else if (data instanceof QueryEventData query) {
            return inspect(event, query);
        } else if (data instanceof XAPrepareEventData prepare) {
            if (prepare.isOnePhase() && xa != null) {
                position.prepared().remove(xa);
            }
            xa = null;
            return asQuery(event, "COMMIT");
        } else if (data instanceof WriteRowsEventData rows) {
            demandWhole(rows.getTableId(), rows.getIncludedColumns());
        } else if (data instanceof UpdateRowsEventData rows) {
            demandWhole(rows.getTableId(), rows.getIncludedColumnsBeforeUpdate());
            demandWhole(rows.getTableId(), rows.getIncludedColumns());
        } else if (data instanceof DeleteRowsEventData rows) {
            demandWhole(rows.getTableId(), rows.getIncludedColumns());
        } else if (data instanceof TransactionPayloadEventData payload) {
            for (Event inner : payload.getUncompressedEvents()) {
                if (inner.getData() instanceof TableMapEventData map
                        && tables.contains(tableOf(map))) {
                    throw unreadable(
                            tableOf(map),
                            "in a compressed transaction",
                            "binlog_transaction_compression = OFF");
                }
            }
        } else if (event.getHeader().getEventType() == EventType.INCIDENT) {
            throw capture.lostChanges(
                    "the binary log has lost events, or holds one that cannot be read");
        } else if (event.getHeader().getEventType() == EventType.PARTIAL_UPDATE_ROWS_EVENT
                && !mapped.isEmpty()) {
            throw unreadable(
                    tableOf(mapped.values().iterator().next()),
                    "as a partial JSON update",
                    "binlog_row_value_options = ''");
        }
        return event;
    }

    private void note(TableMapEventData map, ToIntFunction<TableRef> knownColumns) {
        TableRef table = tableOf(map);
        if (!tables.contains(table)) {
            return;
        }
        if (knownColumns.applyAsInt(table) != map.getColumnTypes().length) {
            throw capture.lostChanges(
                    "the binary log has changes of table "
                            + table
                            + ", whose columns are not known. Check that the user may read it, and"
                            + " that no ALTER TABLE bypasses the log");
        }
        mapped.put(map.getTableId(), map);
        changedInTransaction = table;
        if (xa != null) {
            position.prepared().add(xa);
        }
    }

    private static TableRef tableOf(TableMapEventData map) {
        return new TableRef(map.getDatabase(), map.getTable());
    }

    private void demandWhole(long tableId, BitSet columns) {
        TableMapEventData map = mapped.get(tableId);
        if (map != null && columns.cardinality() < map.getColumnTypes().length) {
            throw unreadable(tableOf(map), "without all its columns", "binlog_row_image = FULL");
        }
    }

    private NonRecoverableException unreadable(TableRef table, String how, String setting) {
        return capture.lostChanges(
                "a change of table %s was logged %s. Have every session write with %s"
                        .formatted(table, how, setting));
    }

    private Event inspect(Event event, QueryEventData query) {
        if (query.getSql().equals("BEGIN")) {
            changedInTransaction = null;
            return event;
        }
        if (query.getSql().startsWith("ROLLBACK") && changedInTransaction != null) {
            throw capture.lostChanges(
                    "a transaction changed table %s and was logged although it was rolled back, at least in part. Keep MyISAM and temporary tables out of such transactions"
                            .formatted(changedInTransaction));
        }
        String sql = COMMENT.matcher(query.getSql()).replaceAll(" ").strip();
        Matcher xaStatement = XA.matcher(sql);
        if (xaStatement.matches()) {
            return followXa(event, xaStatement.group(1), xaStatement.group(2));
        }
        Matcher database = DROP_DATABASE.matcher(sql);
        if (database.matches()
                && !capture.tables().isPattern()
                && tables.database().equals(BinlogTables.unquote(database.group("name")))) {
            throw capture.lostChanges("the database of " + capture.tables() + " was dropped");
        }
        Matcher truncate = TRUNCATE.matcher(sql);
        String names =
                truncate.matches()
                        ? requireNonNullElse(truncate.group("table"), truncate.group("whole"))
                        : sql;
        TableRef table = tables.firstIn(names, query.getDatabase()).orElse(null);
        if (table == null) {
            return event;
        } else if (truncate.matches()) {
            throw RecordDeserializer.truncated(capture, table);
        } else if (WRITE.matcher(sql).matches()) {
            throw unreadable(table, "as a statement", "binlog_format = ROW");
        } else if (REPLACEMENT.matcher(sql).matches()
                || (DROP.matcher(sql).matches() && !capture.tables().isPattern())) {
            throw capture.lostChanges(
                    "table %s was dropped, renamed or exchanged, and the log does not say which rows came and went"
                            .formatted(table));
        }
        return event;
    }

    /**
     * The rows of an XA transaction are logged when it is prepared, long before its fate is known.
     */
    private Event followXa(Event event, String verb, String id) {
        if (verb.equals("START")) {
            xa = id;
            changedInTransaction = null;
            return asQuery(event, "BEGIN");
        }
        if (verb.equals("ROLLBACK") && position.prepared().contains(id)) {
            throw capture.lostChanges(
                    "the XA transaction %s changed %s and was rolled back after it was prepared, when its changes had been sent. Use another 'method' for such writers"
                            .formatted(id, capture.tables()));
        }
        position.prepared().remove(id);
        return event;
    }

    /** Debezium knows no XA, and would store a position in the middle of the transaction. */
    private static Event asQuery(Event event, String sql) {
        EventHeaderV4 header = event.getHeader();
        header.setEventType(EventType.QUERY);
        QueryEventData query = new QueryEventData();
        query.setSql(sql);
        return new Event(header, query);
    }
}
