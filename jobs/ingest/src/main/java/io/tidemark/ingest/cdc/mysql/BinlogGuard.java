package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.LogQueue;
import io.tidemark.ingest.table.TableRef;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sees each event of the binary log ahead of Debezium. It notes where transactions end, and keeps
 * from Debezium what that would get wrong, such as a TRUNCATE, a partial row or a change logged as
 * a statement, and asks for a scan instead. A session can choose its own log format, so the checks
 * at the start cannot rule those out.
 */
final class BinlogGuard {
    private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|^\\s*(--\\s|#)[^\\n]*");
    private static final Pattern XA = Pattern.compile("XA (START|END|COMMIT|ROLLBACK) (\\S+)");

    private final BinlogTables tables;
    private final KnownColumns columns;
    private final BinlogStatements statements;
    private final CascadeWatch cascades;
    private final LogQueue queue;
    private final Consumer<Event> debezium;
    private final GtidSet gtids;
    private final Map<TableRef, Optional<TableRef>> captured = new HashMap<>();

    /** The tables of the current statement, by the numbers that its events use. */
    private final Map<Long, TableMapEventData> mapped = new HashMap<>();

    private final Set<Long> readable = new HashSet<>();
    private final Set<TableRef> changed = new HashSet<>();
    private BinlogPlace place;
    private long fileCreatedMs;
    private Set<String> prepared;
    private boolean mapping;
    private boolean inTransaction;

    /** Whether the transaction was read before, on the server that this one has taken over from. */
    private boolean repeated;

    private @Nullable String xa;

    BinlogGuard(
            BinlogPosition from,
            BinlogTables tables,
            KnownColumns columns,
            CascadeWatch cascades,
            LogQueue queue,
            Consumer<Event> debezium) {
        this.tables = tables;
        this.columns = columns;
        this.statements = new BinlogStatements(tables, columns, queue::note);
        this.cascades = cascades;
        this.queue = queue;
        this.debezium = debezium;
        this.gtids = new GtidSet(from.gtids());
        this.place = from.place();
        this.fileCreatedMs = from.fileCreatedMs();
        this.prepared = from.prepared();
    }

    void take(Event event) {
        EventHeaderV4 header = event.getHeader();
        EventData data =
                event.getData() instanceof EventDeserializer.EventDataWrapper both
                        ? both.getInternal()
                        : event.getData();
        if (data instanceof TableMapEventData && !mapping) {
            mapped.clear();
            readable.clear();
        }
        mapping = data instanceof TableMapEventData;
        if (data instanceof RotateEventData next) {
            debezium.accept(event);
            fileCreatedMs = next.getBinlogFilename().equals(place.file()) ? fileCreatedMs : 0;
            commit(
                    new BinlogPlace(
                            place.server(), next.getBinlogFilename(), next.getBinlogPosition()));
            return;
        } else if (header.getEventType() == EventType.FORMAT_DESCRIPTION) {
            recognizeFile(header.getTimestamp());
        } else if (data instanceof GtidEventData gtid) {
            repeated = !gtids.add(gtid.getGtid());
        } else if (data instanceof QueryEventData query) {
            query(event, query);
        } else if (!repeated) {
            inspect(event, data);
        }
        boolean ends =
                switch (header.getEventType()) {
                    case XID, XA_PREPARE, TRANSACTION_PAYLOAD -> true;
                    case QUERY, INCIDENT -> !inTransaction;
                    // The server sends the head of the file first, wherever the reading starts.
                    case FORMAT_DESCRIPTION, PREVIOUS_GTIDS, STOP ->
                            header.getNextPosition() > place.position();
                    default -> false;
                };
        // Positions wrap around past 4 GiB. The next file follows at once, and ends the
        // transaction.
        if (ends && header.getNextPosition() >= place.position()) {
            commit(new BinlogPlace(place.server(), place.file(), header.getNextPosition()));
        }
    }

    private void recognizeFile(long createdMs) {
        if (fileCreatedMs != 0 && fileCreatedMs != createdMs) {
            throw new LostPlaceException(
                    "the binary log %s was reset before it was read".formatted(place.file()));
        }
        fileCreatedMs = createdMs;
        commit(place);
    }

    private void commit(BinlogPlace end) {
        place = end;
        inTransaction = false;
        repeated = false;
        xa = null;
        changed.clear();
        queue.note(
                new LogNote.Commit(
                        new BinlogPosition(
                                end,
                                fileCreatedMs,
                                gtids.toString(),
                                prepared,
                                columns.columns(),
                                columns.unreadUpTo(end.offset()))));
    }

    private void inspect(Event event, @Nullable EventData data) {
        EventType type = event.getHeader().getEventType();
        if (data instanceof TableMapEventData map) {
            map(event, map);
        } else if (data instanceof WriteRowsEventData rows) {
            pass(event, rows.getTableId(), rows.getIncludedColumns());
        } else if (data instanceof UpdateRowsEventData rows) {
            cascades.updated(tableOf(requireNonNull(mapped.get(rows.getTableId()))), rows);
            BitSet both = (BitSet) rows.getIncludedColumns().clone();
            both.and(rows.getIncludedColumnsBeforeUpdate());
            pass(event, rows.getTableId(), both);
        } else if (data instanceof DeleteRowsEventData rows) {
            cascades.deleted(tableOf(requireNonNull(mapped.get(rows.getTableId()))));
            pass(event, rows.getTableId(), rows.getIncludedColumns());
        } else if (data instanceof XAPrepareEventData prepare
                && !prepare.isOnePhase()
                && xa != null
                && !changed.isEmpty()) {
            prepared = Stream.concat(prepared.stream(), Stream.of(xa)).collect(toSet());
        } else if (data instanceof TransactionPayloadEventData payload) {
            for (Event inner : payload.getUncompressedEvents()) {
                if (inner.getData() instanceof TableMapEventData map) {
                    cascades.deleted(tableOf(map));
                    unreadable(
                            map,
                            "in a compressed transaction",
                            "binlog_transaction_compression = OFF");
                }
            }
        } else if (type == EventType.PARTIAL_UPDATE_ROWS_EVENT) {
            mapped.values()
                    .forEach(
                            map ->
                                    unreadable(
                                            map,
                                            "as a partial JSON update",
                                            "binlog_row_value_options = ''"));
        } else if (type == EventType.INCIDENT) {
            queue.note(
                    new LogNote.Unlogged(
                            null,
                            "the binary log has lost events, or holds one that cannot be read",
                            true));
        }
    }

    private static TableRef tableOf(TableMapEventData map) {
        return new TableRef(map.getDatabase(), map.getTable());
    }

    private Optional<TableRef> capturedIn(TableMapEventData map) {
        return captured.computeIfAbsent(tableOf(map), tables::find)
                .filter(table -> !columns.isUnread(table));
    }

    private void map(Event event, TableMapEventData map) {
        mapped.put(map.getTableId(), map);
        TableRef table = capturedIn(map).orElse(null);
        if (table != null && columns.fit(table, map.getColumnTypes().length)) {
            readable.add(map.getTableId());
            changed.add(table);
            debezium.accept(event);
        } else if (table != null) {
            columns.forget(table);
            queue.note(
                    new LogNote.Unlogged(
                            table,
                            "its changes in the binary log have other columns than were known",
                            true));
        }
    }

    private void pass(Event event, long tableId, BitSet included) {
        TableMapEventData map = requireNonNull(mapped.get(tableId));
        if (included.cardinality() < map.getColumnTypes().length) {
            unreadable(map, "without all its columns", "binlog_row_image = FULL");
        } else if (readable.contains(tableId)) {
            queue.admit(event.getHeader().getDataLength());
            debezium.accept(event);
        }
    }

    private void unreadable(TableMapEventData map, String how, String setting) {
        capturedIn(map)
                .ifPresent(table -> queue.note(BinlogStatements.unreadable(table, how, setting)));
    }

    private void query(Event event, QueryEventData query) {
        String sql = query.getSql();
        if (sql.equals("BEGIN") || sql.equals("COMMIT")) {
            inTransaction = sql.equals("BEGIN");
            return;
        }
        sql = COMMENT.matcher(sql).replaceAll(" ").strip();
        Matcher xaStatement = XA.matcher(sql);
        if (xaStatement.matches()) {
            followXa(xaStatement.group(1), xaStatement.group(2));
        } else if (sql.startsWith("ROLLBACK")) {
            inTransaction &= !sql.equals("ROLLBACK");
            changed.forEach(
                    table ->
                            queue.note(
                                    new LogNote.Unlogged(
                                            table,
                                            "a transaction was logged although it was rolled back,"
                                                    + " at least in part",
                                            true)));
        } else if (!repeated) {
            statements.read(sql, query.getDatabase(), () -> debezium.accept(event));
        }
    }

    /**
     * The rows of an XA transaction are logged when it is prepared, long before its fate is known.
     */
    private void followXa(String verb, String id) {
        if (verb.equals("START")) {
            inTransaction = true;
            xa = id;
        } else if (!verb.equals("END") && !repeated && prepared.contains(id)) {
            prepared = prepared.stream().filter(other -> !other.equals(id)).collect(toSet());
            if (verb.equals("ROLLBACK")) {
                queue.note(
                        new LogNote.Unlogged(
                                null,
                                "the XA transaction "
                                        + id
                                        + " was rolled back after it was prepared",
                                true));
            }
        }
    }
}
