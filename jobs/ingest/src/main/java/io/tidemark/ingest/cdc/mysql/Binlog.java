package io.tidemark.ingest.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.binlog.BinlogChecks;
import io.tidemark.ingest.binlog.BinlogPlace;
import io.tidemark.ingest.binlog.BinlogStatus;
import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.LogPosition;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.mysql.Cascades;
import io.tidemark.ingest.mysql.InnoDb;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.OpenTransactions;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.utils.TableDiscoveryUtils;

/**
 * The binary log, from which a job reads all its tables of one database. The first table's login
 * does so.
 */
final class Binlog implements DatabaseLog {
    private final List<CaptureSpec> captures;
    private final CaptureSpec first;
    private final FollowerHost host;
    private final OpenTransactions writers = new OpenTransactions();
    private volatile Map<TableRef, Cascades> cascades = Map.of();

    /** Why the last reader could not go on from its place, if the log is to blame. */
    private final AtomicReference<String> lostPlace = new AtomicReference<>("");

    /** Tables' columns, and where the log ended while they had them. */
    private record Catalog(Map<TableId, TableChange> columns, BinlogStatus status) {}

    Binlog(List<CaptureSpec> captures, FollowerHost host) {
        this.captures = captures;
        this.first = captures.get(0);
        this.host = host;
    }

    private Connection connection() throws SQLException {
        return host.connections().of(first);
    }

    @Override
    public LogPosition read(ByteReader stored) {
        return BinlogPosition.read(stored);
    }

    @Override
    public List<SourceTable> review(CaptureSpec capture) throws SQLException {
        Connection connection = host.connections().of(capture);
        List<SourceTable> tables = new BinlogChecks(capture).tables(connection);
        learnCascades(connection, tables);
        return tables;
    }

    @Override
    public void admit(CaptureSpec capture, List<SourceTable> tables) throws SQLException {
        Connection connection = host.connections().of(capture);
        new BinlogChecks(capture).check(connection, tables);
        learnCascades(connection, tables);
    }

    private void learnCascades(Connection connection, List<SourceTable> tables)
            throws SQLException {
        Map<TableRef, Cascades> all = new HashMap<>(cascades);
        for (SourceTable table : tables) {
            all.put(table.ref(), Cascades.into(connection, table.ref()));
        }
        if (!all.equals(cascades)) {
            cascades = all;
        }
    }

    /** A new foreign key may have cascaded before it was known. */
    @Override
    public Map<TableRef, String> installations(CaptureSpec capture, List<TableRef> tables) {
        return tables.stream()
                .filter(cascades::containsKey)
                .collect(
                        toMap(
                                table -> table,
                                table ->
                                        requireNonNull(cascades.get(table)).keys().stream()
                                                .map(
                                                        key ->
                                                                key.parent()
                                                                        + " "
                                                                        + key.onDelete()
                                                                        + " "
                                                                        + key.onUpdate())
                                                .sorted()
                                                .collect(joining(","))));
    }

    @Override
    public LogPosition start(Set<TableRef> tables, boolean replacing)
            throws SQLException, IOException {
        new BinlogChecks(first).server(connection());
        Catalog now = catalog(tables);
        return new BinlogPosition(
                now.status.end(), 0, now.status.gtids(), Set.of(), now.columns, Map.of());
    }

    /**
     * The log does not name a change's columns, so they must be known for the place at which it is
     * read.
     */
    private Catalog catalog(Set<TableRef> tables) throws SQLException, IOException {
        for (Map<TableId, TableChange> before = columnsOf(tables); ; ) {
            BinlogStatus status = BinlogStatus.of(connection());
            Map<TableId, TableChange> after = columnsOf(tables);
            if (after.equals(before)) {
                return new Catalog(after, status);
            }
            before = after;
        }
    }

    private Map<TableId, TableChange> columnsOf(Set<TableRef> tables)
            throws SQLException, IOException {
        Map<TableId, TableChange> all = new HashMap<>();
        Map<Properties, List<CaptureSpec>> byLogin =
                captures.stream()
                        .collect(Collectors.groupingBy(capture -> capture.database().properties()));
        for (List<CaptureSpec> ofLogin : byLogin.values()) {
            CaptureSpec login = ofLogin.get(0);
            BinlogTables chosen = chosen(ofLogin);
            List<TableId> ids = new ArrayList<>();
            for (TableRef table : tables) {
                if (chosen.find(table).isPresent()
                        && !login.dialect()
                                .columns(host.connections().of(login), table)
                                .isEmpty()) {
                    ids.add(BinlogPosition.idOf(table));
                }
            }
            if (!ids.isEmpty()) {
                MySqlSourceConfig config =
                        BinlogReader.config(host.connections().server(login), chosen);
                try (MySqlConnection debezium = DebeziumUtils.createMySqlConnection(config)) {
                    all.putAll(
                            TableDiscoveryUtils.discoverSchemaForCapturedTables(
                                    new MySqlPartition(
                                            config.getMySqlConnectorConfig().getLogicalName()),
                                    ids,
                                    config,
                                    debezium));
                } catch (RuntimeException e) {
                    throw new IOException(e);
                }
            }
        }
        return all;
    }

