package io.tidemark.ingest.cdc.mysql;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.binlog.BinlogChecks;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.ServerCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** MySQL tables, read as a snapshot and then from the binary log. */
public record BinlogCapture(CaptureSpec capture) implements ServerCapture {
    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        return ChangeSource.add(new BinlogSource(capture), environment, uid + "/binlog", reread);
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) throws SQLException {
        new BinlogChecks(capture).run(connection, warnings);
    }
}
