package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Checks that tables can be read from the binary log, and names the remedy for each fault. */
public record BinlogChecks(CaptureSpec capture) {
    /** The server's settings, each with the value that capture needs. */
    private static final List<List<String>> SETTINGS =
            List.of(
                    List.of("binlog_format", "ROW"),
                    List.of("binlog_row_image", "FULL"),
                    List.of("binlog_row_value_options", ""),
                    List.of("binlog_transaction_compression", "OFF"));

    public void run(Connection connection, Consumer<String> warnings) throws SQLException {
        TableChecks checks = new TableChecks(capture, connection);
        checks.find().forEach(checks::demandPlainName);
        server(connection);
        for (SourceTable table : tables(connection)) {
            checks.advise(table, warnings);
        }
        adviseOnRetention(connection, warnings);
    }

    public void adviseOnRetention(Connection connection, Consumer<String> warnings)
            throws SQLException {
        Hosting hosting = Hosting.of(connection);
        if (hosting.purgesLogsAtOnce(connection, capture)) {
            warnings.accept(
                    "Amazon RDS purges the binary log within minutes, so a job that is stopped or"
                            + " behind would have to read its tables again. "
                            + hosting.toKeepLogsLonger()
                            + ".");
        }
    }

    public void server(Connection connection) throws SQLException {
        TableChecks checks = new TableChecks(capture, connection);
        Hosting hosting = Hosting.of(connection);
        ReplicationTerms terms = ReplicationTerms.of(connection);
        checks.demand(
                "the server keeps no binary log. " + hosting.toKeepLogs(), "SELECT @@log_bin");
        for (List<String> setting : SETTINGS) {
            demandSetting(connection, hosting, setting.get(0), setting.get(1));
        }
        checks.demandGrant("SHOW BINARY LOGS", "list the binary logs", "REPLICATION CLIENT ON *.*");
        checks.demandGrant(terms.showReplicas(), "read the binary log", "REPLICATION SLAVE ON *.*");
        checks.demandMonitoring();
        demandLoggedReplication(connection);
    }

    public List<SourceTable> tables(Connection connection) throws SQLException {
        TableChecks checks = new TableChecks(capture, connection);
        checks.find().forEach(checks::demandPlainName);
        List<SourceTable> tables = checks.checkAll();
        check(connection, tables);
        return tables;
    }

    public void check(Connection connection, List<SourceTable> tables) throws SQLException {
        BinlogStatus status = BinlogStatus.of(connection);
        for (SourceTable table : tables) {
            new TableChecks(capture, connection).demandPlainName(table.ref());
            if (!status.logs(table.ref().namespace())) {
                throw capture.refusal(
                        "the binary log leaves out database %s. Restart the server without that --binlog-do-db or --binlog-ignore-db."
                                .formatted(table.ref().namespace()));
            }
        }
    }

    /** Without that setting, a replica's log holds only what its own clients write. */
    public void demandLoggedReplication(Connection connection) throws SQLException {
        ReplicationTerms terms = ReplicationTerms.of(connection);
        if (!Sql.holds(connection, "SELECT @@" + terms.logReplicaUpdates())
                && Sql.first(connection, "SHOW " + terms.replica() + " STATUS", row -> true)
                        .isPresent()) {
            throw capture.refusal(
                    "the server is a replica with %s off, so its binary log leaves out the changes that it applies. Restart it with %1$s = ON, or point 'url' at its source. If it no longer replicates, run RESET %s ALL;"
                            .formatted(terms.logReplicaUpdates(), terms.replica()));
        }
    }

    private void demandSetting(Connection connection, Hosting hosting, String name, String needed)
            throws SQLException {
        String value =
                Sql.first(
                                connection,
                                "SHOW GLOBAL VARIABLES WHERE variable_name = ?",
                                row -> row.getString(2),
                                name)
                        .orElse(needed);
        if (!value.equals(needed)) {
            throw capture.refusal(
                    "the server's %s is %s, so its log does not hold whole rows. %s and have its writers connect again."
                            .formatted(name, value, hosting.toSet(name, needed)));
        }
    }
}
