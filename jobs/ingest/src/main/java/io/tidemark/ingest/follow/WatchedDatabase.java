package io.tidemark.ingest.follow;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.mirror.Survey;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.TableScanner;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The watcher of a whole database. Every few seconds it asks for a version of each table, and
 * reviews only those that are new or have changed. So its work hardly grows with their number.
 */
final class WatchedDatabase implements Watched {
    private static final StoredFormat FORMAT = new StoredFormat("tracked tables", 1);
    private static final long REVIEW_PERIOD_MS = 2_000;
    private static final long LONGEST_REVIEW_PERIOD_MS = 45_000;

    /** So that reviews take at most a twentieth of the time. */
    private static final long REST_FACTOR = 19;

    private final CaptureSource.Member member;
    private final CaptureSpec capture;
    private final Follower follower;
    private final FollowerHost host;
    private final MirroredTable.Context context;
    private final Consumer<Report> reports;
    private final Map<TableRef, MirroredTable> tables = new LinkedHashMap<>();

    private DatabaseIdentity identity = DatabaseIdentity.UNKNOWN;
    private String stoppedBy = "";
    private boolean reviewed;
    private boolean chosen;
    private boolean loaded;
    private boolean hasReported;
    private long nextReviewMs;
    private long listMs;

    /** What is stored of the tables' definitions. Null if one has changed since. */
    private @Nullable String definitions;

    WatchedDatabase(
            CaptureSource.Member member,
            CaptureState.@Nullable Table stored,
            Follower follower,
            TableScanner scanner,
            FollowerHost host,
            Consumer<Report> reports) {
        this.member = member;
        this.capture = member.method().capture();
        this.follower = follower;
        this.host = host;
        this.reports =
                report -> {
                    hasReported = true;
                    reports.accept(report);
                };
        this.context =
                new MirroredTable.Context(
                        member,
                        follower,
                        scanner,
                        host,
                        this.reports,
                        () -> definitions = null,
                        () -> nextReviewMs = 0);
        if (stored != null) {
            boolean rereads =
                    requireNonNull(capture.mirror()).rereadsAll()
                            && member.reread().isDueAfter(stored.token());
            identity = rereads ? DatabaseIdentity.UNKNOWN : stored.identity();
            ByteReader in = FORMAT.reader(stored.declared().getBytes(ISO_8859_1));
            stored.shards()
                    .forEach(
                            shard ->
                                    tables.put(
                                            shard.ref(),
                                            MirroredTable.restore(context, shard, in)));
        }
    }

    @Override
    public CaptureSpec capture() {
        return capture;
    }

    @Override
    public CaptureState.Table state() {
        List<MirroredTable> defined =
                tables.values().stream().filter(MirroredTable::isDefined).toList();
        if (definitions == null) {
            ByteWriter out = FORMAT.writer();
            defined.forEach(table -> table.write(out));
            definitions = new String(out.toArray(), ISO_8859_1);
        }
        return new CaptureState.Table(
                member.uid(),
                member.reread().token(),
                loaded,
                definitions,
                identity,
                defined.stream().map(MirroredTable::scanState).toList());
    }

    @Override
    public boolean isNew() {
        return identity.equals(DatabaseIdentity.UNKNOWN);
    }

    @Override
    public boolean isReady() {
        return reviewed && tables.values().stream().anyMatch(MirroredTable::isReady);
    }

    @Override
    public boolean isFinished() {
        return loaded && capture.startup() == StartupMode.SNAPSHOT;
    }

    @Override
    public boolean isLoading() {
        return tables.values().stream().anyMatch(MirroredTable::isLoading);
    }

    @Override
    public boolean isLoading(TableRef shard) {
        MirroredTable table = tables.get(shard);
        return table == null || table.isLoading();
    }

    private Connection connection() throws SQLException {
        return host.connections().of(capture);
    }

    @Override
    public void reviewIfDue(int members) throws SQLException {
        long startMs = System.currentTimeMillis();
        if (startMs < nextReviewMs) {
            return;
        }
        DatabaseIdentity found = capture.dialect().identity(connection(), capture.tables());
        try {
            identity.demandSame(found, capture);
        } catch (NonRecoverableException refusal) {
            stop(refusal);
            return;
        }
        identity = found;
        stoppedBy = "";
        forgetExcluded();
        List<TableRef> all = capture.dialect().tables(connection(), capture.tables());
        Map<TableRef, String> versions = capture.dialect().versions(connection(), all);
        long tookMs = System.currentTimeMillis() - startMs;
        tables.forEach((ref, table) -> table.noteListed(versions.containsKey(ref)));
        review(all, versions);
        reviewed = true;
        // By the quicker of two, so that one stall does not blind the watcher.
        long restMs = REST_FACTOR * members * Math.min(tookMs, listMs);
        listMs = tookMs;
        nextReviewMs =
                System.currentTimeMillis()
                        + Math.min(Math.max(REVIEW_PERIOD_MS, restMs), LONGEST_REVIEW_PERIOD_MS);
    }

