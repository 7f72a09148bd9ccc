package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import io.tidemark.merge.table.TypeFamily;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.types.logical.RowType;

/** How a database describes, creates and guards tables. Names are quoted as in standard SQL. */
public interface JdbcCatalog extends Serializable {
    /**
     * The types of our own tables' columns. A {@code name} can be in a key, and {@code text} has
     * any length. The database counts a {@code rowNumber} up.
     */
    record OwnTypes(
            String name, String id, String time, String text, String json, String rowNumber) {}

    /**
     * A session whose behaviour does not depend on the server's or the JVM's defaults. That of a
     * mirror takes any value that such a server can hold.
     */
    Connection connect(Database database, boolean ofMirror) throws SQLException;

    /** Begins a transaction, which can use the temporary tables that these statements create. */
    default void begin(Connection connection, String... temporaryTables) throws SQLException {
        for (String create : temporaryTables) {
            Sql.execute(connection, create);
        }
        connection.setAutoCommit(false);
    }

    /** The target's name with its schema. Refuses what would keep us from writing it. */
    TableName locate(Connection connection, MergeTarget target) throws SQLException;

    Optional<TargetLayout> describe(Connection connection, TableName table) throws SQLException;

    /** Reads a row of a catalog query that lists the components of a column in their order. */
    static Sql.RowMapper<TargetColumn> columnMapper(Function<String, TypeFamily> familyOf) {
        return row ->
                new TargetColumn(
                        row.getString(1),
                        row.getString(2),
                        familyOf.apply(row.getString(3)),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getInt(6),
                        row.getBoolean(7));
    }

    /** What the user should know of a table that fits. */
    default List<String> warnings(ColumnMapping mapping) {
        return List.of();
    }

    /** The type of a column that we create. */
    String type(RowType.RowField column, MergeTarget target);

    /** For the columns that can keep the types of their source, those, by the columns' names. */
    Map<String, String> nativeTypes(Connection connection, TableName table, MergeTarget target)
            throws SQLException;

    /** Creates or extends those of them that are no built-in ones, beside the table. */
    default void createTypes(Connection connection, TableName table, MergeTarget target)
            throws SQLException {}

    OwnTypes ownTypes();

    /**
     * Ends the definition of a column that {@code SELECT *} should leave out, if that can be had.
     */
    default String hidden() {
        return "";
    }

    /** Statements that leave no table without its comment, if they run in one transaction. */
    List<String> create(TableName table, String columns, String comment);

    /** What only a mirror needs. */
    JdbcAlterations alterations();

    /** Quotes a name so that a statement also runs in a session of the user's own. */
    String quoteForUser(String identifier);

    /** What follows the columns in {@code CREATE TABLE}. */
    String tableOptions();

    String comment(TableName table, String comment);

    /** Parts of an {@code ALTER TABLE}. */
    String dropPrimaryKey(String constraint);

    String dropNotNull(TargetColumn column);

    /** Whether an {@code ALTER TABLE} failed for a missing privilege or a dependent object. */
    boolean forbidsAlter(SQLException failure);

    /** Whether the server refuses some of our statements on this table unless it has a key. */
    boolean demandsKey(Connection connection, TableName table) throws SQLException;

    /** False if only another user may alter the table. */
    default boolean owns(Connection connection, TableName table) throws SQLException {
        return true;
    }

    /**
     * Tries to take the lock that keeps other sessions from creating our tables during a setup. It
     * never queues, or each waiting session of a frozen job would get the lock and keep it a
     * minute.
     */
    boolean tryLockSetup(Connection connection) throws SQLException;

    /** The statement that grants what a failure has shown to be missing, if it is of that kind. */
    Optional<String> grantFor(SQLException failure, Connection connection, MergeTarget target)
            throws SQLException;
}
