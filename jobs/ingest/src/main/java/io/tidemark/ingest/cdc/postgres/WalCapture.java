package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.ServerCapture;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.wal.Publication;
import io.tidemark.ingest.wal.ReplicationSlot;
import io.tidemark.ingest.wal.WalChecks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** PostgreSQL tables, read as a snapshot and then from the write-ahead log. */
public record WalCapture(CaptureSpec capture) implements ServerCapture {
    public Source<Event, ?, ?> source() {
        return new WalSource(capture);
    }

    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        return ChangeSource.add(source(), environment, uid, reread);
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) throws SQLException {
        List<SourceTable> tables = new WalChecks(capture, connection).run();
        TableChecks checks = new TableChecks(capture, connection);
        for (SourceTable table : tables) {
            checks.advise(table, warnings);
            if (Sql.holds(
                    connection,
                    "SELECT relkind = 'p' FROM pg_class WHERE oid = to_regclass(?)",
                    capture.dialect().sql(table.ref()))) {
                warnings.accept(
                        "table %s is partitioned. The log has nothing of the rows of a partition that is attached, truncated or dropped."
                                .formatted(table.ref()));
            }
        }
    }

    @Override
    public List<String> statements(
            SourceFootprint.Action action, boolean forAnotherUser, Connection connection)
            throws SQLException {
        Publication publication = new Publication(capture, connection);
        return action == SourceFootprint.Action.REMOVE
                ? List.of(new ReplicationSlot(capture).removal(), publication.removal())
                : publication.installation();
    }
}
