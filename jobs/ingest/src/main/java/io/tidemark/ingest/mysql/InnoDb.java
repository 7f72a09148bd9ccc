package io.tidemark.ingest.mysql;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.AwaitedTransactions;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks InnoDB about its transactions and files, which takes the PROCESS privilege. */
public final class InnoDb {
    /**
     * A session that is idle, or in the middle of a statement, has logged nothing yet. Unless it
     * may keep a prepared transaction, as before MySQL 8.0.29.
     */
    private static final String NOT_COMMITTING =
            """
            EXISTS (SELECT 1 FROM information_schema.processlist WHERE id = trx_mysql_thread_id AND (command = 'Sleep' OR state IN
              ('update', 'updating', 'executing', 'User sleep', 'altering table', 'copy to tmp table')))
            """;

    private InnoDb() {}

    /** The other sessions' transactions, or empty if the answer was stale. */
    static Optional<Set<String>> transactions(Connection connection) throws SQLException {
        return transactions(connection, "true");
    }

    /** Those of them whose changes may be in the binary log already. */
    public static Optional<Set<String>> committing(Connection connection) throws SQLException {
        boolean detaches =
                Sql.first(
                                connection,
                                "SHOW GLOBAL VARIABLES LIKE 'xa_detach_on_prepare'",
                                row -> row.getString(2).equals("ON"))
                        .orElse(false);
        return transactions(
                connection,
                "trx_rows_modified > 0" + (detaches ? " AND NOT " + NOT_COMMITTING : ""));
    }

    /**
     * The server renews its list only after nobody has read it for 100 ms. So we open a transaction
     * too, and trust the list only if it shows this very query.
     */
    private static Optional<Set<String>> transactions(Connection connection, String condition)
            throws SQLException {
        String nonce = UUID.randomUUID().toString();
        Sql.execute(connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        Sql.execute(connection, "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT");
        Set<String> open =
                new TreeSet<>(
                        Sql.list(
                                connection,
                                """
                                SELECT CASE WHEN locate('%s', trx_query) > 0 THEN 'ours'
                                  WHEN trx_mysql_thread_id = 0 THEN concat('%s', trx_id)
                                  ELSE concat('session ', trx_mysql_thread_id, ' (', trx_started, ')') END
                                FROM information_schema.innodb_trx
                                WHERE trx_mysql_thread_id = connection_id() OR %s
                                """
                                        .formatted(nonce, AwaitedTransactions.PREPARED, condition),
                                row -> row.getString(1)));
        Sql.execute(connection, "COMMIT");
        return open.remove("ours") ? Optional.of(open) : Optional.empty();
    }

    /** Statements that have been running for a second, and so have read the clock long since. */
    static List<String> waitingStatements(Connection connection) throws SQLException {
        return Sql.list(
                connection,
                "SELECT concat('session ', id) FROM information_schema.processlist WHERE command IN"
                        + " ('Query', 'Execute') AND time >= 1",
                row -> row.getString(1));
    }

    /** TRUNCATE gives a table, or a partition, a new id. */
    static String storage(Connection connection, TableRef table) throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT concat(count(*), ':', coalesce(max(table_id), 0)) FROM"
                            + " information_schema.innodb_tables WHERE regexp_like(name, ?, 'i')",
                        row -> row.getString(1),
                        withPartitions(table))
                .orElseThrow();
    }

    /**
     * Changes also when a partition is exchanged, or a column is added or dropped in an instant.
     */
    static String versions(Connection connection, TableRef table) throws SQLException {
        // All columns, since each version of the server has others.
        return Sql.list(
                        connection,
                        "SELECT * FROM information_schema.innodb_tables WHERE regexp_like(name, ?,"
                                + " 'i') ORDER BY name",
                        Sql::cells,
                        withPartitions(table))
                .toString();
    }

    /** What {@link #versions} has of each table and partition of a database, after its name. */
    static List<List<@Nullable String>> tablesIn(Connection connection, String database)
            throws SQLException {
        return Sql.list(
                connection,
                "SELECT name, t.* FROM information_schema.innodb_tables t WHERE regexp_like(name,"
                        + " ?, 'i') ORDER BY 1",
                Sql::cells,
                "^" + asFileName(new TableRef(database, "")));
    }

    private static String withPartitions(TableRef table) {
        return "^" + asFileName(table) + "(#p#|$)";
    }

    /** A pattern for a name as InnoDB spells it. Matching another table too costs only a scan. */
    static String asFileName(TableRef table) {
        return table.namespace().replaceAll("\\W", "@.{2,4}")
                + "/"
                + table.name().replaceAll("\\W", "@.{2,4}");
    }
}
