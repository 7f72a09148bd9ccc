package io.tidemark.ingest.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.StoredFormat;
import io.tidemark.ingest.cdc.SentChanges;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far the log has been read: the end of the last whole transaction, and how many changes of the
 * next one have been sent.
 *
 * <p>Debezium resumes by looking for the position of the last change. A commit's end can equal the
 * position of another transaction's change, and then the changes before that one are lost. A
 * transaction always replays whole and in the same order, so counting cannot go wrong.
 */
final class LogPosition implements SentChanges {
    private static final long serialVersionUID = 1L;

    private static final StoredFormat FORMAT = new StoredFormat("log position", 2);

    // Flink CDC stores the offset as a map of numbers, and passes over keys that it does not know.
    private static final String START = "lsn";
    private static final String LAST_COMMIT = "lsn_commit";
    private static final String COMMIT_TIME = "ts_usec";
    private static final String VERSION = "tidemark_version";
    private static final String SENT = "tidemark_sent";

    private long commitLsn;
    private long seen;
    private long sentBefore;

    /** The count from which the transaction's changes are held back. */
    private long heldFrom = Long.MAX_VALUE;

    private volatile long releasedLsn;
    private transient volatile @Nullable Quiet quiet;

    /** A stretch of the log in which no change of the captured tables was committed. */
    private record Quiet(long afterCommitLsn, long untilLsn) {}

    static boolean isOurs(Map<String, String> offset) {
        return offset.containsKey(VERSION);
    }

    /**
     * Whether the slot has given up log that an offset needs. Flink CDC's own offset is where the
     * log stood when the snapshot began.
     */
    static boolean isBehind(Map<String, String> offset, long slotLsn) {
        FORMAT.check(Long.parseLong(offset.getOrDefault(VERSION, "0")));
        long lsn = Long.parseLong(requireNonNull(offset.get(START)));
        return lsn > 0 && lsn < slotLsn;
    }

    static Map<String, String> offset(long commitLsn, long sent) {
        // Debezium demands a time, but replaces it with that of the first change.
        return new HashMap<>(
                Map.of(
                        COMMIT_TIME,
                        "0",
                        VERSION,
                        String.valueOf(FORMAT.version()),
                        START,
                        String.valueOf(commitLsn),
                        SENT,
                        String.valueOf(sent)));
    }

    void resume(Map<String, String> offset) {
        FORMAT.check(Long.parseLong(requireNonNull(offset.get(VERSION))));
        commitLsn = Long.parseLong(requireNonNull(offset.get(START)));
        sentBefore = Long.parseLong(requireNonNull(offset.get(SENT)));
        seen = 0;
    }

    /** The change that was counted last, and the rest of its transaction, wait for the commit. */
    void holdFromLastChange() {
        heldFrom = seen - 1;
    }

    /** Whether an offset lies behind the commit of the transaction that is being counted. */
    boolean isPastCommit(Map<String, ?> debeziumOffset) {
        return lastCommitOf(debeziumOffset) > commitLsn;
    }

    /** Lets the slot move to a stored position. */
    void release(Map<String, String> offset) {
        releasedLsn = Long.parseLong(requireNonNull(offset.get(START)));
    }

    /** Zero, which leaves the slot where it is, until a position has been released. */
    long releasedLsn() {
        return releasedLsn;
    }

    /** Called by the log's thread, which is ahead of the changes that have been sent. */
    void noteQuiet(long afterCommitLsn, long untilLsn) {
        quiet = new Quiet(afterCommitLsn, untilLsn);
    }

    @Override
    public boolean isNew(Map<String, ?> debeziumOffset) {
        follow(debeziumOffset);
        return ++seen > sentBefore;
    }

    /** What to store in place of Debezium's offset, which a heartbeat may have moved on. */
    Map<String, String> toStore(Map<String, String> debeziumOffset) {
        follow(debeziumOffset);
        long sent = Math.min(Math.max(seen, sentBefore), heldFrom);
        Quiet stretch = quiet;
        if (sent == 0 && stretch != null && stretch.afterCommitLsn() <= commitLsn) {
            commitLsn = Math.max(commitLsn, stretch.untilLsn());
        }
        return offset(commitLsn, sent);
    }

    @Override
    public String toString() {
        return "LSN %X/%X, with %d changes of the next transaction already sent"
                .formatted(commitLsn >>> 32, (int) commitLsn, sentBefore);
    }

    private void follow(Map<String, ?> debeziumOffset) {
        long lsn = lastCommitOf(debeziumOffset);
        if (lsn > commitLsn) {
            commitLsn = lsn;
            seen = 0;
            sentBefore = 0;
            heldFrom = Long.MAX_VALUE;
        }
    }

    private static long lastCommitOf(Map<String, ?> debeziumOffset) {
        Object lastCommit = debeziumOffset.get(LAST_COMMIT);
        return lastCommit == null ? 0 : Long.parseLong(lastCommit.toString());
    }
}
