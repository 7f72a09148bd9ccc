package io.tidemark.ingest.poll;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.error.Causes;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;

/** Polls the tables of one server in turn, one batch at a time, in the source's fetcher thread. */
final class ServerPoller implements SplitReader<PollBatch, PollSplit> {
    private static final long REVIEW_PERIOD_MS = 5_000;
    private static final long LONGEST_RETRY_PAUSE_MS = 10_000;

    /** The classes of SQL state for connections, deadlocks, resources, locks and shutdowns. */
    private static final Pattern PASSING = Pattern.compile("(08|40|53|55P03|57|70100).*");

    private static final int MYSQL_LOCK_TIMEOUT = 1205;

    private final PollSession session;
    private final CaptureSpec capture;
    private final Semaphore wakeUps = new Semaphore(0);
    private final Map<TableRef, PollPosition> positions = new LinkedHashMap<>();
    private final Map<TableRef, TablePoller> pollers = new HashMap<>();
    private boolean snapshotEnded;
    private boolean announced;
    private long nextReviewMs;
    private long retryPauseMs;

    ServerPoller(PollSession session) {
        this.session = session;
        this.capture = session.capture();
    }

    @Override
    public void handleSplitsChanges(SplitsChange<PollSplit> added) {
        PollSplit split = added.splits().get(0);
        snapshotEnded = split.snapshotEnded();
        for (PollPosition stored : split.positions()) {
            positions.put(stored.table(), stored);
            // Not the cursor, which is a value from a row.
            capture.log("resuming " + stored.table() + " in phase " + stored.phase());
        }
    }

    @Override
    public RecordsWithSplitIds<PollBatch> fetch() throws IOException {
        List<PolledPage> pages = new ArrayList<>();
        if (!announced && (snapshotEnded || capture.startup() != StartupMode.LATEST)) {
            announced = true;
            pages.add(
                    PolledPage.event(
                            snapshotEnded
                                    ? PolledPage.Kind.SNAPSHOT_ENDED
                                    : PolledPage.Kind.SNAPSHOT_STARTED,
                            PolledPage.EVERY_TABLE));
        }
        try {
            pause(retryPauseMs);
            pollNextTable(pages);
            retryPauseMs = 0;
        } catch (SQLException e) {
            recoverFrom(e);
        }
        RecordsBySplits.Builder<PollBatch> records = new RecordsBySplits.Builder<>();
        records.add(
                PollSplit.ID,
                session.endBatch(
                        pages, new PollSplit(snapshotEnded, List.copyOf(positions.values()))));
        if (snapshotEnded && capture.startup() == StartupMode.SNAPSHOT) {
            records.addFinishedSplit(PollSplit.ID);
        }
        return records.build();
    }

    private void pollNextTable(List<PolledPage> pages) throws SQLException {
        if (System.currentTimeMillis() >= nextReviewMs) {
            review();
        }
        TablePoller next =
                Collections.min(pollers.values(), Comparator.comparingLong(TablePoller::dueMs));
        long waitMs = next.dueMs() - System.currentTimeMillis();
        if (waitMs > 0) {
            pause(pages.isEmpty() ? Math.min(waitMs, REVIEW_PERIOD_MS) : 0);
            return;
        }
        try {
            next.readNext(snapshotEnded, pages::add);
        } finally {
            positions.put(next.table().ref(), next.position());
        }
        if (!snapshotEnded && pollers.values().stream().allMatch(TablePoller::hasEndedSnapshot)) {
            snapshotEnded = true;
            announced = true;
            pages.add(PolledPage.event(PolledPage.Kind.SNAPSHOT_ENDED, PolledPage.EVERY_TABLE));
        }
    }

    /** Looks for new shards, and for what was done to the tables other than to their rows. */
    private void review() throws SQLException {
        long startMs = System.currentTimeMillis();
        List<SourceTable> tables =
                new PollChecks(capture, session.polling(), session.connection()).checkAll();
        for (SourceTable table : tables) {
            TablePoller poller = pollers.get(table.ref());
            if (poller == null || !poller.table().hasColumnsOf(table)) {
                poller =
                        new TablePoller(
                                session,
                                table,
                                positions.computeIfAbsent(table.ref(), PollPosition::of));
                pollers.put(table.ref(), poller);
            }
            poller.review();
            positions.put(table.ref(), poller.position());
        }
        // The rows of a shard that was dropped stay.
        Set<TableRef> existing = tables.stream().map(SourceTable::ref).collect(toSet());
        pollers.keySet().retainAll(existing);
        positions.keySet().retainAll(existing);
        long nowMs = System.currentTimeMillis();
        nextReviewMs = nowMs + Math.max(REVIEW_PERIOD_MS, PollSpec.REST_FACTOR * (nowMs - startMs));
    }

    /** Each query's rows are passed on before the next one runs, so any query can be repeated. */
    private void recoverFrom(SQLException failure) throws IOException {
        session.close();
        boolean passing =
                PASSING.matcher(String.valueOf(failure.getSQLState())).matches()
                        || failure.getErrorCode() == MYSQL_LOCK_TIMEOUT;
        // The first time, retry: the review that follows may name the cause and its remedy.
        if (!passing && retryPauseMs > 0) {
            throw new IOException(failure);
        }
        if (passing && retryPauseMs == 0) {
            session.warnings()
                    .accept(
                            "cannot read "
                                    + capture.database()
                                    + " just now, and will try again: "
                                    + Causes.describe(failure));
        }
        retryPauseMs = Math.min(2 * retryPauseMs + 100, LONGEST_RETRY_PAUSE_MS);
        nextReviewMs = 0;
    }

    private void pause(long durationMs) {
        try {
            var unused = wakeUps.tryAcquire(durationMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void wakeUp() {
        wakeUps.release();
    }

    @Override
    public void close() {
        session.close();
    }
}
