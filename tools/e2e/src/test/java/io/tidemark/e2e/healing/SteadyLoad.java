package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.IOUtils;

/** An application that writes 25 transactions a second, and connects again after any error. */
final class SteadyLoad implements AutoCloseable {
    /** Draws the statements of a transaction. */
    interface Transactions {
        List<String> next(Random random);
    }

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final TestDatabase database;
    private final Future<?> writing;
    private final Map<String, Integer> failures = new TreeMap<>();
    private Connection connection;
    private boolean paused = true;
    private int commits;

    SteadyLoad(TestDatabase database, Random random, Transactions transactions) {
        this.database = database;
        writing =
                thread.scheduleWithFixedDelay(
                        () -> write(transactions.next(random)), 0, 40, TimeUnit.MILLISECONDS);
    }

    private synchronized void write(List<String> statements) {
        if (paused) {
            return;
        }
        try {
            if (connection == null) {
                connection = database.connect();
                connection.setAutoCommit(false);
            }
            for (String statement : statements) {
                Sql.execute(connection, statement);
            }
            connection.commit();
            commits++;
        } catch (SQLException e) {
            if (!isCausedByTheTest(e)) {
                failures.merge(e.getSQLState() + " " + e.getMessage(), 1, Integer::sum);
            }
            IOUtils.closeQuietly(connection);
            connection = null;
        }
    }

    /**
     * A lost connection, a deadlock, a missing parent or partition, a value beyond a narrowed
     * column, or a standby that is not promoted yet.
     */
    private static boolean isCausedByTheTest(SQLException e) {
        return String.valueOf(e.getSQLState()).matches("(08|57|40|23|22).*|25006")
                || e.getErrorCode() == 1290;
    }

    /** Returns when no transaction is open. */
    synchronized void pause() {
        paused = true;
    }

    synchronized void resume() {
        paused = false;
    }

    /** Gives the number of commits. */
    synchronized int assertCaptureBrokeNoWrite() {
        assertThat(writing).isNotDone();
        assertThat(failures).isEmpty();
        assertThat(commits).isPositive();
        return commits;
    }

    @Override
    public void close() throws Exception {
        thread.shutdownNow();
        pause();
        IOUtils.closeAll(connection);
    }
}
