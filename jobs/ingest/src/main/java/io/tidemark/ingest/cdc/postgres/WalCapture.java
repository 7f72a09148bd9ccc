package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.connector.SourceFootprint;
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
import java.util.ArrayList;
import java.util.List;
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
    public List<String> statements(
            SourceFootprint.Action action,
            List<CaptureSpec> sharing,
            boolean forAnotherUser,
            Connection connection)
            throws SQLException {
        if (action == SourceFootprint.Action.INSTALL) {
            return new Publication(capture, connection).installation(sharing);
        }
        List<String> names = new ArrayList<>(List.of(capture.logName()));
        for (CaptureSpec table : sharing) {
            // The last release had them for each table.
            if (Sql.holds(
                    connection,
                    "SELECT ? IN (SELECT pubname FROM pg_publication UNION SELECT slot_name FROM"
                            + " pg_replication_slots)",
                    table.name())) {
                names.add(table.name());
            }
        }
        return names.stream()
                .flatMap(
                        name ->
                                Stream.of(
                                        new ReplicationSlot(name, connection).removal(),
                                        Publication.removal(name)))
                .toList();
    }
}
