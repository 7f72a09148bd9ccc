package io.tidemark.ingest.follow;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.scan.Connections;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.TableScanner;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread of a source. In turn it has the watcher look at the tables, the follower report
 * changes, and the scans report their pages. So all reports have one order. When the connection is
 * lost, it takes all three up again where they were.
 */
final class CaptureLoop implements FollowerHost {
    private static final Logger LOG = LoggerFactory.getLogger(CaptureLoop.class);
    private static final long TEND_PERIOD_MS = 2_000;
    private static final long LONGEST_PAUSE_MS = 200;
    private static final long LONGEST_RETRY_PAUSE_MS = 5_000;

    /** So many scans run at once, and together they hold about so many pages. */
    private static final int MOST_SCANS = 4;

    private static final int MOST_PAGES = 8;

    /** Reports, and the state that the source has after them. */
    record Batch(List<Report> reports, CaptureState after, boolean last) {}

    private final IdentityHashMap<CaptureSpec, Watched> byCapture = new IdentityHashMap<>();
    private final Map<String, WatchedDatabase> databases = new HashMap<>();
    private final List<Watched> tables = new ArrayList<>();
    private final Connections connections = new Connections();
    private final Semaphore wakeUps = new Semaphore(0);
    private final Consumer<String> warnings;
    private final ThrowingConsumer<Batch, InterruptedException> out;
    private final Follower follower;
    private final FollowerProgress progress;
    private final TableScanner scanner;
    private final boolean startsAnew;
    private List<Report> reports = new ArrayList<>();
    private long nextTendMs;
    private long retryPauseMs;
    private long failedMs;
    private final AtomicReference<Follower.@Nullable Position> released = new AtomicReference<>();
    private volatile boolean ended;
    private volatile boolean kept;

    /** The first checkpoint that has a position of the follower. Only the task's thread uses it. */
    private long firstCheckpoint = Long.MAX_VALUE;

    CaptureLoop(
            List<CaptureSource.Member> members,
            CaptureState restored,
            Map<String, List<byte[]>> inherited,
            int scanThreads,
            FollowerProgress progress,
            Consumer<String> warnings,
            ThrowingConsumer<Batch, InterruptedException> out)
            throws IOException {
        this.progress = progress;
        this.warnings = warnings;
        this.out = out;
        Map<String, CaptureState.Table> stored = new HashMap<>();
        for (CaptureSource.Member member : members) {
            restored.tables().stream()
                    .filter(table -> table.uid().equals(member.uid()))
                    .forEach(table -> stored.put(table.uid(), table));
        }
        ServerCapture method = members.get(0).method();
        // A log goes on while a table is read anew, so that a failed upgrade can go back. Cursors
        // start anew.
        boolean keepsPosition =
                !stored.isEmpty()
                        && (method.followsLog()
                                || !members.get(0)
                                        .reread()
                                        .isDueAfter(restored.tables().get(0).token()));
        byte[] position = keepsPosition ? restored.position().toBytes() : new byte[0];
        this.startsAnew = position.length == 0;
        this.follower =
                method.follower(
                        members.stream().map(member -> member.method().capture()).toList(),
                        this,
                        position);
        this.scanner =
                new TableScanner(
                        connections,
                        members.stream()
                                        .allMatch(
                                                member ->
                                                        member.method().capture().mirror() == null)
                                ? scanThreads
                                : Math.min(scanThreads, TableScanner.MOST_THREADS_OF_A_MIRROR),
                        method.followsLog(),
                        wakeUps::release);
        for (CaptureSource.Member member : members) {
            CaptureState.Table saved = stored.get(member.uid());
            if (member.method().capture().mirror() != null) {
                WatchedDatabase database =
                        new WatchedDatabase(
                                member,
                                saved,
                                follower,
                                scanner,
                                this,
                                report -> reports.add(report));
                tables.add(database);
                databases.put(database.capture().name(), database);
                continue;
            }
            WatchedTable table =
                    new WatchedTable(
                            member,
                            saved == null || member.reread().isDueAfter(saved.token())
                                    ? null
                                    : saved,
                            follower,
                            scanner,
                            this,
                            report -> reports.add(report));
            List<byte[]> splits = inherited.get(member.uid());
            if (splits != null && saved == null) {
                table.inherit(splits);
            }
            tables.add(table);
            byCapture.put(table.capture(), table);
        }
    }

