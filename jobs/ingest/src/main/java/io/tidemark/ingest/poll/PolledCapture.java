package io.tidemark.ingest.poll;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.connector.SourceFootprint;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.ServerCapture;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Tables that are read by queries alone. */
public record PolledCapture(CaptureSpec capture, PollSpec polling) implements ServerCapture {
    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread) {
        DataStream<PolledPage> pages =
                environment
                        .fromSource(
                                new ResettableSource<>(new PollSource(capture, polling), reread),
                                WatermarkStrategy.noWatermarks(),
                                uid,
                                PolledPage.TYPE)
                        .uid(uid + "/poll")
                        .setParallelism(1);
        return new PageReadOperator(capture)
                .chainedTo(
                        capture.startup() == StartupMode.SNAPSHOT
                                ? pages
                                : KnownRowsOperator.filter(pages, capture, reread, uid),
                        uid + "/read",
                        EventSerializer.TYPE);
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) throws SQLException {
        PollChecks checks = new PollChecks(capture, polling, connection);
        for (SourceTable table : checks.checkAll()) {
            checks.advise(table, warnings);
        }
    }

    @Override
    public List<String> statements(
            SourceFootprint.Action action, boolean forAnotherUser, Connection connection)
            throws SQLException {
        List<String> statements = new ArrayList<>();
        if (action == SourceFootprint.Action.REMOVE) {
            TriggerLog.findAll(capture, connection)
                    .forEach(log -> statements.addAll(capture.dialect().triggers().remove(log)));
        } else if (polling.method() == CaptureMethod.TRIGGER) {
            TableChecks checks = new TableChecks(capture, connection);
            checks.demandNoChildren(checks.find(), CaptureMethod.TRIGGER);
            for (SourceTable table : checks.checkAll()) {
                TriggerLog log = new TriggerLog(capture, table);
                statements.addAll(log.statements(connection));
                if (forAnotherUser) {
                    statements.add(
                            "GRANT "
                                    + log.privileges()
                                    + " TO "
                                    + capture.dialect().user(connection));
                }
            }
        }
        return statements;
    }
}
