package io.tidemark.merge.postgres;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** Opens connections whose behaviour does not depend on the server's or the JVM's defaults. */
final class Sessions {
    private Sessions() {}

    static Connection open(MergeTarget target) throws SQLException {
        Connection connection = target.database().connect();
        try {
            // A checkpoint relies on what was acknowledged, so it must survive a crash of the
            // server.
            Sql.execute(
                    connection,
                    "SELECT set_config('synchronous_commit', 'local', false) WHERE"
                            + " current_setting('synchronous_commit') = 'off'");
            Sql.execute(connection, "SET TIME ZONE 'UTC'");
            // A frozen committer must not hold its successor's locks for ever.
            Sql.execute(connection, "SET idle_in_transaction_session_timeout = '60s'");
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
