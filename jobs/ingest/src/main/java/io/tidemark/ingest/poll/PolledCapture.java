package io.tidemark.ingest.poll;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.repair.RereadSource;
import io.tidemark.ingest.table.Capture;
import io.tidemark.ingest.table.Method;
import io.tidemark.ingest.table.ServerCapture;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.Startup;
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
public record PolledCapture(Capture capture, Polling polling) implements ServerCapture {
    @Override
    public DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, Repair reread) {
        DataStream<Page> pages =
                environment
                        .fromSource(
                                new RereadSource<>(new PollSource(capture, polling), reread),
                                WatermarkStrategy.noWatermarks(),
                                uid,
                                Page.TYPE)
                        .uid(uid + "/poll")
                        .setParallelism(1);
        return new PageReadStep(capture)
                .chainedTo(
                        capture.startup() == Startup.SNAPSHOT
                                ? pages
                                : KnownRowsStep.filter(pages, capture, reread, uid),
                        uid + "/read",
                        EventWire.TYPE);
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
            Footprint.Action action, boolean forAnotherUser, Connection connection)
            throws SQLException {
        List<String> statements = new ArrayList<>();
        if (action == Footprint.Action.REMOVE) {
            TriggerLog.findAll(capture, connection)
                    .forEach(log -> statements.addAll(capture.dialect().triggers().remove(log)));
        } else if (polling.method() == Method.TRIGGER) {
            TableChecks checks = new TableChecks(capture, connection);
            checks.demandNoChildren(checks.find(), Method.TRIGGER);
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
