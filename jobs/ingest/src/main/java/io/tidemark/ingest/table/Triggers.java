package io.tidemark.ingest.table;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The triggers that note the key of each changed row in a log table, and that table.
 *
 * <p>They name only key columns, so no other edit of the table can make its users' writes fail. An
 * entry without a key says that changes may have gone unnoted, as before the triggers were
 * installed.
 */
public interface Triggers {
    String ID = "tidemark_id";

    /** When the row was changed, in UTC. */
    String TIME = "tidemark_time";

    String COMMENT = "Tidemark trigger log, format 1";

    /** The log's column {@link #ID}. */
    SourceColumn id();

    /** The log's column {@link #TIME}. */
    SourceColumn time();

    /** Statements that may be run again, and then keep the log's entries. */
    List<String> install(SourceTable table, TableRef log);

    List<String> remove(TableRef log);

    /** Whether the session's user has the privileges to install them. Changes nothing. */
    boolean mayInstall(Connection connection, TableRef table) throws SQLException;

    boolean areInPlace(Connection connection, TableRef table, TableRef log) throws SQLException;

    /**
     * How the log, which must exist, or a trigger differs from what {@link #install} makes, in a
     * way that could lose a change or fail a write. A missing trigger is no alteration.
     */
    Optional<String> alteration(Connection connection, SourceTable table, TableRef log)
            throws SQLException;

    /**
     * A text that changes when the triggers are edited or turned off, also if that has been undone.
     */
    default String version(Connection connection, TableRef log) throws SQLException {
        return "";
    }

    /** The comment on the log table, which holds its format. Empty if there is no such table. */
    Optional<String> comment(Connection connection, TableRef log) throws SQLException;
}
