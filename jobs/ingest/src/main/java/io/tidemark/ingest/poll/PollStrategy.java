package io.tidemark.ingest.poll;

import io.tidemark.ingest.scan.TextRow;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** How one capture method finds the changed rows of a table. It may find a row more than once. */
interface PollStrategy {
    /** Makes what it needs in the database, before its first start. */
    default void install() throws SQLException {}

    /** Makes it again where the user may, since another table may have taken the name. */
    default void reinstall() throws SQLException {}

    /** Gets ready for a first start, and says whether the snapshot may begin. */
    boolean start() throws SQLException;

    /** Passes on one page of rows, and says whether there are more. */
    boolean poll(Consumer<List<TextRow>> found) throws SQLException;

    /** Passes on rows that later polls would find, and leaves the cursor where it is. */
    default void peek(Consumer<List<TextRow>> found) throws SQLException {}

    default PollPosition.Cursor cursor() {
        return PollPosition.Cursor.START;
    }

    /** Called every few seconds, and after a restore. Refuses if it can no longer work. */
    default void review() throws SQLException {}

    /** The tables, beside the captured one, that its cursor refers to, such as a trigger log. */
    default List<TableRef> ownTables() {
        return List.of();
    }

    /** Resets the cursor, since a table may have been truncated and its numbers may begin again. */
    default void forget() {}

    /** Whether changes may have passed unseen since the last call. */
    default boolean lostTrack() {
        return false;
    }
}
