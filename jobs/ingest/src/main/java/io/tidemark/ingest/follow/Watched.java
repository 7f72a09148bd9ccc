package io.tidemark.ingest.follow;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The watcher of one member of a source: a declared table, or a whole database. */
interface Watched {
    CaptureSpec capture();

    CaptureState.Table state();

    /**
     * Whether it has never passed a review. Then nothing has been read, and a fault refuses the
     * start.
     */
    boolean isNew();

    /** Whether it has passed a review on this connection. */
    boolean isReady();

    boolean isFinished();

    boolean isLoading(TableRef shard);

    /** Whether a first scan that can go on has yet to begin, or to end. */
    boolean isLoading();

    /** So many members of the source share the time that reviews may take. */
    void reviewIfDue(int members) throws SQLException, InterruptedException;

    /** Reports rows that were read as this capture says, unless a scan will make up for them. */
    void send(CaptureSpec as, TableRef shard, Report.Via via, List<Sighting> rows);

    /** Comes at the end of each batch of reports. */
    default void endBatch() {}

    void heal(@Nullable TableRef shard, String cause);

    /** Refuses if a scan could not tell which rows are to be sent or deleted. */
    default void demandHealable(String cause) {}

    void stop(NonRecoverableException refusal);

    void noteOutage(String cause);

    void disconnected();

    void followerOpened(boolean anew);

    List<ShardScan> dueScans() throws SQLException, InterruptedException;

    /** Says whether the scan has moved. */
    boolean step(ShardScan scan, int pages) throws SQLException, InterruptedException;

    void announceSnapshot() throws SQLException;
}
