package io.tidemark.ingest.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.scan.Connections;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.TableScanner;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The watcher of one declared table. Every few seconds it checks the table as a start does, and
 * asks for a scan of each shard whose definition has changed. While a check fails the table is
 * stopped: its changes are dropped, and a scan follows when the check passes again.
 */
final class WatchedTable implements Watched {
    private static final long REVIEW_PERIOD_MS = 5_000;
    private static final long LONGEST_REVIEW_PERIOD_MS = 45_000;
    private static final long RETRY_PERIOD_MS = 1_000;

    /** So that reviews take at most a twentieth of the time. */
    private static final long REST_FACTOR = 19;

    private interface Step {
        boolean run() throws SQLException, InterruptedException;
    }

    private final CaptureSource.Member member;
    private final CaptureSpec capture;
    private final Follower follower;
    private final TableScanner scanner;
    private final FollowerHost host;
    private final Consumer<Report> reports;
    private final Map<TableRef, ShardScan> shards = new LinkedHashMap<>();
    private final String declared;
    private DatabaseIdentity identity = DatabaseIdentity.UNKNOWN;
    private boolean snapshotEnded;
    private boolean announced;

    /** Its former source has sent the rows, and no shard has been found for them yet. */
    private boolean inherited;

    private boolean reviewed;
    private String stoppedBy = "";
    private String outage = "";
    private Report.@Nullable Status reported;
    private long nextReviewMs;
    private long reviewMs;
    private long retryMs;
    private int failures;

    WatchedTable(
            CaptureSource.Member member,
            CaptureState.@Nullable Table stored,
            Follower follower,
            TableScanner scanner,
            FollowerHost host,
            Consumer<Report> reports) {
        this.member = member;
        this.capture = member.method().capture();
        this.follower = follower;
        this.scanner = scanner;
        this.host = host;
        this.reports = reports;
        this.declared =
                capture.shape().rowType().getFields().stream()
                                .map(
                                        field ->
                                                field.getName()
                                                        + " "
                                                        + field.getType().asSerializableString())
                                .collect(joining(", "))
                        + " "
                        + capture.softDeleteColumn();
        if (stored != null) {
            identity = stored.identity();
            snapshotEnded = stored.snapshotEnded();
            inherited = snapshotEnded && stored.shards().isEmpty();
            stored.shards().forEach(this::add);
            if (!stored.declared().isEmpty()
                    && !stored.declared().equals(declared)
                    && capture.startup() != StartupMode.SNAPSHOT) {
                heal(null, "the script declares other columns");
            }
        }
    }

    private ShardScan add(CaptureState.Shard stored) {
        ShardScan shard = new ShardScan(member.uid(), capture, stored, follower, host, reports);
        shards.put(stored.ref(), shard);
        return shard;
    }

    /** Takes the splits of its former source, unless a flag has the table read anew. */
    void inherit(List<byte[]> versioned) throws IOException {
        List<ResettableSource.Stored> splits =
                versioned.stream().map(ResettableSource.Stored::of).toList();
        if (splits.isEmpty()
                ? !member.reread().isAsked()
                : !member.reread().isDueAfter(splits.get(0).token())) {
            snapshotEnded = follower.inherit(capture, splits);
            inherited = snapshotEnded;
        }
    }

    private String uid() {
        return member.uid();
    }

    @Override
    public CaptureSpec capture() {
        return capture;
    }

    @Override
    public CaptureState.Table state() {
        return new CaptureState.Table(
                uid(),
                member.reread().token(),
                snapshotEnded,
                declared,
                identity,
                shards.values().stream().map(ShardScan::state).toList());
    }

    @Override
    public boolean isNew() {
        return identity.equals(DatabaseIdentity.UNKNOWN);
    }

    private boolean isStopped() {
        return !stoppedBy.isEmpty();
    }

    @Override
    public void send(CaptureSpec as, TableRef shard, Report.Via via, List<Sighting> rows) {
        if (!isStopped()) {
            reports.accept(new Report.Rows(uid(), shard, via, rows));
        }
    }

