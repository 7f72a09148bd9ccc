package io.tidemark.merge.jdbc;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.table.MergeTarget;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements on a pool's connections, and makes a missing privilege non-recoverable, since no
 * retry would help. It has a connection only during a statement, or from {@link #connection} to
 * {@link #release}.
 */
final class JdbcSession implements TargetSession, AutoCloseable {
    private final JdbcDialect dialect;
    private final ConnectionPool pool;
    private @Nullable Connection held;
    private boolean closed;

    JdbcSession(JdbcDialect dialect, ConnectionPool.Purpose purpose) {
        this.dialect = dialect;
        this.pool = ConnectionPool.join(dialect.target(), purpose);
    }

    /** Takes a connection and holds it, if the session has none. */
    Connection connection() throws SQLException {
        if (held == null) {
            held = pool.take(dialect);
        }
        return held;
    }

    /** Holds a connection, and begins a transaction on it: see {@link JdbcCatalog#begin}. */
    void begin(String... temporaryTables) throws SQLException {
        Connection connection = connection();
        try {
            dialect.catalog().begin(connection, temporaryTables);
        } catch (SQLException e) {
            throw refuseIfDenied(e, connection);
        }
    }

    /** Lets others use the connection, which must be as it was taken. */
    void release() {
        if (held != null) {
            pool.giveBack(held);
            held = null;
        }
    }

    <T> T run(FunctionWithException<Connection, T, SQLException> work) throws SQLException {
        boolean borrows = held == null;
        Connection connection = connection();
        try {
            T result = work.apply(connection);
            if (borrows) {
                release();
            }
            return result;
        } catch (SQLException e) {
            throw refuseIfDenied(e, connection);
        } finally {
            if (borrows) {
                discard();
            }
        }
    }

    @Override
    public void execute(String sql, Object... values) throws SQLException {
        run(connection -> Sql.execute(connection, sql, values));
    }

    void executeAll(List<String> statements) throws SQLException {
        for (String statement : statements) {
            execute(statement);
        }
    }

    @Override
    public List<List<@Nullable String>> query(String sql, Object... values) throws SQLException {
        return run(connection -> Sql.list(connection, sql, JdbcSession::texts, values));
    }

    private static List<@Nullable String> texts(ResultSet row) throws SQLException {
        List<@Nullable String> texts = new ArrayList<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            texts.add(row.getString(i));
        }
        return texts;
    }

    private SQLException refuseIfDenied(SQLException failure, Connection connection)
            throws SQLException {
        MergeTarget target = dialect.target();
        Optional<String> grant = dialect.catalog().grantFor(failure, connection, target);
        if (grant.isPresent()) {
            String cause = Causes.withoutSeverity(failure);
            throw target.refusal(
                    "the user may not write table %s: %s. Run %s;",
                    target.table(), cause, grant.get());
        }
        return failure;
    }

    @Override
    public void delete(TableName table, String condition, Object... values) throws SQLException {
        execute("DELETE FROM " + table.sql() + " WHERE " + condition, values);
    }

    @Override
    public String quote(String identifier) {
        return Sql.quote(identifier);
    }

    @Override
    public String ago(Duration time) {
        return "(" + dialect.statements().now() + " - INTERVAL '" + time.toSeconds() + "' SECOND)";
    }

    /**
     * Closes the connection that it holds, if any, since that may be in the middle of something.
     */
    void discard() {
        if (held != null) {
            pool.discard(held);
            held = null;
        }
    }

    /** Closes a connection that it still holds, which ends its transaction and frees its locks. */
    @Override
    public void close() {
        discard();
        if (!closed) {
            closed = true;
            pool.leave();
        }
    }
}
