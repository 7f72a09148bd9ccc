package io.tidemark.ingest.postgres;

import java.util.Arrays;

/**
 * Blanks the server's position in the keep-alives that arrive inside a transaction.
 *
 * <p>The JDBC driver moves the slot to a keep-alive's position by itself, if the last message lies
 * at or before what we have confirmed. Behind a commit that is right, and frees the log while the
 * table is quiet. But a long transaction's changes lie far back, and the slot would pass commits
 * that no checkpoint holds.
 */
final class KeepAliveFilter {
    private static final byte KEEP_ALIVE = 'k';
    private static final byte DATA = 'w';
    private static final byte BEGIN = 'B';
    private static final byte COMMIT = 'C';

    /** The message's kind, two positions and a time come before pgoutput's own kind. */
    private static final int DATA_HEADER = 1 + 3 * Long.BYTES;

    private boolean inTransaction;

    /** Takes each message of one replication stream, in order, and edits it in place. */
    void edit(byte[] message) {
        if (message[0] == KEEP_ALIVE && inTransaction) {
            Arrays.fill(message, 1, 1 + Long.BYTES, (byte) 0);
        } else if (message[0] == DATA && message[DATA_HEADER] == BEGIN) {
            inTransaction = true;
        } else if (message[0] == DATA && message[DATA_HEADER] == COMMIT) {
            inTransaction = false;
        }
    }
}
