package io.tidemark.ingest.cdc.postgres;

import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.LogQueue;
import java.nio.ByteBuffer;
import java.util.function.LongSupplier;

/**
 * Sees every message of a replication stream ahead of Debezium, and notes what that would not tell.
 *
 * <p>It also overwrites the position that the client confirms, so that the slot advances only to
 * what checkpoints have released. The JDBC driver would move it to each keep-alive's position:
 * inside a long transaction, past commits that no checkpoint holds.
 */
final class StreamFilter {
    private static final byte KEEP_ALIVE = 'k';
    private static final byte DATA = 'w';
    private static final byte STATUS = 'r';

    /** The message's kind, two positions and a time come before pgoutput's own kind. */
    private static final int DATA_HEADER = 1 + 3 * Long.BYTES;

    /** A status says what was received, what is stored and what is applied. */
    private static final int STORED = 1 + Long.BYTES;

    private final WalPosition from;
    private final LongSupplier releasedLsn;
    private final LogQueue queue;
    private final PgOutput tables = new PgOutput();
    private LogNote.Gaps gaps = LogNote.Gaps.NONE;
    private boolean inTransaction;

    /** While {@code releasedLsn} is zero, the slot stays where it is. */
    StreamFilter(WalPosition from, LongSupplier releasedLsn, LogQueue queue) {
        this.from = from;
        this.releasedLsn = releasedLsn;
        this.queue = queue;
    }

    /** Takes each message of one stream, in either direction and in order, and may edit it. */
    void edit(byte[] message) {
        ByteBuffer fields = ByteBuffer.wrap(message);
        if (message[0] == STATUS) {
            long released = releasedLsn.getAsLong();
            fields.putLong(STORED, released).putLong(STORED + Long.BYTES, released);
        } else if (message[0] == KEEP_ALIVE && !inTransaction) {
            queue.note(new LogNote.Commit(from.at(fields.getLong(1))));
        } else if (message[0] == DATA) {
            queue.admit(message.length);
            read(message[DATA_HEADER], fields.position(DATA_HEADER + 1).slice());
        }
    }

    private void read(byte kind, ByteBuffer message) {
        switch (kind) {
            case 'B' -> {
                inTransaction = true;
                gaps = LogNote.Gaps.NONE;
                // The commit's LSN, its time, and the transaction's id.
                queue.note(
                        new LogNote.Begin(
                                message.getLong(0),
                                Integer.toUnsignedLong(message.getInt(2 * Long.BYTES))));
            }
            case 'C' -> {
                inTransaction = false;
                // Flags, the commit's LSN, and its end.
                queue.note(new LogNote.Commit(from.at(message.getLong(1 + Long.BYTES))));
            }
            case 'Y' -> tables.type(message);
            case 'R' -> tables.relation(message);
            case 'T' ->
                    tables.truncated(message)
                            .forEach(
                                    table ->
                                            queue.note(
                                                    new LogNote.Unlogged(
                                                            table, "it was truncated", false)));
            case 'I', 'U', 'D' -> {
                LogNote.Gaps next = tables.gaps(message);
                if (!next.equals(gaps)) {
                    gaps = next;
                    queue.note(next);
                }
            }
            default -> {}
        }
    }
}