    @Override
    public boolean isReady() {
        return reviewed && !isStopped();
    }

    @Override
    public boolean isFinished() {
        return snapshotEnded && announced && capture.startup() == StartupMode.SNAPSHOT;
    }

    @Override
    public boolean isLoading() {
        return isReady() && shards.values().stream().anyMatch(ShardScan::isLoading);
    }

    @Override
    public boolean isLoading(TableRef ref) {
        ShardScan shard = shards.get(ref);
        return shard == null || shard.isLoading();
    }

    @Override
    public void reviewIfDue(int tables) throws SQLException, InterruptedException {
        long startMs = System.currentTimeMillis();
        if (startMs >= nextReviewMs && attempt(this::review)) {
            long tookMs = System.currentTimeMillis() - startMs;
            // By the quicker of two, so that one stall does not blind the watcher.
            long restMs = REST_FACTOR * tables * Math.min(tookMs, reviewMs);
            reviewMs = tookMs;
            nextReviewMs =
                    startMs
                            + tookMs
                            + Math.min(
                                    Math.max(REVIEW_PERIOD_MS, restMs), LONGEST_REVIEW_PERIOD_MS);
        }
    }

    private boolean review() throws SQLException {
        DatabaseIdentity found =
                capture.dialect().identity(host.connections().of(capture), capture.tables());
        identity.demandSame(found, capture);
        List<SourceTable> tables = follower.review(capture);
        Map<TableRef, String> definitions = new HashMap<>();
        for (SourceTable table : tables) {
            definitions.put(table.ref(), definitionOf(table));
        }
        identity = found;
        reviewed = true;
        if (isStopped()) {
            stoppedBy = "";
            host.warn(capture, "table '%s' goes on.".formatted(capture.shape().name()));
        }
        report();
        if (!snapshotEnded
                && shards.values().stream().noneMatch(ShardScan::isKnown)
                && capture.startup() != StartupMode.LATEST) {
            reports.accept(new Report.Snapshot(uid(), false));
        }
        for (SourceTable table : tables) {
            ShardScan shard =
                    shards.containsKey(table.ref())
                            ? shards.get(table.ref())
                            : add(firstState(table.ref()));
            shard.found(
                    table,
                    after -> scanner.scan(capture, identity, table, after),
                    requireNonNull(definitions.get(table.ref())));
        }
        inherited = false;
        for (ShardScan shard : List.copyOf(shards.values())) {
            if (!definitions.containsKey(shard.ref())) {
                shard.suspend();
                shards.remove(shard.ref());
                reports.accept(new Report.ShardGone(uid(), shard.ref()));
                host.warn(capture, "the shard %s is gone. Its rows stay.".formatted(shard.ref()));
            }
        }
        return true;
    }

    private String definitionOf(SourceTable table) throws SQLException {
        // A bare snapshot sends each row once, so it is never started again.
        return capture.startup() == StartupMode.SNAPSHOT
                ? ""
                : capture.dialect().definition(host.connections().of(capture), table)
                        + follower.installation(capture, table.ref());
    }

    private CaptureState.Shard firstState(TableRef ref) {
        CaptureState.Scan scan;
        if (inherited) {
            scan =
                    capture.startup() == StartupMode.LATEST
                            ? null
                            : CaptureState.Scan.due(
                                    ScanKind.UPGRADE, "the saved state is from an earlier release");
        } else {
            scan =
                    snapshotEnded
                            ? CaptureState.Scan.due(ScanKind.NEW_SHARD, "it is new")
                            : CaptureState.Scan.due(ScanKind.SNAPSHOT, "its snapshot is due");
        }
        return new CaptureState.Shard(ref, "", scan, "", System.currentTimeMillis(), 0);
    }

    @Override
    public void heal(@Nullable TableRef ref, String cause) {
        for (ShardScan shard : shards.values()) {
            if ((ref == null || ref.equals(shard.ref())) && shard.heal(cause)) {
                // A change of the definition that goes with it then costs no second scan.
                nextReviewMs = 0;
            }
        }
    }

