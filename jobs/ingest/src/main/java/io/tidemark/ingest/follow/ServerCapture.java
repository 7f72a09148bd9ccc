package io.tidemark.ingest.follow;

import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** One capture method, set up for one declared table on one server. */
public interface ServerCapture extends Serializable {
    CaptureSpec capture();

    /** {@code startup} = {@code snapshot} counts as polled, whatever this says. */
    CaptureMethod method();

    default boolean followsLog() {
        return method() == CaptureMethod.LOG && capture().startup() != StartupMode.SNAPSHOT;
    }

    /**
     * Makes the follower of all tables that share a source with this one.
     *
     * @param position as that has stored it; empty at its first start
     */
    Follower follower(List<CaptureSpec> tables, FollowerHost host, byte[] position);

    /** Reads the split that the last release stored under this source's uid. */
    default CaptureState migrate(String uid, String token, byte[] split) {
        throw new IllegalStateException("No release had a source with the uid of " + uid);
    }

    /** Changes nothing. Throws {@link NonRecoverableException} if the method cannot work. */
    void check(Connection connection, Consumer<String> warnings) throws SQLException;

    /** The part of {@link #check} that concerns no table. */
    default void checkServer(Connection connection, Consumer<String> warnings)
            throws SQLException {}

    /** The rest, for some tables of a whole database. */
    default void checkTables(Connection connection, List<SourceTable> tables) throws SQLException {}

    /**
     * What the method keeps in the database now, by name, each with the statements that remove it.
     */
    default Map<String, List<String>> installed(List<CaptureSpec> sharing, Connection connection)
            throws SQLException {
        return Map.of();
    }

    /** Whether the server shows that a job reads by it. */
    default boolean isInUse(Connection connection) throws SQLException {
        return false;
    }

    default OptionalLong heldLogBytes(Connection connection) throws SQLException {
        return OptionalLong.empty();
    }

    /**
     * The statements that install what the method keeps in the database.
     *
     * @param sharing the tables that share a source with this one, which is the first of them
     * @param forAnotherUser whether an administrator will run them
     */
    default List<String> installation(
            List<CaptureSpec> sharing, boolean forAnotherUser, Connection connection)
            throws SQLException {
        return List.of();
    }
}
