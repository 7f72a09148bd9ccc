package io.tidemark.ingest.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.PostgresKeys;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.ingest.table.AwaitedTransactions;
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
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** PostgreSQL 13 and later. */
public record PostgresDialect() implements CaptureDialect {
    private static final String TABLES =
            "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                    + " WHERE relkind IN ('r', 'p') AND ";

    /**
     * A transaction holds a lock on its virtual id from its first statement, which is also when
     * now() is fixed. Anyone may read pg_locks, unlike the times in pg_stat_activity.
     */
    private static final String OPEN_TRANSACTIONS =
            """
            SELECT 'process ' || pid || ' (' || virtualxid || ')' FROM pg_locks JOIN pg_stat_activity USING (pid)
            WHERE locktype = 'virtualxid' AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()
              AND datname = current_database() AND usesysid IS NOT NULL
            """;

    private static final String CHILDREN =
            """
            SELECT place, nspname, relname FROM unnest(?::text[]) WITH ORDINALITY given(name, place), LATERAL (
              SELECT nspname, relname FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = relnamespace
              WHERE inhparent = to_regclass(name) AND NOT relispartition LIMIT 1) child
            ORDER BY place
            """;

    /** A row shows if one permissive policy lets it pass, and every restrictive one. */
    private static final String POLICIES_SHOW_ALL =
            """
            SELECT bool_or(polpermissive AND passes) AND bool_and(polpermissive OR passes)
            FROM pg_policy, LATERAL (SELECT pg_get_expr(polqual, polrelid) = 'true') every(passes)
            WHERE polrelid = to_regclass(?) AND polcmd IN ('r', '*') AND polqual IS NOT NULL
              AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE r WHEN 0 THEN true ELSE pg_has_role(r, 'usage') END)
            """;

    /** The driver hides the default zone behind the JVM's. initdb gives the log the same one. */
    private static final String SERVER_OFFSET =
            """
            SELECT extract(epoch FROM (at AT TIME ZONE zone) - (at AT TIME ZONE 'UTC'))::int
            FROM to_timestamp(?) at, coalesce(
              (SELECT substr(setting, 10) FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) setting
               WHERE datname = current_database() AND setrole = 0 AND setting ILIKE 'timezone=%'),
              current_setting('log_timezone')) zone
            """;

    @Override
    public Connection connect(Database database) throws SQLException {
        // Values then come as the server spells them, and each page is planned for its own bounds.
        Connection connection =
                database.connect(Map.of("prepareThreshold", "0", "binaryTransfer", "false"));
        try {
            // A pooler makes up the process id. It keeps a time zone for each client, but would
            // leave other settings to the application, which gets the session next.
            Sql.execute(
                    connection,
                    """
                    SET TimeZone = 'UTC';
                    SELECT set_config('default_transaction_isolation', 'read committed', false), set_config('extra_float_digits', '3', false), set_config('IntervalStyle', 'postgres', false),
                      set_config('bytea_output', 'hex', false), set_config('lc_monetary', 'C', false),
                      set_config('jit', 'off', false)
                    WHERE pg_backend_pid() = ?
                    """,
                    connection.unwrap(PGConnection.class).getBackendPID());
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void limitWaiting(Connection connection) throws SQLException {
        Sql.execute(
                connection,
                "SELECT set_config('lock_timeout', '200ms', false) WHERE pg_backend_pid() = ?",
                connection.unwrap(PGConnection.class).getBackendPID());
    }

    @Override
    public boolean isLockTimeout(SQLException failure) {
        return "55P03".equals(failure.getSQLState());
    }

    @Override
    public boolean stream(
            Connection connection, Condition query, Predicate<List<@Nullable String>> reader)
            throws SQLException {
        return CopyText.stream(connection, query, reader);
    }

    @Override
    public DatabaseIdentity identity(Connection connection, TableChoice choice)
            throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT oid, system_identifier FROM pg_database, pg_control_system() WHERE"
                                + " datname = current_database()",
                        row -> new DatabaseIdentity(row.getString(1), Set.of(row.getString(2))))
                .orElseThrow();
    }

    @Override
    public void begin(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        Sql.execute(
                connection,
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL"
                        + " idle_in_transaction_session_timeout = '2min'");
    }

    @Override
    public String quote(String identifier) {
        return Sql.quote(identifier);
    }

    @Override
    public String user(Connection connection) throws SQLException {
        return quote(connection.getMetaData().getUserName());
    }

    @Override
    public boolean isDenied(SQLException failure) {
        return "42501".equals(failure.getSQLState());
    }

    @Override
    public String defaultNamespace(Connection connection) throws SQLException {
        return requireNonNullElse(connection.getSchema(), "");
    }

    @Override
    public List<TableRef> tables(Connection connection, TableChoice choice) throws SQLException {
        Sql.RowMapper<TableRef> table = row -> new TableRef(row.getString(1), row.getString(2));
        if (!choice.isPattern()) {
            String name =
                    Stream.of(choice.text().split("\\.", 2)).map(this::quote).collect(joining("."));
            return Sql.list(connection, TABLES + "c.oid = to_regclass(?)", table, name);
        }
        return Sql.list(
                        connection,
                        TABLES
                                + "NOT relispartition AND nspname !~ '^(pg_|information_schema$)'"
                                + " ORDER BY 1, 2",
                        table)
                .stream()
                .filter(choice.matcher(defaultNamespace(connection)))
                .toList();
    }

