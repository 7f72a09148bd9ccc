package io.tidemark.ingest.poll;

import io.tidemark.ingest.follow.CaptureState;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tables that are read by queries alone. */
public record PolledCapture(CaptureSpec capture, PollSpec polling) implements ServerCapture {
    @Override
    public CaptureMethod method() {
        return polling.method();
    }

    @Override
    public Follower follower(List<CaptureSpec> tables, FollowerHost host, byte[] position) {
        return new PollFollower(capture, polling, host, position);
    }

    @Override
    public CaptureState migrate(String uid, String token, byte[] split) {
        return PollBatch.migrate(uid, token, capture.startup() == StartupMode.SNAPSHOT, split);
    }

    @Override
    public void check(Connection connection, Consumer<String> warnings) throws SQLException {
        PollChecks checks = new PollChecks(capture, polling, connection);
        for (SourceTable table : checks.checkAll()) {
            checks.advise(table, warnings);
        }
    }

    @Override
    public Map<String, List<String>> installed(List<CaptureSpec> sharing, Connection connection)
            throws SQLException {
        Map<String, List<String>> all = new LinkedHashMap<>();
        for (TableRef log : TriggerLog.findAll(capture, connection)) {
            all.put(
                    "triggers, and their log table " + log,
                    capture.dialect().triggers().remove(log));
        }
        return all;
    }

    @Override
    public List<String> installation(
            List<CaptureSpec> sharing, boolean forAnotherUser, Connection connection)
            throws SQLException {
        List<String> statements = new ArrayList<>();

        if (polling.method() == CaptureMethod.TRIGGER) {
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
