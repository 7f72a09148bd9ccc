package io.tidemark.ingest.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MySQL 8 with InnoDB. */
public record MySqlDialect() implements CaptureDialect {
    /** The errors for a database, a table, a column, a global privilege and a binlogged trigger. */
    private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227, 1419);

    private static final int LOCK_TIMEOUT = 1205;

    private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";

    @Override
    public Connection connect(Database database) throws SQLException {
        Connection connection =
                database.connect(
                        Map.of(
                                "characterEncoding",
                                "UTF-8",
                                "tinyInt1isBit",
                                "false",
                                "useServerPrepStmts",
                                "false"));
        try {
            // An empty mode lets a zero date be a cursor or a key, and keeps backslashes as the
            // driver expects.
            Sql.execute(
                    connection,
                    "SET time_zone = '+00:00', sql_mode = '', autocommit = 1, wait_timeout = 120");
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void limitWaiting(Connection connection) throws SQLException {
        Sql.execute(connection, "SET lock_wait_timeout = 1");
    }

    @Override
    public boolean isLockTimeout(SQLException failure) {
        return failure.getErrorCode() == LOCK_TIMEOUT;
    }

    @Override
    public boolean stream(
            Connection connection, Condition query, Predicate<List<@Nullable String>> reader)
            throws SQLException {
        // Not closed on the way out, since that would read all the rest. The connection then closes
        // it.
        PreparedStatement statement =
                Sql.prepare(connection, query.sql(), query.values().toArray());
        statement.setFetchSize(Integer.MIN_VALUE);
        ResultSet rows = statement.executeQuery();
        while (rows.next()) {
            if (!reader.test(Sql.cells(rows))) {
                connection.abort(Runnable::run);
                return false;
            }
        }
        statement.close();
        return true;
    }

    /** A replica that takes over has the GTIDs of its source. */
    @Override
    public DatabaseIdentity identity(Connection connection, TableChoice choice)
            throws SQLException {
        // Of other servers, only bare snapshots are read.
        String ids =
                Sql.text(
                                connection,
                                unsupportedServer(connection).isPresent()
                                        ? "SELECT concat(@@hostname, ' ', @@port)"
                                        : "SELECT concat(@@server_uuid, ',',"
                                                + " @@global.gtid_executed)")
                        .orElseThrow();
        return new DatabaseIdentity(
                choice.namesNamespace() ? "" : defaultNamespace(connection),
                Stream.of(ids.split(",", -1))
                        .map(id -> id.strip().replaceFirst(":.*", ""))
                        .filter(id -> !id.isEmpty())
                        .collect(toSet()));
    }

    /** MySQL 5 and MariaDB lack the catalog of InnoDB that polling reads, and MySQL 8's log. */
    @Override
    public Optional<String> unsupportedServer(Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        String version = server.getDatabaseProductVersion();
        boolean mariaDb = version.contains("MariaDB");
        if (!mariaDb && server.getDatabaseMajorVersion() >= 8) {
            return Optional.empty();
        }
        // MariaDB 10 calls itself 5.5.5-10.11.6-MariaDB, for the sake of old replicas.
        return Optional.of(
                "the server is %s %s, and following its changes needs MySQL 8.0 or later"
                        .formatted(
                                mariaDb ? "MariaDB" : "MySQL",
                                version.replaceAll("^5\\.5\\.5-|-.*", "")));
    }

    @Override
    public String quote(String identifier) {
        return '`' + identifier.replace("`", "``") + '`';
    }

    @Override
    public String user(Connection connection) throws SQLException {
        String account =
                Sql.first(connection, "SELECT current_user()", row -> row.getString(1))
                        .orElseThrow();
        int at = account.lastIndexOf('@');
        return quote(account.substring(0, at)) + "@" + quote(account.substring(at + 1));
    }

    @Override
    public boolean isDenied(SQLException failure) {
        return DENIED.contains(failure.getErrorCode());
    }

    @Override
    public String defaultNamespace(Connection connection) throws SQLException {
        return connection.getCatalog();
    }

    @Override
    public List<TableRef> tables(Connection connection, TableChoice choice) throws SQLException {
        String all = "SELECT table_schema, table_name FROM information_schema.tables";
        Sql.RowMapper<TableRef> table = row -> new TableRef(row.getString(1), row.getString(2));
        if (!choice.isPattern()) {
            String name =
                    choice.text().contains(".")
                            ? choice.text()
                            : defaultNamespace(connection) + "." + choice.text();
            return Sql.list(
                    connection,
                    all + OF_TABLE + " AND table_type = 'BASE TABLE'",
                    table,
                    (Object[]) name.split("\\.", 2));
        }
        return Sql.list(
                        connection,
                        all
                                + " WHERE table_type = 'BASE TABLE' AND table_schema NOT IN"
                                + " ('mysql', 'sys', 'performance_schema') ORDER BY 1, 2",
                        table)
                .stream()
                .filter(choice.matcher(defaultNamespace(connection)))
                .toList();
    }

    @Override
    public List<SourceColumn> columns(Connection connection, TableRef table) throws SQLException {
        return MySqlColumns.of(connection, table);
    }

    @Override
    public List<ExactColumn> exactColumns(Connection connection, TableRef table)
            throws SQLException {
        return MySqlColumns.exact(connection, table);
    }

    @Override
    public Optional<String> fill(Connection connection, TableRef table, SourceColumn column)
            throws SQLException {
        return MySqlColumns.fill(connection, table, column, this);
    }

    @Override
    public Map<TableRef, String> versions(Connection connection, List<TableRef> tables)
            throws SQLException {
        return MySqlVersions.of(connection, tables);
    }

    @Override
    public List<String> primaryKey(Connection connection, TableRef table) throws SQLException {
        return Sql.list(
                connection,
                "SELECT column_name FROM information_schema.statistics"
                        + OF_TABLE
                        + " AND index_name = 'PRIMARY' ORDER BY seq_in_index",
                row -> row.getString(1),
                table.namespace(),
                table.name());
    }

    @Override
    public Optional<String> engineWithoutRollback(Connection connection, TableRef table)
            throws SQLException {
        return Sql.first(
                connection,
                "SELECT engine FROM information_schema.tables JOIN information_schema.engines USING"
                        + " (engine)"
                        + OF_TABLE
                        + " AND transactions = 'NO'",
                row -> row.getString(1),
                table.namespace(),
                table.name());
    }

    @Override
    public boolean isIndexed(Connection connection, TableRef table, String column)
            throws SQLException {
        return Sql.holds(
                connection,
                "SELECT true FROM information_schema.statistics"
                        + OF_TABLE
                        + " AND seq_in_index = 1 AND column_name = ?",
                table.namespace(),
                table.name(),
                column);
    }

    @Override
    public boolean hasHiddenCascade(Connection connection, TableRef table) throws SQLException {
        // information_schema hides foreign keys from a user who may only read.
        return Sql.first(connection, "SHOW CREATE TABLE " + sql(table), row -> row.getString(2))
                .orElseThrow()
                .matches("(?s).*\\n *CONSTRAINT [^\\n]* ON (DELETE|UPDATE) (CASCADE|SET NULL).*");
    }

    @Override
    public List<String> stampedColumns(Connection connection, TableRef table) throws SQLException {
        return Sql.list(
                connection,
                "SELECT column_name FROM information_schema.columns"
                        + OF_TABLE
                        + " AND extra LIKE '%on update%'",
                row -> row.getString(1),
                table.namespace(),
                table.name());
    }

    @Override
    public String lockOrSkip(String keys) {
        // A plan that merges two indexes waits for locks in spite of SKIP LOCKED.
        return " FORCE INDEX (PRIMARY) WHERE " + keys + " FOR UPDATE SKIP LOCKED";
    }

    @Override
    public String storage(Connection connection, TableRef table) throws SQLException {
        return InnoDb.storage(connection, table);
    }

    @Override
    public String definition(Connection connection, SourceTable table) throws SQLException {
        // Two columns of one type can swap their names.
        String columns =
                table.declared().stream()
                        .map(
                                column ->
                                        SourceTable.names(table.all()).indexOf(column.name())
                                                + column.sqlType())
                        .collect(joining(","));
        return UUID.nameUUIDFromBytes(
                        (Sql.text(connection, "SELECT @@server_uuid").orElseThrow()
                                        + InnoDb.versions(connection, table.ref())
                                        + columns)
                                .getBytes(UTF_8))
                .toString();
    }

    @Override
    public Partitions partitions(Connection connection, TableRef table) throws SQLException {
        return MySqlPartitions.of(connection, table);
    }

    @Override
    public long estimatedRows(Connection connection, TableRef table) throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT table_rows FROM information_schema.tables" + OF_TABLE,
                        row -> row.getLong(1),
                        table.namespace(),
                        table.name())
                .orElse(0L);
    }

    @Override
    public Optional<String> missingMonitorGrant(Connection connection) throws SQLException {
        try {
            Sql.execute(connection, "SELECT 1 FROM information_schema.innodb_metrics LIMIT 1");
            return Optional.empty();
        } catch (SQLException e) {
            if (!isDenied(e)) {
                throw e;
            }
            return Optional.of("PROCESS ON *.*");
        }
    }

    @Override
    public Optional<Set<String>> openTransactions(Connection connection) throws SQLException {
        // In this order, since a statement that waits for a table's lock has no transaction yet.
        Set<String> open = new TreeSet<>(InnoDb.waitingStatements(connection));
        return InnoDb.transactions(connection)
                .map(
                        transactions -> {
                            open.addAll(transactions);
                            return open;
                        });
    }

    @Override
    public boolean isReplica(Connection connection) throws SQLException {
        return Sql.holds(connection, "SELECT @@global.read_only");
    }

    @Override
    public Instant now(Connection connection) throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT unix_timestamp()",
                        row -> Instant.ofEpochSecond(row.getLong(1)))
                .orElseThrow();
    }

    @Override
    public ZoneOffset serverOffset(Connection connection, Instant at) throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT timestampdiff(SECOND, at, convert_tz(at, '+00:00',"
                            + " @@global.time_zone)) FROM (SELECT from_unixtime(?) AS at) moment",
                        row -> ZoneOffset.ofTotalSeconds(row.getInt(1)),
                        at.getEpochSecond())
                .orElseThrow();
    }

    /** MySQL would scan the whole index to compare rows. */
    @Override
    public Condition compare(
            List<String> columns, boolean after, List<String> binds, List<String> values) {
        int last = columns.size() - 1;
        Condition all =
                Condition.of(
                        columns.get(last) + (after ? " > " : " <= ") + binds.get(last),
                        values.get(last));
        for (int i = last - 1; i >= 0; i--) {
            all =
                    Condition.of(
                                    columns.get(i) + (after ? " > " : " < ") + binds.get(i),
                                    values.get(i))
                            .or(
                                    Condition.of(
                                                    columns.get(i) + " = " + binds.get(i),
                                                    values.get(i))
                                            .and(all));
        }
        return all;
    }

    /** One at a time: two that wait for different tables would deadlock the tables' writers. */
    @Override
    public void run(Connection connection, List<String> statements) throws SQLException {
        // No waiting in the server, where each session of a frozen job would get the lock in turn.
        while (!Sql.holds(connection, "SELECT get_lock('tidemark triggers', 0)")) {
            Sql.execute(connection, "DO sleep(0.02)");
        }
        try {
            CaptureDialect.super.run(connection, statements);
        } finally {
            if (!connection.isClosed()) {
                Sql.execute(connection, "DO release_lock('tidemark triggers')");
            }
        }
    }

    @Override
    public String allowLongQuery() {
        return "SET /*!50708 max_execution_time = 0 */ /*M! max_statement_time = 0 */";
    }

    @Override
    public String limitLockWait() {
        return "SET lock_wait_timeout = 5";
    }

    @Override
    public String forClient(String statement) {
        return statement.endsWith("; END")
                ? "DELIMITER ;;\n" + statement + ";;\nDELIMITER ;"
                : statement + ";";
    }

    @Override
    public Triggers triggers() {
        return new MySqlTriggers(this);
    }
}
