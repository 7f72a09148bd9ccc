package io.tidemark.ingest.postgres;

import io.tidemark.common.error.Suggestion;
import io.tidemark.common.postgres.Sql;
import io.tidemark.common.postgres.TableLayout;
import io.tidemark.common.postgres.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Checks that a table can be captured, and names the statement that fixes each fault. */
final class CaptureChecks {
    private final WalCapture capture;
    private final Connection connection;

    CaptureChecks(WalCapture capture, Connection connection) {
        this.capture = capture;
        this.connection = connection;
    }

    /** Gives the table's name with its schema. */
    TableName run() throws SQLException {
        TableName table = resolveTable();
        // Flink CDC stores a table's name unquoted, and uses it as a regular expression. Debezium
        // misreads non-ASCII names in the log, and then drops the table's changes without a word.
        if (!(table.schema() + table.table()).matches("[\\w-]+")) {
            throw capture.database()
                    .refusal(
                            "log capture needs schema and table names made of ASCII letters,"
                                    + " digits, _ and -. Rename "
                                    + table.sql()
                                    + ".");
        }
        String user = Sql.quote(connection.getMetaData().getUserName());
        demand(
                "the server does not log changes for capture. Run ALTER SYSTEM SET wal_level ="
                        + " logical; and restart it.",
                "SELECT current_setting('wal_level') = 'logical'");
        demand(
                "the user may not read the log. Run ALTER ROLE " + user + " REPLICATION;",
                "SELECT rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles r WHERE"
                        + " r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'member')) FROM"
                        + " pg_roles WHERE rolname = current_user");
        demand(
                "the user may not read table "
                        + table
                        + ". Run GRANT SELECT ON "
                        + table.sql()
                        + " TO "
                        + user
                        + ";",
                "SELECT has_table_privilege(?, 'SELECT')",
                table.sql());
        demand(
                table
                        + " is a view or a partitioned table, which this version cannot capture."
                        + " Name a plain table.",
                "SELECT relkind = 'r' FROM pg_class WHERE oid = to_regclass(?)",
                table.sql());
        checkColumns(table);
        // Otherwise the log leaves out large values that an update did not touch.
        demand(
                "the log does not hold whole rows of "
                        + table
                        + ". Run ALTER TABLE "
                        + table.sql()
                        + " REPLICA IDENTITY FULL;",
                "SELECT relreplident = 'f' FROM pg_class WHERE oid = to_regclass(?)",
                table.sql());
        demand(
                "the user may not publish "
                        + table
                        + ". As its owner, run "
                        + Slot.createPublication(capture.slot(), table)
                        + ";",
                "SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?) OR"
                    + " (pg_has_role(relowner, 'usage') AND"
                    + " has_database_privilege(current_database(), 'CREATE')) FROM pg_class WHERE"
                    + " oid = to_regclass(?)",
                capture.slot(),
                table.sql());
        return table;
    }

    TableName resolveTable() throws SQLException {
        return capture.table()
                .resolve(connection)
                .orElseThrow(
                        () ->
                                capture.database()
                                        .refusal(
                                                "there is no table "
                                                        + capture.table()
                                                        + " at "
                                                        + capture.database()
                                                        + ". Check 'table-name'; letter case"
                                                        + " counts."));
    }

    private void checkColumns(TableName table) throws SQLException {
        Map<String, String> columns = TableLayout.columnTypes(connection, table);
        for (String declared : capture.shape().rowType().getFieldNames()) {
            if (!declared.matches("\\p{ASCII}+")) {
                throw capture.database()
                        .refusal(
                                "log capture needs column names in ASCII. Rename '"
                                        + declared
                                        + "' in table "
                                        + table
                                        + ", or leave it out.");
            }
            if (TableLayout.match(declared, columns.keySet()).isEmpty()) {
                throw capture.database()
                        .refusal(
                                "table "
                                        + table
                                        + " has no column '"
                                        + declared
                                        + "'. "
                                        + Suggestion.forName(declared, columns.keySet()));
            }
        }
        Set<String> declaredKey =
                capture.shape().keyNames().stream()
                        .flatMap(name -> TableLayout.match(name, columns.keySet()).stream())
                        .collect(Collectors.toSet());
        List<String> key = TableLayout.primaryKey(connection, table);
        if (key.isEmpty()) {
            throw capture.database()
                    .refusal(
                            "table "
                                    + table
                                    + " has no primary key. Run ALTER TABLE "
                                    + table.sql()
                                    + " ADD PRIMARY KEY ("
                                    + Sql.quoteAll(List.copyOf(new TreeSet<>(declaredKey)))
                                    + ");");
        }
        if (!declaredKey.equals(Set.copyOf(key))) {
            throw capture.database()
                    .refusal(
                            "table "
                                    + table
                                    + " has another key than the script declares. Declare PRIMARY"
                                    + " KEY ("
                                    + String.join(", ", key)
                                    + ") NOT ENFORCED.");
        }
    }

    private void demand(String otherwise, String query, Object... values) throws SQLException {
        if (!Sql.holds(connection, query, values)) {
            throw capture.database().refusal(otherwise);
        }
    }
}
