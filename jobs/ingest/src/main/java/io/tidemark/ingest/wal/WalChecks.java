package io.tidemark.ingest.wal;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Checks that tables can be read from the log, and names the statement that fixes each fault. */
public final class WalChecks {

    private final CaptureSpec capture;
    private final Connection connection;
    private final TableChecks checks;

    public WalChecks(CaptureSpec capture, Connection connection) {
        this.capture = capture;
        this.connection = connection;
        this.checks = new TableChecks(capture, connection);
    }

    /** Takes the database on the host that is to be read. */
    public void server(Database database) throws SQLException {
        checks.demand(
                "the server does not log changes for capture. Run ALTER SYSTEM SET wal_level ="
                        + " logical; and restart it.",
                "SELECT current_setting('wal_level') = 'logical'");
        checks.demand(
                "the user may not read the log. Run ALTER ROLE "
                        + capture.dialect().user(connection)
                        + " REPLICATION;",
                "SELECT rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles r WHERE"
                        + " r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'member')) FROM"
                        + " pg_roles WHERE rolname = current_user");
        demandReplicationConnection(database);
        checks.demand(
                "the server's replication slot "
                        + capture.logName()
                        + " is not for this database. Give this job another 'tidemark.name', or"
                        + " drop that slot if nothing uses it.",
                "SELECT count(*) = 0 FROM pg_replication_slots WHERE slot_name = ? AND database IS"
                        + " DISTINCT FROM current_database()",
                capture.logName());
        checks.demand(
                "the server has no replication slot left. Drop an unused one, or run ALTER SYSTEM"
                        + " SET max_replication_slots = 32; or more, and restart it.",
                "SELECT count(*) < current_setting('max_replication_slots')::int FROM"
                        + " pg_replication_slots WHERE slot_name <> ?",
                capture.logName());
    }

    public List<SourceTable> tables() throws SQLException {
        checks.find().forEach(checks::demandPlainName);
        List<SourceTable> tables = checks.checkAll();
        for (SourceTable table : tables) {
            if (capture.startup() != StartupMode.LATEST) {
                checks.demandAllRows(table.ref());
            }
            checkColumns(table);
        }
        check(tables);
        return tables;
    }

    /** Checks that they are published, or can be. It takes a few queries, however many they are. */
    public void check(List<SourceTable> tables) throws SQLException {
        List<TableRef> found = tables.stream().map(SourceTable::ref).toList();
        PublishableTables publishable = new PublishableTables(capture, connection);
        publishable.check(found);
        for (Map.Entry<TableRef, List<String>> fixes : publishable.loggingRows(tables).entrySet()) {
            throw capture.refusal(
                    "the log does not say which row of %s a change is for. Run %s;"
                            .formatted(fixes.getKey(), String.join("; ", fixes.getValue())));
        }
        Publication publication = new Publication(capture, connection);
        publication.check(found);
        for (PublishableTables.Finding foreign :
                publishable.find(
                        publication.unpublished(found),
                        """
                        SELECT '' FROM pg_class WHERE oid = root AND NOT (pg_has_role(relowner, 'usage') AND NOT pg_is_in_recovery()
                          AND coalesce((SELECT pg_has_role(pubowner, 'usage') FROM pg_publication WHERE pubname = '%s'),
                            has_database_privilege(current_database(), 'CREATE')))
                        """
                                .formatted(capture.logName()))) {
            throw capture.refusal(
                    "the user may not publish %s. As its owner, run %s;"
                                    .formatted(
                                            foreign.table(),
                                            String.join("; ", publication.publishing(found)))
                            + (capture.mirror() == null
                                    ? ""
                                    : " 'tidemark capture install --print' gives the statements for"
                                            + " all tables."));
        }
    }

    /** Otherwise the job would make its slot, and then try for ever to read it. */
    private void demandReplicationConnection(Database database) throws SQLException {
        try {
            var unused = WalTimeline.of(database);
        } catch (SQLException e) {
            String remedy =
                    switch (String.valueOf(e.getSQLState())) {
                        // A pooler refuses the parameter, or drops it and so opens a plain session.
                        case "08P01", "42601" ->
                                "A pooler such as PgBouncer does not pass it on. Let 'url' name the"
                                        + " server itself, or use another 'method'.";
                        case "53300" ->
                                "Stop another reader of the log, or raise max_wal_senders and"
                                        + " restart the server.";
                        default -> throw e;
                    };
            throw capture.refusal(
                    "%s gives no replication connection: %s. %s"
                            .formatted(
                                    capture.database(),
                                    Causes.describe(e).replaceFirst("^(FATAL|ERROR): ", ""),
                                    remedy));
        }
    }

    private void checkColumns(SourceTable table) throws SQLException {
        for (SourceColumn column : table.declared()) {
            if (!column.name().matches("\\p{ASCII}+")) {
                throw capture.refusal(
                        "log capture needs column names in ASCII. Rename '%s' in table %s, leave it out, or use another 'method'."
                                .formatted(column.name(), table.ref()));
            }
            checks.demand(
                    "column '%s' of table %s is generated, and so not in the log before PostgreSQL 18. Compute it in the script, or use another 'method'."
                            .formatted(column.name(), table.ref()),
                    "SELECT attgenerated = '' OR ? FROM pg_attribute WHERE attrelid ="
                            + " to_regclass(?) AND attname = ?",
                    Publication.takesGeneratedColumns(connection),
                    capture.dialect().sql(table.ref()),
                    column.name());
        }
    }
}
