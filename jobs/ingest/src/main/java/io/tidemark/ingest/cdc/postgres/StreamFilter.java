package io.tidemark.ingest.cdc.postgres;

import java.nio.ByteBuffer;

/**
 * Sees every message of a replication stream, and overwrites the position that the client confirms,
 * so that the slot advances only to what checkpoints have released.
 *
 * <p>The JDBC driver would move it to each keep-alive's position: inside a long transaction, past
 * commits that no checkpoint holds; and on a quiet table, so far that a restore could not tell
 * whether it has missed anything. Debezium would not move it at all before the first change.
 */
final class StreamFilter {
    private static final byte KEEP_ALIVE = 'k';
    private static final byte DATA = 'w';
    private static final byte STATUS = 'r';
    private static final byte BEGIN = 'B';
    private static final byte COMMIT = 'C';

    /** The message's kind, two positions and a time come before pgoutput's own kind. */
    private static final int DATA_HEADER = 1 + 3 * Long.BYTES;

    /** A status says what was received, what is stored and what is applied. */
    private static final int STORED = 1 + Long.BYTES;

    private final LogPosition position;
    private final NumericAsText numerics = new NumericAsText();
    private boolean inTransaction;
    private long lastCommitLsn;

    StreamFilter(LogPosition position) {
        this.position = position;
    }

    /** Takes each message of one stream, in either direction and in order, and may edit it. */
    void edit(byte[] message) {
        ByteBuffer fields = ByteBuffer.wrap(message);
        if (message[0] == STATUS) {
            long releasedLsn = position.releasedLsn();
            fields.putLong(STORED, releasedLsn).putLong(STORED + Long.BYTES, releasedLsn);
        } else if (message[0] == KEEP_ALIVE && !inTransaction) {
            position.noteQuiet(lastCommitLsn, fields.getLong(1));
        } else if (message[0] == DATA && message[DATA_HEADER] == BEGIN) {
            inTransaction = true;
        } else if (message[0] == DATA && message[DATA_HEADER] == COMMIT) {
            inTransaction = false;
            lastCommitLsn = fields.getLong(1);
        } else if (message[0] == DATA) {
            numerics.edit(fields.position(DATA_HEADER));
        }
    }
}
