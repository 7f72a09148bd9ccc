package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.cdc.LogFollower;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.wal.Publication;
import io.tidemark.ingest.wal.ReplicationSlot;
import io.tidemark.ingest.wal.WalChecks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A PostgreSQL table whose changes are read from the write-ahead log. */
public record WalCapture(CaptureSpec capture) implements ServerCapture {
    @Override
    public CaptureMethod method() {
        return CaptureMethod.LOG;
    }

    @Override
    public Follower follower(List<CaptureSpec> tables, FollowerHost host, byte[] position) {
        return new LogFollower(new WalLog(tables, host), tables, host, position);
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) throws SQLException {
        TableChecks checks = new TableChecks(capture, connection);
        checks.find().forEach(checks::demandPlainName);
        checkServer(connection, warnings);
        for (SourceTable table : new WalChecks(capture, connection).tables()) {
            checks.advise(table, warnings);
        }
    }

    @Override
    public void checkServer(Connection connection, Consumer<String> warnings) throws SQLException {
        new WalChecks(capture, connection).server(capture.onHost(capture.chooseHost()));
    }

    @Override
    public void checkTables(Connection connection, List<SourceTable> tables) throws SQLException {
        new WalChecks(capture, connection).check(tables);
    }

    @Override
    public List<String> installation(
            List<CaptureSpec> sharing, boolean forAnotherUser, Connection connection)
            throws SQLException {
        return new Publication(capture, connection).installation(sharing);
    }

    @Override
    public Map<String, List<String>> installed(List<CaptureSpec> sharing, Connection connection)
            throws SQLException {
        Map<String, List<String>> all = new LinkedHashMap<>();
        // The last release had a slot and a publication for each table.
        for (String name :
                Stream.concat(Stream.of(capture.logName()), sharing.stream().map(CaptureSpec::name))
                        .toList()) {
            ReplicationSlot slot = new ReplicationSlot(name, connection);
            if (slot.state().isPresent()) {
                all.put("replication slot " + name, List.of(slot.removal()));
            }
            if (Sql.holds(connection, "SELECT true FROM pg_publication WHERE pubname = ?", name)) {
                all.put("publication " + name, List.of(Publication.removal(name)));
            }
        }
        return all;
    }

    @Override
    public boolean isInUse(Connection connection) throws SQLException {
        return new ReplicationSlot(capture.logName(), connection)
                .awaitInactive()
                .filter(ReplicationSlot.State::active)
                .isPresent();
    }

    @Override
    public OptionalLong heldLogBytes(Connection connection) throws SQLException {
        return new ReplicationSlot(capture.logName(), connection).heldBytes();
    }
}
