package io.tidemark.ingest.cdc;

import io.tidemark.common.codec.ByteReader;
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
import java.util.function.Consumer;

/** What differs between the logs of PostgreSQL and MySQL. */
public interface DatabaseLog {
    /** One connection to the log. */
    interface Reader extends AutoCloseable {
        /** Waits briefly, if at all. */
        List<LogNote> poll() throws SQLException, IOException, InterruptedException;

        /** How long to leave the log alone after a poll that has found nothing. */
        default long pauseMs() {
            return 0;
        }

        @Override
        void close();
    }

    /** A position with the number of changes behind it that each declared table has sent. */
    record Progress(LogPosition position, Map<String, Long> sent) {}

    LogPosition read(ByteReader stored);

    /** As {@link Follower#review}. */
    List<SourceTable> review(CaptureSpec capture) throws SQLException;

    /** As {@link Follower#admit}. */
    void admit(CaptureSpec capture, List<SourceTable> tables) throws SQLException;

    /** As {@link Follower#installations}. */
    Map<TableRef, String> installations(CaptureSpec capture, List<TableRef> tables)
            throws SQLException;

    default void tend(boolean following) throws SQLException {}

    /** Starts at the log's end. {@code tables} are those that have passed a review. */
    LogPosition start(Set<TableRef> tables, boolean replacing) throws SQLException, IOException;

    /**
     * Where to go on from a stored position; empty if the log has to start anew.
     *
     * @param gaps is told of the changes that cannot be had
     */
    Optional<LogPosition> resume(
            LogPosition stored, Set<TableRef> tables, Consumer<LogNote.Unlogged> gaps)
            throws SQLException, IOException;

    /** False if the log must be resumed, to follow these tables. */
    boolean follows(LogPosition position, Set<TableRef> tables);

    Reader open(LogPosition from, List<CaptureSpec> captures) throws SQLException, IOException;

    long end() throws SQLException;

    /** As {@link Follower#writers}. */
    Optional<Set<String>> writers(CaptureSpec capture, TableRef table, long sinceMs)
            throws SQLException;

    /** Lets the server free its log up to here. */
    default void release(LogPosition position) {}

    /**
     * Where a table's former source stood, as the last release stored it, and whether it had ended
     * its snapshot.
     */
    record Former(Progress progress, boolean snapshotEnded) {}

    Former inherit(CaptureSpec capture, List<ResettableSource.Stored> splits) throws IOException;

    /** Refuses unless that source's log can still be read. */
    void demandFormer(CaptureSpec capture, LogPosition position) throws SQLException;

    /** Removes what the table's former source had installed, and says whether that is done. */
    default boolean retireFormer(CaptureSpec capture) throws SQLException {
        return true;
    }

    default boolean hasDeferrableKey(CaptureSpec capture, TableRef table) throws SQLException {
        return false;
    }

    /** Waits until queries see a transaction that is in the log. */
    default void awaitVisible(CaptureSpec capture, long transactionId) throws SQLException {}

    default void interrupt() {}

    default void abandon() throws SQLException {}

    /** How much of it the server keeps for this job. Empty if it keeps none for a reader. */
    default OptionalLong heldBytes() throws SQLException {
        return OptionalLong.empty();
    }
}