    @Override
    public List<SourceColumn> columns(Connection connection, TableRef table) throws SQLException {
        return PostgresColumns.of(connection, sql(table));
    }

    @Override
    public List<ExactColumn> exactColumns(Connection connection, TableRef table)
            throws SQLException {
        return PostgresColumns.exact(connection, sql(table));
    }

    @Override
    public Optional<String> fill(Connection connection, TableRef table, SourceColumn column)
            throws SQLException {
        return PostgresColumns.fill(connection, sql(table), column);
    }

    @Override
    public Map<TableRef, String> versions(Connection connection, List<TableRef> tables)
            throws SQLException {
        Map<TableRef, String> versions = new HashMap<>();
        PostgresStorage.versions(connection, tables.stream().map(this::sql).toList())
                .forEach((place, version) -> versions.put(tables.get(place), version));
        return versions;
    }

    @Override
    public List<String> primaryKey(Connection connection, TableRef table) throws SQLException {
        return PostgresKeys.primaryKey(connection, new TableName(table.namespace(), table.name()));
    }

    @Override
    public Map<TableRef, TableRef> children(Connection connection, List<TableRef> tables)
            throws SQLException {
        Map<TableRef, TableRef> children = new LinkedHashMap<>();
        Sql.list(
                        connection,
                        CHILDREN,
                        row ->
                                Map.entry(
                                        tables.get(row.getInt(1) - 1),
                                        new TableRef(row.getString(2), row.getString(3))),
                        (Object) tables.stream().map(this::sql).toArray(String[]::new))
                .forEach(child -> children.put(child.getKey(), child.getValue()));
        return children;
    }

    @Override
    public boolean hidesRows(Connection connection, TableRef table) throws SQLException {
        return Sql.holds(connection, "SELECT row_security_active(to_regclass(?)::oid)", sql(table))
                && !Sql.holds(connection, POLICIES_SHOW_ALL, sql(table));
    }

    @Override
    public boolean isIndexed(Connection connection, TableRef table, String column)
            throws SQLException {
        // A partial index counts by its condition too, which is how flags are best indexed.
        return Sql.holds(
                connection,
                """
                SELECT true FROM pg_index JOIN pg_attribute ON attrelid = indrelid
                WHERE indrelid = to_regclass(?) AND attname = ? AND indisvalid
                  AND (attnum = indkey[0] OR strpos(pg_get_expr(indpred, indrelid), attname) > 0)
                """,
                sql(table),
                column);
    }

    @Override
    public boolean hasHiddenCascade(Connection connection, TableRef table) {
        return false;
    }

    @Override
    public List<String> stampedColumns(Connection connection, TableRef table) {
        return List.of();
    }

    @Override
    public String lockOrSkip(String keys) {
        return " WHERE " + keys + " FOR NO KEY UPDATE SKIP LOCKED";
    }

    @Override
    public String storage(Connection connection, TableRef table) throws SQLException {
        return PostgresStorage.files(connection, sql(table));
    }

    @Override
    public String definition(Connection connection, SourceTable table) throws SQLException {
        return PostgresStorage.definition(
                connection, sql(table.ref()), SourceTable.names(table.declared()));
    }

    @Override
    public Partitions partitions(Connection connection, TableRef table) throws SQLException {
        return PostgresStorage.partitions(connection, sql(table));
    }

    @Override
    public long estimatedRows(Connection connection, TableRef table) throws SQLException {
        return PostgresStorage.estimatedRows(connection, sql(table));
    }

    @Override
    public Optional<String> missingMonitorGrant(Connection connection) {
        return Optional.empty();
    }

    @Override
    public Optional<Set<String>> openTransactions(Connection connection) throws SQLException {
        Set<String> open =
                new TreeSet<>(Sql.list(connection, OPEN_TRANSACTIONS, row -> row.getString(1)));
        open.addAll(
                Sql.list(
                        connection,
                        "SELECT transaction FROM pg_prepared_xacts WHERE database ="
                                + " current_database()",
                        row -> AwaitedTransactions.PREPARED + row.getString(1)));
        return Optional.of(open);
    }

    @Override
    public boolean isReplica(Connection connection) throws SQLException {
        return Sql.holds(connection, "SELECT pg_is_in_recovery()");
    }

    @Override
    public Instant now(Connection connection) throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT floor(extract(epoch FROM now()))::bigint",
                        row -> Instant.ofEpochSecond(row.getLong(1)))
                .orElseThrow();
    }

    @Override
    public ZoneOffset serverOffset(Connection connection, Instant at) throws SQLException {
        return Sql.first(
                        connection,
                        SERVER_OFFSET,
                        row -> ZoneOffset.ofTotalSeconds(row.getInt(1)),
                        at.getEpochSecond())
                .orElseThrow();
    }

    @Override
    public Condition compare(
            List<String> columns, boolean after, List<String> binds, List<String> values) {
        return new Condition(
                "("
                        + String.join(", ", columns)
                        + (after ? ") > (" : ") <= (")
                        + String.join(", ", binds)
                        + ")",
                values);
    }

    @Override
    public String allowLongQuery() {
        return "SET LOCAL statement_timeout = 0";
    }

    @Override
    public String limitLockWait() {
        return "SET LOCAL lock_timeout = '5s'";
    }

    @Override
    public Triggers triggers() {
        return new PostgresTriggers(this);
    }
}