    /**
     * A scan cannot tell which rows are to be sent or deleted, unless all that were sent are known.
     */
    @Override
    public void demandHealable(String cause) {
        boolean unknown = inherited || shards.values().stream().anyMatch(ShardScan::isUpgrading);
        if (unknown || (snapshotEnded && capture.startup() == StartupMode.LATEST)) {
            throw capture.lostChanges(cause);
        }
    }

    @Override
    public void stop(NonRecoverableException refusal) {
        boolean wouldLoseChanges =
                member.method().followsLog()
                        && (capture.startup() == StartupMode.LATEST
                                || inherited
                                || shards.values().stream().anyMatch(ShardScan::isUpgrading));
        if (isNew() || wouldLoseChanges || capture.startup() == StartupMode.SNAPSHOT) {
            throw refusal;
        }
        String cause = capture.database().causeOf(refusal);
        if (!cause.equals(stoppedBy)) {
            stoppedBy = cause;
            host.warn(
                    capture, "table '%s' has stopped: %s".formatted(capture.shape().name(), cause));
            report();
        }
        shards.values().forEach(shard -> shard.restart("it was stopped"));
        nextReviewMs = System.currentTimeMillis() + 2 * RETRY_PERIOD_MS;
    }

    @Override
    public void noteOutage(String cause) {
        outage = cause;
        report();
    }

    private void report() {
        Report.Status status = new Report.Status(uid(), identity, isStopped() ? stoppedBy : outage);
        if (!status.equals(reported)) {
            reported = status;
            reports.accept(status);
        }
    }

    @Override
    public void disconnected() {
        reviewed = false;
        nextReviewMs = 0;
        shards.values().forEach(ShardScan::suspend);
    }

    @Override
    public void followerOpened(boolean anew) {
        shards.values().forEach(shard -> shard.followerOpened(anew));
    }

    @Override
    public List<ShardScan> dueScans() throws SQLException, InterruptedException {
        List<ShardScan> due = new ArrayList<>();
        if (isReady() && System.currentTimeMillis() < nextReviewMs + REVIEW_PERIOD_MS) {
            for (ShardScan shard : shards.values()) {
                if (attempt(shard::isDue)) {
                    due.add(shard);
                }
            }
        }
        return due;
    }

    @Override
    public boolean step(ShardScan shard, int pages) throws SQLException, InterruptedException {
        return isReady()
                && attempt(
                        () -> {
                            boolean moved = shard.step(pages);
                            if (shard.hasReadAll()) {
                                // Only a scan of the table that is still there may delete.
                                shard.endIfStill(() -> definitionOf(shard.table()));
                            }
                            failures = moved ? 0 : failures;
                            return moved;
                        });
    }

    @Override
    public void announceSnapshot() {
        if (!announced
                && isReady()
                && (snapshotEnded || shards.values().stream().noneMatch(ShardScan::isLoading))) {
            snapshotEnded = true;
            announced = true;
            reports.accept(new Report.Snapshot(uid(), true));
        }
    }

    /**
     * Keeps what is wrong with this table from the others. Only a lost connection concerns them
     * all.
     */
    private boolean attempt(Step step) throws SQLException, InterruptedException {
        if (System.currentTimeMillis() < retryMs) {
            return false;
        }
        try {
            return step.run();
        } catch (NonRecoverableException refusal) {
            stop(refusal);
        } catch (SQLException e) {
            if (Connections.isLost(e)) {
                throw e;
            }
            retryAfter(e);
        }
        return false;
    }

    /** The review that follows may name the cause and its remedy. */
    private void retryAfter(SQLException failure) {
        shards.values().forEach(ShardScan::suspend);
        nextReviewMs = 0;
        retryMs = System.currentTimeMillis() + RETRY_PERIOD_MS * (1 + Math.min(failures, 4));
        if (!capture.dialect().isLockTimeout(failure) && ++failures >= 3) {
            stop(
                    capture.database()
                            .refusal(
                                    "cannot read %s: %s"
                                            .formatted(
                                                    capture.tables(), Causes.describe(failure))));
        }
    }
}