    void run() throws InterruptedException {
        try {
            while (!ended && !tables.stream().allMatch(Watched::isFinished)) {
                long pauseMs;
                try {
                    pauseMs = turn();
                } catch (SQLException | IOException e) {
                    pauseMs = ended ? 0 : recoverFrom(e);
                }
                endBatch();
                if (pauseMs > 0 && wakeUps.tryAcquire(pauseMs, TimeUnit.MILLISECONDS)) {
                    wakeUps.drainPermits();
                }
            }
            if (!ended) {
                out.accept(new Batch(List.of(), state(), true));
            }
        } finally {
            scanner.close();
            follower.close();
            if (startsAnew && !kept) {
                QuietClose.of(follower::abandon);
            }
            connections.closeAll();
        }
    }

    /** Returns how long there is nothing to do. */
    private long turn() throws SQLException, IOException, InterruptedException {
        if (System.currentTimeMillis() >= nextTendMs) {
            follower.tend();
            nextTendMs = System.currentTimeMillis() + TEND_PERIOD_MS;
        }
        for (Watched table : tables) {
            table.reviewIfDue(tables.size());
        }
        if (!follower.isOpen()) {
            // A database in which no table can be read has ended its snapshot too.
            for (Watched table : databases.values()) {
                table.announceSnapshot();
            }
            if (tables.stream().anyMatch(Watched::isNew)) {
                return LONGEST_PAUSE_MS;
            } else if (tables.stream().noneMatch(Watched::isReady)) {
                progress.standStill();
                return LONGEST_PAUSE_MS;
            }
            progress.fallBehind();
            boolean anew = follower.open();
            tables.forEach(table -> table.followerOpened(anew));
        }
        Follower.Position safe = released.getAndSet(null);
        if (safe != null) {
            follower.release(safe);
        }
        long pauseMs = Math.min(follower.poll(), LONGEST_PAUSE_MS);
        boolean scanned = follower.isOpen() && scan();
        // The next failure may take a while, such as one of the log's connection.
        if (retryPauseMs > 0
                && System.currentTimeMillis() > failedMs + 2 * LONGEST_RETRY_PAUSE_MS) {
            retryPauseMs = 0;
            tables.forEach(table -> table.noteOutage(""));
        }
        return scanned ? 0 : pauseMs;
    }

    /**
     * Moves the scans on, and says whether one has moved. An audit starts only while no other scan
     * runs.
     */
    private boolean scan() throws SQLException, InterruptedException {
        List<ShardScan> due = new ArrayList<>();
        for (Watched table : tables) {
            due.addAll(table.dueScans());
        }
        progress.measure(
                follower,
                !due.stream().allMatch(ShardScan::isAudit)
                        || tables.stream().anyMatch(Watched::isLoading));
        if (due.isEmpty()) {
            connections.closeIdle();
        }
        due.sort(
                Comparator.comparing((ShardScan scan) -> !scan.isRunning())
                        .thenComparing(ShardScan::isAudit));
        List<ShardScan> running = new ArrayList<>();
        for (ShardScan scan : due) {
            if (running.size() < MOST_SCANS
                    && (scan.isRunning() || !scan.isAudit() || running.isEmpty())) {
                running.add(scan);
            }
        }
        boolean moved = false;
        for (ShardScan scan : running) {
            moved |= tableOf(scan.capture()).step(scan, MOST_PAGES / running.size());
        }
        for (Watched table : tables) {
            table.announceSnapshot();
        }
        return moved;
    }

