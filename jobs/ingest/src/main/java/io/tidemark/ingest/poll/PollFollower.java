package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Polls the shards of one table on one server in turn, one page at a time. A bare snapshot has no
 * polls.
 */
final class PollFollower implements Follower {
    /** No query tells of a cascade, so only an audit can find it within a minute. */
    private static final long CASCADE_PAUSE_MS = 50_000;

    private final PollSession session;
    private final CaptureSpec capture;
    private final FollowerHost host;
    private final Sightings sightings;
    private final Map<TableRef, PollPosition> restored = new LinkedHashMap<>();
    private final Map<TableRef, TablePoller> pollers = new LinkedHashMap<>();

    /** When the last poll of each shard began that left nothing for the next. */
    private final Map<TableRef, Long> drainedMs = new HashMap<>();

    PollFollower(CaptureSpec capture, PollSpec polling, FollowerHost host, byte[] position) {
        this.session = new PollSession(capture, polling, host);
        this.capture = capture;
        this.host = host;
        this.sightings = new Sightings(capture, false);
        PollBatch.read(position).forEach(stored -> restored.put(stored.table(), stored));
    }

    @Override
    public List<SourceTable> review(CaptureSpec unused) throws SQLException {
        List<SourceTable> tables =
                new PollChecks(capture, session.polling(), session.connection()).checkAll();
        if (capture.startup() == StartupMode.SNAPSHOT) {
            return tables;
        }
        for (SourceTable table : tables) {
            TablePoller poller = pollers.get(table.ref());
            if (poller == null || !poller.table().hasColumnsOf(table)) {
                poller =
                        new TablePoller(
                                session,
                                table,
                                poller != null
                                        ? poller.position()
                                        : requireNonNullElse(
                                                restored.remove(table.ref()),
                                                PollPosition.of(table.ref())));
                pollers.put(table.ref(), poller);
            }
            if (poller.review()) {
                host.heal(capture, table.ref(), "it was truncated, altered or replaced");
            }
            healIfLost(poller);
        }
        restored.clear();
        pollers.keySet().retainAll(tables.stream().map(SourceTable::ref).collect(toSet()));
        return tables;
    }

    private void healIfLost(TablePoller poller) {
        if (poller.lostTrack()) {
            host.heal(capture, poller.table().ref(), "its triggers may have missed changes");
        }
    }

    @Override
    public String installation(CaptureSpec unused, TableRef shard) throws SQLException {
        TablePoller poller = pollers.get(shard);
        return poller == null || session.polling().method() != CaptureMethod.TRIGGER
                ? ""
                : capture.dialect()
                        .triggers()
                        .version(
                                session.connection(),
                                new TriggerLog(capture, poller.table()).ref());
    }

    @Override
    public boolean prepare(TableRef shard) throws SQLException {
        TablePoller poller = pollers.get(shard);
        return poller == null || poller.start();
    }

    @Override
    public boolean hasPolledSince(long timeMs) {
        return host.isStopped(capture)
                || pollers.values().stream()
                        .allMatch(
                                poller ->
                                        drainedMs.getOrDefault(poller.table().ref(), 0L) >= timeMs);
    }

    @Override
    public long poll() throws SQLException {
        TablePoller next =
                pollers.values().stream()
                        .filter(
                                poller ->
                                        !host.isStopped(capture)
                                                && !host.isLoading(capture, poller.table().ref()))
                        .min(Comparator.comparingLong(TablePoller::dueMs))
                        .orElse(null);
        long waitMs = next == null ? Long.MAX_VALUE : next.dueMs() - System.currentTimeMillis();
        if (next == null || waitMs > 0) {
            return waitMs;
        }
        TableRef shard = next.table().ref();
        long startMs = System.currentTimeMillis();
        try {
            next.poll(
                    rows -> host.send(capture, shard, Report.Via.POLL, sightings.of(shard, rows)));
            if (next.dueMs() > System.currentTimeMillis()) {
                drainedMs.put(shard, startMs);
            }
        } catch (NonRecoverableException refusal) {
            host.stop(capture, refusal);
        } catch (SQLException e) {
            // A flag's transaction may be open.
            session.connection().close();
            if (!capture.dialect().isLockTimeout(e)) {
                throw e;
            }
        } finally {
            healIfLost(next);
        }
        return 0;
    }

    @Override
    public void catchUp(TableRef shard) throws SQLException {
        TablePoller poller = pollers.get(shard);
        if (poller != null) {
            poller.peek(
                    rows -> host.send(capture, shard, Report.Via.POLL, sightings.of(shard, rows)));
        }
    }

    @Override
    public long auditPauseMs(CaptureSpec unused, TableRef shard, long scanMs) {
        TablePoller poller = pollers.get(shard);
        if (poller == null) {
            return Long.MAX_VALUE;
        }
        CaptureMethod method = session.polling().method();
        long pauseMs = capture.auditPauseMs(method, scanMs);
        return poller.isCascaded()
                        && capture.compareInterval() == null
                        && method != CaptureMethod.ID
                ? Math.min(pauseMs, CASCADE_PAUSE_MS)
                : pauseMs;
    }

    @Override
    public Position position() {
        return session.endBatch(
                Stream.concat(
                                restored.values().stream(),
                                pollers.values().stream().map(TablePoller::position))
                        .toList());
    }

    @Override
    public int trail() {
        return 1;
    }

    /** Only then may it prune logs, or reset flags. */
    @Override
    public void release(Position position) {
        session.noteStored((PollBatch) position);
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public boolean open() {
        return false;
    }

    @Override
    public void close() {}
}
