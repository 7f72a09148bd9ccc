package io.tidemark.ingest.follow;

import io.tidemark.common.connector.ResettableSource;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Finds the changes of one source's tables: in a log, or by polls. One thread makes all calls but
 * {@link #interrupt}.
 */
public interface Follower {
    /** How far it has reported. Immutable. */
    interface Position {
        byte[] toBytes();
    }

    /**
     * Checks a table, and installs what it needs. Throws {@link NonRecoverableException} if the
     * table has to stop.
     */
    List<SourceTable> review(CaptureSpec capture) throws SQLException;

    /**
     * A text that changes whenever what was installed for a shard may have let changes pass unseen.
     */
    default String installation(CaptureSpec capture, TableRef shard) throws SQLException {
        return "";
    }

    /** As {@link #review}, for some tables of a whole database. It refuses if any of them fails. */
    default void admit(CaptureSpec database, List<SourceTable> tables) throws SQLException {}

    /** Says which tables of a whole database are followed from now on. */
    default void follow(CaptureSpec database, List<SourceTable> tables) {}

    /** The {@link #installation} of each of these. */
    default Map<TableRef, String> installations(CaptureSpec database, List<TableRef> tables)
            throws SQLException {
        return Map.of();
    }

    /** Called every few seconds, also while all tables are stopped. */
    default void tend() throws SQLException {}

    boolean isOpen();

    /** Says whether it starts anew, and so has no change that is older than this call. */
    boolean open() throws SQLException, IOException;

    /** Reports what is there, and says in how many milliseconds to call again. */
    long poll() throws SQLException, IOException, InterruptedException;

    /** Whether a shard's first scan may begin, since all later changes will be found. */
    default boolean prepare(TableRef shard) throws SQLException {
        return true;
    }

    /**
     * Where the log ends now. Zero without a log, since a poll's rows are never older than a scan's
     * before it.
     */
    default long end() throws SQLException {
        return 0;
    }

    /** How much of its log the server keeps for this follower, if it keeps any. */
    default OptionalLong heldLogBytes() throws SQLException {
        return OptionalLong.empty();
    }

    /**
     * Whether each table has been polled to its end since that wall time. A log has its end
     * instead.
     */
    default boolean hasPolledSince(long timeMs) {
        return true;
    }

    default boolean hasPassed(long end) {
        return true;
    }

    /**
     * Reports at once what later polls would find, so that an audit does not count it as missed.
     */
    default void catchUp(TableRef shard) throws SQLException {}

    /**
     * The transactions of which it may have reported changes that a query does not see yet, at some
     * moment since the given one. Empty if that is not known yet.
     */
    default Optional<Set<String>> writers(CaptureSpec capture, TableRef shard, long sinceMs)
            throws SQLException {
        return Optional.of(Set.of());
    }

    long auditPauseMs(CaptureSpec capture, TableRef shard, long scanMs);

    /**
     * Goes on from the splits of a table's former source, and says whether that had ended its
     * snapshot.
     */
    default boolean inherit(CaptureSpec capture, List<ResettableSource.Stored> splits)
            throws IOException {
        return false;
    }

    Position position();

    /** So many later checkpoints must complete before a position is released. */
    int trail();

    /** No restore will go back behind this position. */
    void release(Position position) throws SQLException;

    /** Ends a wait that closing the {@link Connections} does not. */
    default void interrupt() {}

    /** It can be opened again. */
    void close();

    /** Removes what it has installed, after a start that no checkpoint has kept. */
    default void abandon() throws SQLException {}
}
