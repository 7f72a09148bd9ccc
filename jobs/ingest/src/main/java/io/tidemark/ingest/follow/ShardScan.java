package io.tidemark.ingest.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.TableScan;
import io.tidemark.ingest.table.AwaitedTransactions;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DroppedPartitions;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * When one shard is scanned, and how far its scan is. A scan takes these steps:
 *
 * <ol>
 *   <li>The follower passes the log's end, so that nothing from before the cause is still to come.
 *   <li>The scan begins. From now on, a key that the follower reports is left to the follower.
 *   <li>The writers end whose changes it may have reported, and which a query would not see yet.
 *   <li>Each page waits until the follower has passed where the log ended when it was read. So a
 *       row differs only if the follower has missed it. A snapshot does without this.
 * </ol>
 */
final class ShardScan {
    private static final long UNKNOWN = -1;

    /** Heals that follow each other, as under a busy cascade, rest at most so long in between. */
    private static final long LONGEST_REST_MS = 50_000;

    private static final int REST_FACTOR = 19;

    private final String uid;
    private final CaptureSpec capture;
    private final TableRef ref;
    private final Follower follower;
    private final FollowerHost host;
    private final Consumer<Report> reports;
    private String definition;
    private CaptureState.@Nullable Scan scan;
    private String nextCause;
    private long scannedMs;
    private long scanMs;

    private @Nullable SourceTable table;
    private @Nullable Function<List<String>, TableScan> scanner;
    private @Nullable TableScan pages;
    private @Nullable AwaitedTransactions writers;
    private long writersSinceMs;
    private long awaitedEnd = UNKNOWN;
    private long restUntilMs;
    private long tookMs;
    private boolean running;
    private boolean readAll;

    /** Null unless the table is a bag. */
    private final @Nullable BagDoubts doubts;

    ShardScan(
            String uid,
            CaptureSpec capture,
            CaptureState.Shard stored,
            Follower follower,
            FollowerHost host,
            Consumer<Report> reports) {
        this.uid = uid;
        this.capture = capture;
        this.ref = stored.ref();
        this.follower = follower;
        this.host = host;
        this.reports = reports;
        this.definition = stored.definition();
        this.scan = stored.scan();
        this.nextCause = stored.nextCause();
        this.scannedMs = stored.scannedMs();
        this.scanMs = stored.scanMs();
        this.doubts = capture.shape().hasKey() ? null : new BagDoubts();
        suspend();
    }

    CaptureState.Shard state() {
        return new CaptureState.Shard(ref, definition, scan, nextCause, scannedMs, scanMs);
    }

    CaptureSpec capture() {
        return capture;
    }

    TableRef ref() {
        return ref;
    }

    SourceTable table() {
        return requireNonNull(table);
    }

    /** Whether a review has found it since the start. */
    boolean isKnown() {
        return table != null;
    }

    private boolean is(ScanKind kind) {
        return scan != null && scan.kind() == kind;
    }

    boolean isLoading() {
        return is(ScanKind.SNAPSHOT) || is(ScanKind.NEW_SHARD);
    }

    boolean isUpgrading() {
        return is(ScanKind.UPGRADE);
    }

    boolean isAudit() {
        return is(ScanKind.AUDIT);
    }

    boolean isRunning() {
        return running;
    }

    /** Is told of the rows that are reported, from the log or from a page. */
    void note(Report.Via via, List<Sighting> rows) {
        if (doubts != null) {
            doubts.note(via, rows);
        }
    }

    boolean hasReadAll() {
        return readAll;
    }

    /** Takes what a review has found. */
    void found(
            SourceTable now, Function<List<String>, TableScan> newScanner, String newDefinition) {
        if (table != null && !table.hasColumnsOf(now)) {
            suspend();
        }
        table = now;
        scanner = newScanner;
        noteDefinition(newDefinition);
    }

    private void noteDefinition(String now) {
        if (!definition.isEmpty() && !definition.equals(now)) {
            restart("it was truncated, altered or replaced, or its server was");
        }
        definition = now;
    }

    /** For a cause in the log, which may come again and again. Says whether it is the first. */
    boolean heal(String cause) {
        if (scan == null || isAudit() || isUpgrading() || is(ScanKind.RECOUNT)) {
            restart(cause);
            return true;
        } else if (scan.begun() && nextCause.isEmpty()) {
            nextCause = cause;
        }
        return false;
    }

    /** For a cause after which the pages so far may be in another order, or of another table. */
    void restart(String cause) {
        if (isUpgrading()) {
            host.warn(
                    capture,
                    "table %s is sent again in full, since %s before its rows were noted. If rows were deleted by that, start with --resnapshot %s."
                            .formatted(ref, cause, capture.shape().name()));
        }
        boolean stands = scan != null && (isLoading() || (is(ScanKind.HEAL) && !scan.begun()));
        scan =
                stands
                        ? CaptureState.Scan.due(requireNonNull(scan).kind(), scan.cause())
                        : CaptureState.Scan.due(ScanKind.HEAL, cause);
        nextCause = "";
        tookMs = 0;
        suspend();
    }

    /** Drops what has not been reported. The scan goes on from its last page. */
    void suspend() {
        if (pages != null) {
            pages.cancel();
        }
        if (doubts != null && scan != null) {
            // The query of a bag cannot be taken up again.
            scan = CaptureState.Scan.due(scan.kind(), scan.cause());
            doubts.abandonScan();
        }
        pages = null;
        writers = null;
        awaitedEnd = UNKNOWN;
        running = false;
        readAll = false;
    }

