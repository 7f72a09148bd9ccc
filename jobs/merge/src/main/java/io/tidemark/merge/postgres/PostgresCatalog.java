package io.tidemark.merge.postgres;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.PostgresKeys;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.jdbc.JdbcAlterations;
import io.tidemark.merge.jdbc.JdbcCatalog;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import io.tidemark.merge.table.TypeFamily;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.postgresql.PGConnection;

/** PostgreSQL's tables, types and privileges. */
public record PostgresCatalog() implements JdbcCatalog {
    private static final int MAX_TIME_PRECISION = 6;

    /** Not the owner, a foreign key or a view on the key, and a replica identity on it. */
    private static final Set<String> ALTER_FORBIDDEN = Set.of("42501", "2BP01", "42P16");

    @Override
    public Connection connect(Database database, boolean ofMirror) throws SQLException {
        // Strings bind to any type, and plans are not cached, since the tables' sizes change.
        Connection connection =
                database.connect(Map.of("stringtype", "unspecified", "prepareThreshold", "0"));
        try {
            // Behind a pooler, which invents the process id, only the time zone is set. It keeps
            // that for each client, but would leak other settings to the session's next user.
            Sql.execute(
                    connection,
                    """
                    SET TIME ZONE 'UTC';
                    SELECT set_config('default_transaction_isolation', 'read committed', false) WHERE pg_backend_pid() = ?
                    """,
                    connection.unwrap(PGConnection.class).getBackendPID());
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /**
     * Creates the tables inside the transaction, since a pooler may switch sessions between two.
     */
    @Override
    public void begin(Connection connection, String... temporaryTables) throws SQLException {
        PostgresTransactions.begin(connection);
        for (String create : temporaryTables) {
            Sql.execute(connection, create);
        }
    }

    @Override
    public TableName locate(Connection connection, MergeTarget target) throws SQLException {
        Optional<TableName> existing = target.table().resolve(connection);
        String user = Sql.quote(connection.getMetaData().getUserName());
        String schema = existing.orElse(target.table()).schema();
        if (schema == null) {
            schema = alterations().defaultSchema(connection);
        }
        TableName table = new TableName(schema, target.table().table());
        if (!alterations().hasSchema(connection, schema)) {
            throw target.refusal(
                    "there is no schema %s. Run CREATE SCHEMA %s;", schema, Sql.quote(schema));
        } else if (!Sql.holds(
                connection, "SELECT has_schema_privilege(CAST(? AS text), 'CREATE')", schema)) {
            throw target.refusal(
                    "the user may not create the stage and ledger tables. Run GRANT CREATE ON"
                            + " SCHEMA %s TO %s;",
                    Sql.quote(schema), user);
        } else if (existing.isPresent()
                && !Sql.holds(
                        connection,
                        "SELECT bool_and(has_table_privilege(CAST(? AS text), p)) FROM"
                                + " unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) p",
                        table.sql())) {
            throw target.refusal(
                    "the user may not write %s. Run GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO"
                            + " %s;",
                    table, table.sql(), user);
        } else if ((target.versionColumn() != null || target.strategy() == MergeStrategy.SNAPSHOT)
                && !Sql.holds(
                        connection,
                        "SELECT has_database_privilege(current_database(), 'TEMPORARY')")) {
            throw target.refusal(
                    "the user may not create the temporary table in which versions are compared."
                            + " Run GRANT TEMPORARY ON DATABASE %s TO %s;",
                    Sql.quote(target.database().name()), user);
        }
        return table;
    }

    /**
     * Strings come without their length, and domains as their base types, because a cast would cut
     * a long value where an assignment refuses it.
     */
    @Override
    public Optional<TargetLayout> describe(Connection connection, TableName table)
            throws SQLException {
        Optional<String> comment = alterations().comment(connection, table);
        if (comment.isEmpty()) {
            return Optional.empty();
        }
        List<TargetColumn> columns =
                Sql.list(
                        connection,
                        """
                        WITH RECURSIVE typed(attnum, type, modifier) AS (
                          SELECT attnum, atttypid, atttypmod FROM pg_attribute
                          WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped
                          UNION ALL
                          SELECT attnum, typbasetype, typtypmod FROM typed JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
                        SELECT attname,
                          format_type(type, CASE WHEN typcategory IN ('S', 'V', 'A') THEN -1 ELSE modifier END)
                            || CASE WHEN attcollation <> typcollation THEN ' COLLATE ' || CAST(attcollation AS regcollation) ELSE '' END,
                          CASE WHEN typname = 'bytea' THEN 'BINARY' WHEN typcategory = 'S' THEN 'TEXT' WHEN typcategory = 'N' THEN 'NUMBER'
                            WHEN typcategory = 'B' THEN 'BOOLEAN' WHEN typcategory = 'D' THEN 'TIME' ELSE 'OTHER' END,
                          attnotnull AND NOT atthasdef AND attidentity = '',
                          attgenerated <> '' OR (attidentity = 'a' AND NOT EXISTS (
                            SELECT FROM pg_index WHERE indrelid = attrelid AND indisunique AND attnum = ANY (indkey))),
                          CASE WHEN typname = 'date' THEN %s WHEN modifier < 0 THEN %s WHEN typcategory = 'D' THEN modifier
                            WHEN typname = 'numeric' THEN (modifier - 4) & 2047 ELSE %2$s END,
                          typname IN ('timestamp', 'timestamptz') AND modifier IN (-1, 6)
                        FROM typed JOIN pg_attribute USING (attnum) JOIN pg_type t ON t.oid = type
                        WHERE attrelid = to_regclass(?) AND typtype <> 'd' ORDER BY attnum\
                        """
                                .formatted(TargetColumn.NO_TIME, TargetColumn.ALL_DIGITS),
                        JdbcCatalog.columnMapper(TypeFamily::valueOf),
                        table.sql(),
                        table.sql());
        List<Set<String>> keys =
                PostgresKeys.uniqueKeys(connection, table).stream().map(Set::copyOf).toList();
        return Optional.of(new TargetLayout(table, columns, keys, comment.get()));
    }

    @Override
    public String type(RowType.RowField column, MergeTarget target) {
        LogicalType type = column.getType();
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> "boolean";
            case TINYINT, SMALLINT -> "smallint";
            case INTEGER -> "integer";
            case BIGINT -> "bigint";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case DECIMAL -> "numeric(%s, %s)".formatted(getPrecision(type), getScale(type));
            case CHAR, VARCHAR -> "text";
            case BINARY, VARBINARY -> "bytea";
            case DATE -> "date";
            case TIME_WITHOUT_TIME_ZONE -> "time";
            case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp(" + timePrecision(type) + ")";
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "timestamptz(" + timePrecision(type) + ")";
            default -> "jsonb";
        };
    }

    private static int timePrecision(LogicalType type) {
        return Math.min(getPrecision(type), MAX_TIME_PRECISION);
    }

    @Override
    public Map<String, String> nativeTypes(
            Connection connection, TableName table, MergeTarget target) throws SQLException {
        return PostgresTypes.of(connection, table, target);
    }

    @Override
    public void createTypes(Connection connection, TableName table, MergeTarget target)
            throws SQLException {
        PostgresTypes.createEnums(connection, table, target);
    }

    @Override
    public List<String> create(TableName table, String columns, String comment) {
        return List.of(
                "CREATE TABLE " + table.sql() + " (" + columns + ")", comment(table, comment));
    }

    @Override
    public JdbcAlterations alterations() {
        return new PostgresAlterations();
    }

    @Override
    public OwnTypes ownTypes() {
        return new OwnTypes(
                "text",
                "uuid",
                "timestamptz",
                "text",
                "jsonb",
                "bigint GENERATED ALWAYS AS IDENTITY");
    }

    @Override
    public String quoteForUser(String identifier) {
        return Sql.quote(identifier);
    }

    @Override
    public String tableOptions() {
        return "";
    }

    @Override
    public String comment(TableName table, String comment) {
        return "COMMENT ON TABLE " + table.sql() + " IS '" + comment + "'";
    }

    @Override
    public String dropPrimaryKey(String constraint) {
        return "DROP CONSTRAINT " + Sql.quote(constraint);
    }

    @Override
    public String dropNotNull(TargetColumn column) {
        return "ALTER COLUMN " + Sql.quote(column.name()) + " DROP NOT NULL";
    }

    @Override
    public boolean forbidsAlter(SQLException failure) {
        return ALTER_FORBIDDEN.contains(String.valueOf(failure.getSQLState()));
    }

    /** A published table takes no delete unless it has a replica identity. */
    @Override
    public boolean demandsKey(Connection connection, TableName table) throws SQLException {
        return Sql.holds(
                connection,
                "SELECT relreplident = 'd' FROM pg_class c JOIN pg_namespace n ON n.oid ="
                        + " relnamespace JOIN pg_publication_tables ON schemaname = nspname AND"
                        + " tablename = relname WHERE c.oid = to_regclass(?)",
                table.sql());
    }

    @Override
    public boolean owns(Connection connection, TableName table) throws SQLException {
        return Sql.holds(
                connection,
                "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass(?)",
                table.sql());
    }

    @Override
    public boolean tryLockSetup(Connection connection) throws SQLException {
        return Sql.holds(
                connection, "SELECT pg_try_advisory_xact_lock(hashtext('tidemark tables'))");
    }

    /** As when another user has created the ledger. */
    @Override
    public Optional<String> grantFor(
            SQLException failure, Connection connection, MergeTarget target) throws SQLException {
        return "42501".equals(failure.getSQLState())
                ? Optional.of(
                        "GRANT SELECT, INSERT, UPDATE, DELETE on that table to "
                                + Sql.quote(connection.getMetaData().getUserName())
                                + " as its owner")
                : Optional.empty();
    }
}