    private BinlogTables chosen(List<CaptureSpec> readers) throws SQLException {
        List<String> regexes = new ArrayList<>();
        for (CaptureSpec capture : readers) {
            regexes.add(new TableChecks(capture, host.connections().of(capture)).regex());
        }
        return BinlogTables.of(regexes, connection());
    }

    @Override
    public Optional<LogPosition> resume(
            LogPosition position, Set<TableRef> tables, Consumer<LogNote.Unlogged> gaps)
            throws SQLException, IOException {
        // The server may have come back as a replica, whose log would just be quiet.
        new BinlogChecks(first).demandLoggedReplication(connection());
        BinlogPosition stored = (BinlogPosition) position;
        boolean sameServer = stored.place().server().equals(BinlogPlace.serverOf(connection()));
        Optional<BinlogPlace> place =
                sameServer
                        ? Optional.of(stored.place())
                        : stored.gtids().isEmpty()
                                ? Optional.empty()
                                : BinlogPlace.behind(stored.gtids(), connection());
        String lost = lostPlace.getAndSet("");
        if (place.isEmpty()
                || !place.get().isReadable(connection())
                || (sameServer && !hasAll(stored.gtids()))) {
            lost =
                    sameServer
                            ? stored.place().purged(connection())
                            : "another server has taken over, whose binary log does not go on from"
                                    + " the saved state";
        }
        if (!lost.isEmpty()) {
            gaps.accept(new LogNote.Unlogged(null, lost, true));
            return Optional.empty();
        } else if (!hasAll(stored.gtids())) {
            gaps.accept(
                    new LogNote.Unlogged(
                            null, "a replica has taken over that lacked the last changes", false));
        }
        // The columns of a table that is not followed would go stale. Another server has other
        // offsets.
        BinlogTables chosen = chosen(captures);
        Map<TableId, TableChange> columns = new HashMap<>(stored.columns());
        Map<TableRef, Long> unread = new HashMap<>(sameServer ? stored.unreadUpTo() : Map.of());
        columns.keySet()
                .removeIf(
                        id ->
                                chosen.find(BinlogPosition.refOf(id)).isEmpty()
                                        || (!sameServer
                                                && stored.unreadUpTo()
                                                        .containsKey(BinlogPosition.refOf(id))));
        Catalog learnt =
                catalog(
                        tables.stream()
                                .filter(table -> !columns.containsKey(BinlogPosition.idOf(table)))
                                .collect(toSet()));
        columns.putAll(learnt.columns);
        for (TableId id : learnt.columns.keySet()) {
            if (learnt.status.end().offset() > place.get().offset()) {
                unread.put(BinlogPosition.refOf(id), learnt.status.end().offset());
            }
            gaps.accept(new LogNote.Unlogged(BinlogPosition.refOf(id), "it was replaced", false));
        }
        return Optional.of(
                new BinlogPosition(
                        place.get(),
                        sameServer ? stored.fileCreatedMs() : 0,
                        stored.gtids(),
                        stored.prepared(),
                        columns,
                        unread));
    }

    /**
     * A log that was reset may have a file of the same name, and gives the same GTIDs to other
     * transactions.
     */
    private boolean hasAll(String gtids) throws SQLException {
        String query =
                "SELECT gtid_subset(?, concat(@@global.gtid_executed, ',',"
                        + " regexp_replace(@@global.gtid_owned, '#[0-9]+', '')))";
        return Sql.holds(connection(), query, gtids);
    }

    @Override
    public boolean follows(LogPosition position, Set<TableRef> tables) {
        return tables.stream()
                .map(BinlogPosition::idOf)
                .allMatch(((BinlogPosition) position).columns()::containsKey);
    }

    @Override
    public Reader open(LogPosition from, List<CaptureSpec> readers)
            throws SQLException, IOException {
        return new BinlogReader(
                host.connections().server(readers.get(0)),
                chosen(readers),
                (BinlogPosition) from,
                () -> cascades,
                lostPlace::set);
    }

    @Override
    public long end() throws SQLException {
        return BinlogStatus.of(connection()).end().offset();
    }

    /** A transaction is in the log a moment before queries see it, and one of XA long before. */
    @Override
    public Optional<Set<String>> writers(CaptureSpec capture, TableRef table, long sinceMs)
            throws SQLException {
        return writers.since(sinceMs, () -> InnoDb.committing(connection()));
    }

    @Override
    public Former inherit(CaptureSpec capture, List<ResettableSource.Stored> splits)
            throws IOException {
        return new Former(
                BinlogPosition.inherit(capture.shape().name(), splits)
                        .orElseThrow(
                                () ->
                                        capture.lostChanges(
                                                "an earlier release saved the state in the middle"
                                                        + " of the snapshot of "
                                                        + capture.tables())),
                true);
    }

    @Override
    public void demandFormer(CaptureSpec capture, LogPosition position) throws SQLException {
        BinlogPlace place = ((BinlogPosition) position).place();
        if (!place.server().equals(BinlogPlace.serverOf(connection()))) {
            throw capture.lostChanges(
                    "the saved state is from another server than the one now at "
                            + capture.database()
                            + ", whose binary log has other positions. Correct 'url', if it is"
                            + " wrong");
        } else if (!place.isReadable(connection())) {
            throw capture.lostChanges(place.purged(connection()));
        }
    }
}
