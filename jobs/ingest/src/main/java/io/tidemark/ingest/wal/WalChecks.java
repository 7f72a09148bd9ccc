package io.tidemark.ingest.wal;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.log.LogChecks;
import io.tidemark.ingest.table.Capture;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Checks that tables can be read from the log, and names the statement that fixes each fault. */
final class WalChecks {
    private final Capture capture;
    private final Connection connection;
    private final TableChecks checks;

    WalChecks(Capture capture, Connection connection) {
        this.capture = capture;
        this.connection = connection;
        this.checks = new TableChecks(capture, connection);
    }

    List<SourceTable> run() throws SQLException {
        List<TableRef> found = checks.find();
        found.forEach(table -> LogChecks.demandPlainName(capture, table));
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
        checks.demand(
                "the server has no replication slot left. Drop an unused one, or run ALTER SYSTEM"
                        + " SET max_replication_slots = 32; or more, and restart it.",
                "SELECT count(*) < current_setting('max_replication_slots')::int FROM"
                        + " pg_replication_slots WHERE slot_name <> ?",
                capture.name());
        List<SourceTable> tables = checks.checkAll();
        for (SourceTable table : tables) {
            checkColumns(table);
            demandWholeRows(table.ref());
        }
        List<String> publishing = new Slot(capture).publishing(connection, found);
        for (TableRef table : publishing.isEmpty() ? List.<TableRef>of() : found) {
            checks.demand(
                    "the user may not publish "
                            + table
                            + ". As its owner, run "
                            + String.join("; ", publishing)
                            + ";",
                    "SELECT pg_has_role(relowner, 'usage') AND"
                            + " has_database_privilege(current_database(), 'CREATE') FROM pg_class"
                            + " WHERE oid = to_regclass(?)",
                    capture.dialect().sql(table));
        }
        return tables;
    }

    private void checkColumns(SourceTable table) throws SQLException {
        for (SourceColumn column : table.declared()) {
            if (!column.name().matches("\\p{ASCII}+")) {
                throw capture.refusal(
                        "log capture needs column names in ASCII. Rename '%s' in table %s, leave it out, or use another 'method'."
                                .formatted(column.name(), table.ref()));
            }
            checks.demand(
                    "column '%s' of table %s is generated, and so not in the log. Compute it in the script, or use another 'method'."
                            .formatted(column.name(), table.ref()),
                    "SELECT attgenerated = '' FROM pg_attribute WHERE attrelid = to_regclass(?) AND"
                            + " attname = ?",
                    capture.dialect().sql(table.ref()),
                    column.name());
        }
    }

    /** Otherwise the log leaves out large values that an update did not touch. */
    private void demandWholeRows(TableRef table) throws SQLException {
        List<String> fixes =
                Sql.list(
                        connection,
                        """
                        SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, to_regclass(?) root
                        WHERE c.oid IN (SELECT root UNION SELECT relid FROM pg_partition_tree(root)) AND relreplident <> 'f' ORDER BY c.oid
                        """,
                        row ->
                                "ALTER TABLE "
                                        + capture.dialect()
                                                .sql(
                                                        new TableRef(
                                                                row.getString(1), row.getString(2)))
                                        + " REPLICA IDENTITY FULL;",
                        capture.dialect().sql(table));
        if (!fixes.isEmpty()) {
            throw capture.refusal(
                    "the log does not hold whole rows of "
                            + table
                            + ". Run "
                            + String.join(" ", fixes));
        }
    }
}
