package io.tidemark.ingest.wal;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Takes the server's position out of its keep-alives, and gives it to the {@link LogPosition}.
 *
 * <p>The JDBC driver would move the slot there by itself: inside a long transaction, past commits
 * that no checkpoint holds; and on a quiet table, so far that a restore could not tell whether it
 * has missed anything.
 */
final class KeepAliveFilter {
    private static final byte KEEP_ALIVE = 'k';
    private static final byte DATA = 'w';
    private static final byte BEGIN = 'B';
    private static final byte COMMIT = 'C';

    /** The message's kind, two positions and a time come before pgoutput's own kind. */
    private static final int DATA_HEADER = 1 + 3 * Long.BYTES;

    private final LogPosition position;
    private boolean inTransaction;
    private long lastCommitLsn;

    KeepAliveFilter(LogPosition position) {
        this.position = position;
    }

    /** Takes each message of one replication stream, in order, and edits it in place. */
    void edit(byte[] message) {
        long lsn = ByteBuffer.wrap(message).getLong(1);
        if (message[0] == KEEP_ALIVE) {
            if (!inTransaction) {
                position.noteQuiet(lastCommitLsn, lsn);
            }
            Arrays.fill(message, 1, 1 + Long.BYTES, (byte) 0);
        } else if (message[0] == DATA && message[DATA_HEADER] == BEGIN) {
            inTransaction = true;
        } else if (message[0] == DATA && message[DATA_HEADER] == COMMIT) {
            inTransaction = false;
            lastCommitLsn = lsn;
        }
    }
}
