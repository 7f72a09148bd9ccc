package io.tidemark.ingest.scan;

import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.regex.Pattern;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** One source's connections to its server: one for each login, and those that its scans borrow. */
public final class Connections {
    /** How long a server may be silent before the connection counts as lost. */
    private static final Duration SILENCE = Duration.ofMinutes(10);

    /** The classes of SQL state for connections, resources and shutdowns. */
    private static final Pattern LOST = Pattern.compile("(08|28|3D|53|57|70100).*|S1000|null");

    private final Map<Properties, Connection> own = new ConcurrentHashMap<>();
    private final Map<Properties, Deque<Connection>> idle = new ConcurrentHashMap<>();
    private final Map<Database, Properties> logins =
            Collections.synchronizedMap(new IdentityHashMap<>());
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    /** Which of the URL's hosts all go to, or -1 until one has been chosen. */
    private volatile int host = -1;

    /** Whether a failure concerns all tables, and not only the one that was being read. */
    public static boolean isLost(SQLException failure) {
        return LOST.matcher(String.valueOf(failure.getSQLState())).matches();
    }

    /** The connection of the source's own thread. Its statements do not wait for a locked table. */
    public Connection of(CaptureSpec capture) throws SQLException {
        Connection connection = own.get(loginOf(capture));
        if (connection == null || connection.isClosed()) {
            connection = connect(capture);
            own.put(loginOf(capture), connection);
        }
        return connection;
    }

    private Properties loginOf(CaptureSpec capture) {
        return logins.computeIfAbsent(capture.database(), Database::properties);
    }

    /** The database on the host in use. */
    public Database server(CaptureSpec capture) throws SQLException {
        int chosen = host;
        if (chosen < 0) {
            chosen = capture.chooseHost();
            host = chosen;
        }
        return capture.onHost(chosen);
    }

    private Connection connect(CaptureSpec capture) throws SQLException {
        for (Connection earlier : List.copyOf(open)) {
            if (earlier.isClosed()) {
                open.remove(earlier);
            }
        }
        Connection connection = capture.dialect().connect(server(capture));
        open.add(connection);
        connection.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
        capture.dialect().limitWaiting(connection);
        return connection;
    }

    /** For one thread, until it closes the loan. */
    Loan borrow(CaptureSpec capture, DatabaseIdentity identity) {
        return new Loan(capture, identity);
    }

    final class Loan implements AutoCloseable {
        private final CaptureSpec capture;
        private final DatabaseIdentity identity;
        private final Deque<Connection> pool;
        private @Nullable Connection connection;

        private Loan(CaptureSpec capture, DatabaseIdentity identity) {
            this.capture = capture;
            this.identity = identity;
            this.pool =
                    idle.computeIfAbsent(loginOf(capture), unused -> new ConcurrentLinkedDeque<>());
            this.connection = pool.poll();
        }

        Connection get() throws SQLException {
            if (connection == null || connection.isClosed()) {
                connection = connect(capture);
                if (!identity.servers().isEmpty()
                        && !identity.fits(
                                capture.dialect().identity(connection, capture.tables()))) {
                    connection.close();
                    throw new SQLException("its address has led to another database", "08000");
                }
            }
            return connection;
        }

        @Override
        public void close() {
            if (connection != null) {
                pool.push(connection);
            }
        }
    }

    /** Closes those that scans have given back. */
    public void closeIdle() {
        for (Deque<Connection> pool : idle.values()) {
            for (Connection connection = pool.poll();
                    connection != null;
                    connection = pool.poll()) {
                IOUtils.closeQuietly(connection);
            }
        }
    }

    /** Any thread may call this, to end what the others wait for. The next query connects anew. */
    public void closeAll() {
        host = -1;
        for (Connection connection : List.copyOf(open)) {
            IOUtils.closeQuietly(() -> connection.abort(Runnable::run));
            open.remove(connection);
        }
    }
}