    void followerOpened(boolean anew) {
        suspend();
        awaitedEnd = anew && scan != null ? 0 : UNKNOWN;
    }

    boolean isDue() throws SQLException {
        long nowMs = System.currentTimeMillis();
        if (scan == null && nowMs - scannedMs >= follower.auditPauseMs(capture, ref, scanMs)) {
            scan = CaptureState.Scan.due(ScanKind.AUDIT, "its audit is due");
        }
        if (isLoading() && !running && !requireNonNull(scan).begun() && !follower.prepare(ref)) {
            return false;
        }
        if (is(ScanKind.SNAPSHOT) && capture.startup() == StartupMode.LATEST) {
            scan = null;
        }
        // A row that never rests is counted again for ever, so that has to stay cheap.
        return scan != null
                && (isAudit()
                        || nowMs >= restUntilMs
                        || (!is(ScanKind.RECOUNT) && nowMs >= scannedMs + LONGEST_REST_MS));
    }

    /** Takes the next steps that need no waiting, and says whether there was one. */
    boolean step(int mostPages) throws SQLException, InterruptedException {
        running = true;
        if (!requireNonNull(scan).begun() && !begin()) {
            return false;
        }
        if (pages == null) {
            if (!haveWritersEnded()) {
                return false;
            }
            pages = requireNonNull(scanner).apply(requireNonNull(scan).upTo());
        }
        TableScan reading = pages;
        reading.stamp(this::awaitedByPages);
        boolean moved = false;
        for (TableScan.Page page = reading.next(follower::hasPassed);
                page != null;
                page = reading.next(follower::hasPassed)) {
            moved = true;
            tookMs += page.tookMs();
            host.send(capture, ref, Report.Via.SCAN, page.rows());
            if (page.end().isEmpty()) {
                // Read again after a failure, the last page sends nothing twice. A bare snapshot's
                // end cannot fail.
                readAll = true;
                return true;
            }
            scan =
                    new CaptureState.Scan(
                            requireNonNull(scan).kind(), scan.cause(), true, page.end());
            host.endBatch();
        }
        reading.readAhead(host.connections().of(capture), mostPages);
        return moved;
    }

    private long awaitedByPages() throws SQLException {
        if (isAudit()) {
            follower.catchUp(ref);
        }
        return isLoading() && doubts == null ? 0 : follower.end();
    }

    private boolean begin() throws SQLException {
        if (awaitedEnd == UNKNOWN) {
            awaitedEnd = follower.end();
        }
        if (!follower.hasPassed(awaitedEnd)) {
            return false;
        }
        CaptureState.Scan due = requireNonNull(scan);
        reports.accept(
                new Report.ScanStarted(
                        uid,
                        ref,
                        due.kind(),
                        due.cause(),
                        capture.dialect().estimatedRows(host.connections().of(capture), ref),
                        partitions()));
        scan = new CaptureState.Scan(due.kind(), due.cause(), true, List.of());
        if (doubts != null) {
            doubts.beginScan(due.kind());
        }
        return true;
    }

    private boolean haveWritersEnded() throws SQLException {
        if (writers == null) {
            writers = new AwaitedTransactions();
            writersSinceMs = System.currentTimeMillis();
        }
        if (follower.writers(capture, ref, writersSinceMs).filter(writers::haveEnded).isPresent()) {
            return true;
        }
        writers.warnIfSlow("the scan of table " + ref, warning -> host.warn(capture, warning));
        return false;
    }

    private Partitions partitions() throws SQLException {
        return capture.droppedPartitions() == DroppedPartitions.DELETE
                        || capture.startup() == StartupMode.SNAPSHOT
                ? Partitions.NONE
                : capture.dialect().partitions(host.connections().of(capture), ref);
    }

    /**
     * Ends a scan that has read all, or starts it again if the table has another definition by now.
     */
    void endIfStill(SupplierWithException<String, SQLException> now) throws SQLException {
        // First, so that one which is dropped meanwhile shows in the definition.
        Partitions partitions = partitions();
        noteDefinition(now.get());
        if (!readAll) {
            return;
        }
        String keyColumns =
                capture.shape().key().stream()
                        .map(table().declared()::get)
                        .map(
                                column ->
                                        column.bind()
                                                + " AS "
                                                + capture.dialect().quote(column.name()))
                        .collect(joining(", "));
        reports.accept(new Report.ScanEnded(uid, ref, partitions, keyColumns));
        scannedMs = System.currentTimeMillis();
        scanMs = tookMs;
        boolean recounts = doubts != null && doubts.endScan();
        restUntilMs =
                is(ScanKind.HEAL) || is(ScanKind.RECOUNT) ? scannedMs + REST_FACTOR * tookMs : 0;
        if (!nextCause.isEmpty()) {
            scan = CaptureState.Scan.due(ScanKind.HEAL, nextCause);
        } else {
            scan =
                    recounts
                            ? CaptureState.Scan.due(
                                    ScanKind.RECOUNT, "rows changed just as its last scan began")
                            : null;
        }
        nextCause = "";
        tookMs = 0;
        suspend();
    }
}
