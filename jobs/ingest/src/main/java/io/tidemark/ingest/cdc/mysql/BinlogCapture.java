package io.tidemark.ingest.cdc.mysql;

import io.tidemark.ingest.binlog.BinlogChecks;
import io.tidemark.ingest.cdc.LogFollower;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** A MySQL table whose changes are read from the binary log. */
public record BinlogCapture(CaptureSpec capture) implements ServerCapture {
    @Override
    public CaptureMethod method() {
        return CaptureMethod.LOG;
    }

    @Override
    public Follower follower(List<CaptureSpec> tables, FollowerHost host, byte[] position) {
        return new LogFollower(new Binlog(tables, host), tables, host, position);
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) throws SQLException {
        new BinlogChecks(capture).run(connection, warnings);
    }

    @Override
    public void checkServer(Connection connection, Consumer<String> warnings) throws SQLException {
        new TableChecks(capture, connection).demandSupportedServer();
        new BinlogChecks(capture).server(connection);
        new BinlogChecks(capture).adviseOnRetention(connection, warnings);
    }

    @Override
    public void checkTables(Connection connection, List<SourceTable> tables) throws SQLException {
        new BinlogChecks(capture).check(connection, tables);
    }
}