    private void forgetExcluded() throws SQLException {
        if (!chosen) {
            Predicate<TableRef> chooses = new TableChecks(capture, connection()).chooser();
            List.copyOf(tables.keySet()).stream()
                    .filter(chooses.negate())
                    .forEach(ref -> requireNonNull(tables.remove(ref)).exclude());
            chosen = true;
        }
    }

    private void review(List<TableRef> refs, Map<TableRef, String> versions) throws SQLException {
        Map<TableRef, String> installed = follower.installations(capture, refs);
        List<TableRef> due =
                refs.stream()
                        .filter(versions::containsKey)
                        .filter(
                                ref ->
                                        tables.computeIfAbsent(
                                                        ref,
                                                        unused -> new MirroredTable(context, ref))
                                                .needsReview(
                                                        versions.get(ref) + installed.get(ref)))
                        .toList();
        if (!due.isEmpty()) {
            Survey survey = Survey.of(capture, connection(), due, this::admit);
            Map<TableRef, String> admitted = follower.installations(capture, due);
            LogEnd logEnd = new LogEnd(follower);
            for (TableRef ref : due) {
                requireNonNull(tables.get(ref))
                        .review(
                                survey,
                                versions.get(ref) + admitted.get(ref),
                                identity,
                                logEnd,
                                reviewed);
            }
        }
        follower.follow(
                capture,
                tables.values().stream().flatMap(table -> table.followed().stream()).toList());
    }

    private void admit(List<SourceTable> some) throws SQLException {
        if (member.method().followsLog()) {
            follower.admit(capture, some);
        } else {
            member.method().checkTables(connection(), some);
        }
    }

    @Nullable CaptureSpec captureOf(TableRef ref) {
        MirroredTable table = tables.get(ref);
        return table == null || !stoppedBy.isEmpty() ? null : table.captureOfChanges();
    }

    void altered(TableRef ref, Map<String, String> newNames, long offset) throws SQLException {
        MirroredTable table = tables.get(ref);
        if (table == null || !stoppedBy.isEmpty()) {
            return;
        }
        table.hint(newNames, offset);
        review(List.of(ref), capture.dialect().versions(connection(), List.of(ref)));
        table.dropChangesUnlessCurrent();
    }

    @Override
    public void send(CaptureSpec as, TableRef shard, Report.Via via, List<Sighting> rows) {
        MirroredTable table = tables.get(shard);
        if (table != null) {
            table.send(as, via, rows);
        }
    }

    @Override
    public void endBatch() {
        if (hasReported) {
            reports.accept(new Report.Boundary(member.uid()));
            hasReported = false;
        }
    }

    @Override
    public void heal(@Nullable TableRef shard, String cause) {
        for (MirroredTable table :
                shard == null ? tables.values() : Stream.ofNullable(tables.get(shard)).toList()) {
            table.heal(cause);
        }
    }

    @Override
    public void stop(NonRecoverableException refusal) {
        if (isNew() || capture.startup() == StartupMode.SNAPSHOT) {
            throw refusal;
        }
        String cause = capture.database().causeOf(refusal);
        if (!cause.equals(stoppedBy)) {
            stoppedBy = cause;
            host.warn(
                    capture,
                    "database '%s' has stopped: %s".formatted(capture.shape().name(), cause));
            tables.values().forEach(table -> table.stopQuietly(cause));
        }
        nextReviewMs = System.currentTimeMillis() + REVIEW_PERIOD_MS;
    }

    @Override
    public void noteOutage(String cause) {
        tables.values().forEach(table -> table.noteOutage(cause));
    }

    @Override
    public void disconnected() {
        reviewed = false;
        nextReviewMs = 0;
        tables.values().forEach(MirroredTable::suspend);
    }

    @Override
    public void followerOpened(boolean anew) {
        tables.values().forEach(table -> table.followerOpened(anew));
    }

    @Override
    public List<ShardScan> dueScans() throws SQLException {
        List<ShardScan> due = new ArrayList<>();
        for (MirroredTable table : reviewed ? tables.values() : List.<MirroredTable>of()) {
            table.dueScan().ifPresent(due::add);
        }
        return due;
    }

    @Override
    public boolean step(ShardScan scan, int pages) throws SQLException, InterruptedException {
        return requireNonNull(tables.get(scan.ref())).step(pages);
    }

    @Override
    public void announceSnapshot() {
        if (reviewed && !loaded && !isLoading()) {
            loaded = true;
            capture.log(
                    "has read the rows of "
                            + tables.values().stream().filter(MirroredTable::isReady).count()
                            + " tables");
        }
    }
}
