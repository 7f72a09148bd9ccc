package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** One method's way to the changed rows of one table. It may find a row more than once. */
interface PollStrategy {
    /** Gets ready for a first start, and says whether the snapshot may begin. */
    boolean start() throws SQLException;

    /** Passes on one page of rows, and says whether there are more. */
    boolean poll(Consumer<List<PolledRow>> found) throws SQLException;

    default PollPosition.Cursor cursor() {
        return PollPosition.Cursor.START;
    }

    /** Called every few seconds, and after a restore. Refuses if it can no longer work. */
    default void review() throws SQLException {}

    /** The tables, beside the captured one, that its cursor speaks of. */
    default List<TableRef> ownTables() {
        return List.of();
    }

    /** Called when one of them may have been truncated or replaced, so that numbers begin again. */
    default void forget() {}

    /** Whether changes may have passed unseen since the last call. */
    default boolean lostTrack() {
        return false;
    }
}
