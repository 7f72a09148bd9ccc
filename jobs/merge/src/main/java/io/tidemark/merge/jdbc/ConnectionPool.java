package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.Database;
import io.tidemark.merge.table.MergeTarget;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The connections that all tables of one login share within a process. A caller waits for a free
 * one without a limit, but fails at once if the server is down. The last user to leave closes them,
 * and the pool has no thread, so nothing outlives a job.
 */
final class ConnectionPool {
    /** Each has its own connections, so that one kind never waits for another that waits for it. */
    enum Purpose {
        /** Loads and commits. */
        WRITE(8),
        /** Creates and alters tables, which the setup lock allows one session at a time. */
        SETUP(1),
        /** Reads a whole table, at the pace of whatever takes its rows. */
        SCAN(2);

        private final int connections;

        Purpose(int connections) {
            this.connections = connections;
        }
    }

    private record Key(
            String url,
            @Nullable String username,
            @Nullable String password,
            Purpose purpose,
            boolean ofMirror) {}

    private static final int CHECK_TIMEOUT_SECONDS = 5;
    private static final Map<Key, ConnectionPool> POOLS = new HashMap<>();

    private final Key key;
    private final Semaphore free;
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
    private int users;

    private ConnectionPool(Key key) {
        this.key = key;
        this.free = new Semaphore(key.purpose.connections, true);
    }

    static ConnectionPool join(MergeTarget target, Purpose purpose) {
        Database database = target.database();
        Key key =
                new Key(
                        database.url(),
                        database.username(),
                        database.password(),
                        purpose,
                        target.membership() != null);
        synchronized (POOLS) {
            ConnectionPool pool = POOLS.computeIfAbsent(key, ConnectionPool::new);
            pool.users++;
            return pool;
        }
    }

    void leave() {
        synchronized (POOLS) {
            if (--users > 0) {
                return;
            }
            POOLS.remove(key);
        }
        IOUtils.closeAllQuietly(idle);
    }

    Connection take(JdbcDialect dialect) throws SQLException {
        try {
            free.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The wait for a free connection was interrupted.", e);
        }
        try {
            for (Connection used = idle.poll(); used != null; used = idle.poll()) {
                if (used.isValid(CHECK_TIMEOUT_SECONDS)) {
                    return used;
                }
                IOUtils.closeQuietly(used);
            }
            return dialect.catalog().connect(dialect.target().database(), key.ofMirror);
        } catch (SQLException | RuntimeException e) {
            free.release();
            throw e;
        }
    }

    /** The connection must have no open transaction, no lock and no changed setting. */
    void giveBack(Connection connection) {
        idle.push(connection);
        free.release();
    }

    void discard(Connection connection) {
        IOUtils.closeQuietly(connection);
        free.release();
    }
}
