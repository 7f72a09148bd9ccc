package io.tidemark.ingest.table;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.state.RepairRequest;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One capture method, set up for the tables of one server. */
public interface ServerCapture extends Serializable {
    CaptureSpec capture();

    /**
     * Adds the operators that read. They signal the snapshot's end after every start, also if there
     * is no snapshot or if it ended before.
     */
    DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread);

    /** Changes nothing. Throws {@link NonRecoverableException} if the method cannot work. */
    void check(Connection connection, Consumer<String> warnings) throws SQLException;

    /**
     * The statements that install or remove what the method keeps in the database.
     *
     * @param forAnotherUser whether an administrator will run them
     */
    default List<String> statements(
            SourceFootprint.Action action, boolean forAnotherUser, Connection connection)
            throws SQLException {
        return List.of();
    }
}