    private long recoverFrom(Exception failure) {
        LOG.info("Capture takes up {} again", tables.get(0).capture().database(), failure);
        progress.fallBehind();
        follower.close();
        connections.closeAll();
        String cause =
                "cannot read %s just now, and will try again: %s"
                        .formatted(tables.get(0).capture().database(), Causes.describe(failure));
        if (retryPauseMs == 0) {
            warn(tables.get(0).capture(), cause);
        }
        for (Watched table : tables) {
            table.disconnected();
            // One lost connection is no outage yet.
            table.noteOutage(retryPauseMs == LONGEST_RETRY_PAUSE_MS ? cause : "");
        }
        failedMs = System.currentTimeMillis();
        retryPauseMs = Math.min(2 * retryPauseMs + 100, LONGEST_RETRY_PAUSE_MS);
        return retryPauseMs;
    }

    CaptureState state() {
        return new CaptureState(tables.stream().map(Watched::state).toList(), follower.position());
    }

    int trail() {
        return follower.trail();
    }

    /** The task's thread calls this and the next three. */
    void checkpointed(long checkpointId, CaptureState state) {
        if (firstCheckpoint == Long.MAX_VALUE && state.position().toBytes().length > 0) {
            firstCheckpoint = checkpointId;
            // It may complete without our hearing of it, and no scan could make up for the log.
            kept =
                    tables.stream()
                            .anyMatch(table -> table.capture().startup() == StartupMode.LATEST);
        }
    }

    void completed(long checkpointId) {
        if (checkpointId >= firstCheckpoint) {
            kept = true;
        }
    }

    void release(Follower.Position position) {
        released.set(position);
    }

    void end() {
        ended = true;
        follower.interrupt();
        connections.closeAll();
        wakeUps.release();
    }

    private Watched tableOf(CaptureSpec capture) {
        return capture.mirror() == null
                ? requireNonNull(byCapture.get(capture))
                : databaseOf(capture);
    }

    private WatchedDatabase databaseOf(CaptureSpec capture) {
        return requireNonNull(databases.get(capture.name()));
    }

    @Override
    public @Nullable CaptureSpec tableIn(CaptureSpec database, TableRef table) {
        return databaseOf(database).captureOf(table);
    }

    @Override
    public void altered(
            CaptureSpec database, TableRef table, Map<String, String> newNames, long offset)
            throws SQLException {
        databaseOf(database).altered(table, newNames, offset);
    }

    @Override
    public Connections connections() {
        return connections;
    }

    @Override
    public void send(CaptureSpec capture, TableRef shard, Report.Via via, List<Sighting> rows) {
        if (!rows.isEmpty()) {
            tableOf(capture).send(capture, shard, via, rows);
        }
    }

    @Override
    public void endBatch() throws InterruptedException {
        tables.forEach(Watched::endBatch);
        if (!ended) {
            out.accept(new Batch(reports, state(), false));
        }
        reports = new ArrayList<>();
    }

    @Override
    public void heal(CaptureSpec capture, @Nullable TableRef shard, String cause) {
        tableOf(capture).heal(shard, cause);
    }

    @Override
    public void lose(CaptureSpec capture, @Nullable TableRef shard, String cause) {
        tableOf(capture).demandHealable(cause);
        heal(capture, shard, cause);
    }

    @Override
    public boolean isStopped(CaptureSpec capture) {
        return !tableOf(capture).isReady();
    }

    @Override
    public boolean isLoading(CaptureSpec capture, TableRef shard) {
        return tableOf(capture).isLoading(shard);
    }

    @Override
    public void stop(CaptureSpec capture, NonRecoverableException cause) {
        tableOf(capture).stop(cause);
    }

    @Override
    public void warn(CaptureSpec capture, String warning) {
        warnings.accept(capture.database().declaredAt() + ": " + warning);
    }
}
