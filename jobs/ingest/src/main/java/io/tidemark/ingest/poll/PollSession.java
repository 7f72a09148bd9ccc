package io.tidemark.ingest.poll;

import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.OpenTransactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the pollers of one table's shards share: a connection, and the list of open transactions.
 */
final class PollSession {
    private final CaptureSpec capture;
    private final PollSpec polling;
    private final FollowerHost host;
    private final OpenTransactions transactions = new OpenTransactions();
    private PollBatch stored = PollBatch.NONE;
    private long batchNumber = 1;

    PollSession(CaptureSpec capture, PollSpec polling, FollowerHost host) {
        this.capture = capture;
        this.polling = polling;
        this.host = host;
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
        return warning -> host.warn(capture, warning);
    }

    Connection connection() throws SQLException {
        return host.connections().of(capture);
    }

    /** The number of the batch that is being read. */
    long batchNumber() {
        return batchNumber;
    }

    PollBatch endBatch(List<PollPosition> positions) {
        return new PollBatch(batchNumber++, positions);
    }

    /** The last batch that no restore will take back. */
    PollBatch stored() {
        return stored;
    }

    void noteStored(PollBatch batch) {
        stored = batch;
    }

    /** The transactions that were open at some moment since the given one, if that is known yet. */
    Optional<Set<String>> openTransactions(long sinceMs) throws SQLException {
        return transactions.since(sinceMs, () -> dialect().openTransactions(connection()));
    }
}
