package io.tidemark.ingest.table;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Database;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What differs between the databases that are captured. */
public interface CaptureDialect extends Serializable {
    /** A session in UTC, in which each statement sees all that was committed before it. */
    Connection connect(Database database) throws SQLException;

    /** Makes the session's statements give up on a table that is locked, as by a long ALTER. */
    void limitWaiting(Connection connection) throws SQLException;

    boolean isLockTimeout(SQLException failure);

    /**
     * Passes each row as texts while it arrives, and says whether the reader took all. If not, the
     * connection is closed.
     */
    boolean stream(Connection connection, Condition query, Predicate<List<@Nullable String>> reader)
            throws SQLException;

    DatabaseIdentity identity(Connection connection, TableChoice choice) throws SQLException;

    /** Begins a transaction, which the server ends if it is silent for two minutes. */
    default void begin(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
    }

    /** Why no method can follow the changes of this server, if none can. */
    default Optional<String> unsupportedServer(Connection connection) throws SQLException {
        return Optional.empty();
    }

    String quote(String identifier);

    default String sql(TableRef table) {
        return quote(table.namespace()) + "." + quote(table.name());
    }

    default String list(List<SourceColumn> columns) {
        return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
    }

    /** The session's user, as a GRANT names it. */
    String user(Connection connection) throws SQLException;

    /** Whether a statement failed for want of a privilege. */
    boolean isDenied(SQLException failure);

    String defaultNamespace(Connection connection) throws SQLException;

    /** The stored tables that are chosen, without views and without the partitions of another. */
    List<TableRef> tables(Connection connection, TableChoice choice) throws SQLException;

    /** Empty if there is no such table. */
    List<SourceColumn> columns(Connection connection, TableRef table) throws SQLException;

    List<ExactColumn> exactColumns(Connection connection, TableRef table) throws SQLException;

    /** The value that the rows got when this column was added, if the catalog tells. */
    Optional<String> fill(Connection connection, TableRef table, SourceColumn column)
            throws SQLException;

    /**
     * For each of these tables that exists, a text that changes with any DDL on it. It takes a few
     * queries, however many they are.
     */
    Map<TableRef, String> versions(Connection connection, List<TableRef> tables)
            throws SQLException;

    List<String> primaryKey(Connection connection, TableRef table) throws SQLException;

    /** For each of these tables that others inherit from, one of those. Partitions do not count. */
    default Map<TableRef, TableRef> children(Connection connection, List<TableRef> tables)
            throws SQLException {
        return Map.of();
    }

    /** Whether row-level security may keep some of the table's rows from the session's user. */
    default boolean hidesRows(Connection connection, TableRef table) throws SQLException {
        return false;
    }

    /** The table's storage engine, if a rollback does not undo its changes. */
    default Optional<String> engineWithoutRollback(Connection connection, TableRef table)
            throws SQLException {
        return Optional.empty();
    }

    /** Whether an index starts with this column. */
    boolean isIndexed(Connection connection, TableRef table, String column) throws SQLException;

    /** Whether a foreign key can change the table's rows unseen by its triggers and its log. */
    boolean hasHiddenCascade(Connection connection, TableRef table) throws SQLException;

    /** The columns that an update stamps with the time, unless it sets them. */
    List<String> stampedColumns(Connection connection, TableRef table) throws SQLException;

    /**
     * Ends a {@code SELECT ... FROM table alias} so that it locks the rows of some keys for an
     * update. It leaves out those that are locked, and never waits, since that could deadlock the
     * table's writers.
     */
    String lockOrSkip(String keys);

    /**
     * A text that changes when the table is truncated or replaced, or loses a partition or child.
     */
    String storage(Connection connection, TableRef table) throws SQLException;

    /**
     * A text that changes whenever a declared column's values may change with no row being logged:
     * by DDL, with the {@link #storage}, or by a failover.
     */
    String definition(Connection connection, SourceTable table) throws SQLException;

    Partitions partitions(Connection connection, TableRef table) throws SQLException;

    /** By the server's statistics. Zero if it has none. */
    long estimatedRows(Connection connection, TableRef table) throws SQLException;

    /** The privilege that {@link #openTransactions} and {@link #storage} need, if it is missing. */
    Optional<String> missingMonitorGrant(Connection connection) throws SQLException;

    /**
     * Names the other sessions' open transactions. A name stays the same while its transaction
     * lasts. Empty if the database cannot tell right now.
     */
    Optional<Set<String>> openTransactions(Connection connection) throws SQLException;

    /** Whether its rows come from another server, whose open transactions it cannot see. */
    boolean isReplica(Connection connection) throws SQLException;

    Instant now(Connection connection) throws SQLException;

    /** The offset at some moment of the time zone that the server gives to new sessions. */
    ZoneOffset serverOffset(Connection connection, Instant at) throws SQLException;

    /**
     * The condition that some columns come after some values, or else not, in a form that uses
     * their index.
     *
     * @param columns as SQL, each with its {@link SourceColumn#bind} in {@code binds}
     */
    Condition compare(List<String> columns, boolean after, List<String> binds, List<String> values);

    Triggers triggers();

    /**
     * Runs statements that change tables, as one transaction where the database can. They wait only
     * briefly for a table's lock, since its writers queue up behind them.
     */
    default void run(Connection connection, List<String> statements) throws SQLException {
        begin(connection);
        try (Statement plain = connection.createStatement()) {
            plain.setEscapeProcessing(false);
            plain.execute(limitLockWait());
            for (String statement : statements) {
                plain.execute(statement);
            }
        }
        connection.setAutoCommit(true);
    }

    String limitLockWait();

    /** Lifts the user's limit on the time of a query, at least for this transaction. */
    String allowLongQuery();

    /** A statement as the database's own command-line client takes it. */
    default String forClient(String statement) {
        return statement + ";";
    }
}
