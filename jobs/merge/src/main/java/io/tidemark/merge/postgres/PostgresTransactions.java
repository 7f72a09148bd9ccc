package io.tidemark.merge.postgres;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Gives each transaction its own settings. Behind a pooler such as PgBouncer, the next one may run
 * in another session, and this session goes back to the application.
 */
final class PostgresTransactions {
    /**
     * A frozen committer must not hold its successor's locks for ever. A checkpoint relies on what
     * was acknowledged, so that must survive a crash of the server.
     */
    private static final String SETTINGS =
            """
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
            SET LOCAL jit = off;
            SET LOCAL idle_in_transaction_session_timeout = '60s';
            SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'
            """;

    private PostgresTransactions() {}

    static void begin(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        Sql.execute(connection, SETTINGS);
    }

    /** Loads rows in a transaction of their own. */
    static void copy(Connection connection, String statement, byte[] rows) throws SQLException {
        begin(connection);
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
        copy.writeToCopy(rows, 0, rows.length);
        copy.endCopy();
        connection.commit();
        connection.setAutoCommit(true);
    }
}
