package io.tidemark.ingest.follow;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.scan.Connections;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a follower gets from its source. */
public interface FollowerHost {
    Connections connections();

    /** Drops the rows if their table is stopped, since a scan follows then. */
    void send(CaptureSpec capture, TableRef shard, Report.Via via, List<Sighting> rows);

    /** Lets a checkpoint fall here, with the follower's position. */
    void endBatch() throws InterruptedException;

    /**
     * Asks for a scan, since rows may have changed or gone unseen.
     *
     * @param shard null for all
     * @param cause follows "since"
     */
    void heal(CaptureSpec capture, @Nullable TableRef shard, String cause);

    /**
     * The same, where only a table whose rows are all known can be healed. Any other is refused.
     */
    void lose(CaptureSpec capture, @Nullable TableRef shard, String cause);

    /**
     * How to read the changes of one table of a whole database just now. Null if they are to be
     * dropped.
     */
    @Nullable CaptureSpec tableIn(CaptureSpec database, TableRef table);

    /**
     * Has such a table reviewed at once, since its next changes may have other columns.
     *
     * @param newNames as {@link io.tidemark.ingest.mirror.ColumnHints#note} takes them
     */
    void altered(CaptureSpec database, TableRef table, Map<String, String> newNames, long offset)
            throws SQLException;

    boolean isStopped(CaptureSpec capture);

    /** Whether the shard's first scan has yet to end. */
    boolean isLoading(CaptureSpec capture, TableRef shard);

    void stop(CaptureSpec capture, NonRecoverableException cause);

    void warn(CaptureSpec capture, String warning);
}
