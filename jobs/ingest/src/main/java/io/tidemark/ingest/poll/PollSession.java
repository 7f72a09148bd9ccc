package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** What the pollers of one server share: a connection, and the list of open transactions. */
final class PollSession implements AutoCloseable {
    /** How long a server may be silent before the connection counts as lost. */
    private static final Duration SILENCE = Duration.ofMinutes(10);

    private final CaptureSpec capture;
    private final PollSpec polling;
    private final Supplier<PollBatch> stored;
    private final Consumer<String> warnings;
    private @Nullable Connection connection;
    private long batchNumber = 1;
    private Set<String> openTransactions = Set.of();
    private long listedMs;
    private long nextListMs;

    PollSession(
            CaptureSpec capture,
            PollSpec polling,
            Supplier<PollBatch> stored,
            Consumer<String> warnings) {
        this.capture = capture;
        this.polling = polling;
        this.stored = stored;
        this.warnings = warnings;
    }

    CaptureSpec capture() {
        return capture;
    }

    PollSpec polling() {
        return polling;
    }

    CaptureDialect dialect() {
        return capture.dialect();
    }

    Consumer<String> warnings() {
        return warnings;
    }

    Connection connection() throws SQLException {
        if (connection == null) {
            connection = capture.connect();
            connection.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
        }
        return connection;
    }

    /** The number of the batch that is being read. */
    long batchNumber() {
        return batchNumber;
    }

    PollBatch endBatch(List<PolledPage> pages, PollSplit after) {
        return new PollBatch(batchNumber++, pages, after);
    }

    /** The last batch that no restore will take back. */
    PollBatch stored() {
        return stored.get();
    }

    /** The transactions that were open at some moment since the given one, if that is known yet. */
    Optional<Set<String>> openTransactions(long sinceMs) throws SQLException {
        long nowMs = System.currentTimeMillis();
        if (nowMs >= Math.max(sinceMs, nextListMs)) {
            Optional<Set<String>> open = dialect().openTransactions(connection());
            if (open.isPresent()) {
                openTransactions = open.get();
                listedMs = nowMs;
            }
            // With jitter: MySQL refreshes its list only after 100 ms in which nobody has read it.
            nextListMs =
                    System.currentTimeMillis()
                            + ThreadLocalRandom.current()
                                    .nextLong(150, open.isPresent() ? 300 : 1_500);
        }
        return listedMs >= sinceMs ? Optional.of(openTransactions) : Optional.empty();
    }

    /** The next query opens a new connection. */
    @Override
    public void close() {
        IOUtils.closeQuietly(connection);
        connection = null;
    }
}
