package io.tidemark.ingest.follow;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.ingest.mirror.ColumnHints;
import io.tidemark.ingest.mirror.Definitions;
import io.tidemark.ingest.mirror.Survey;
import io.tidemark.ingest.scan.Connections;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.TableScanner;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table of a {@link WatchedDatabase}. Each change of its columns gives it a new definition, and
 * a scan, which sends the rows that then differ. What is wrong with it stops it alone.
 */
final class MirroredTable {
    /** What mends a table may leave its version as it is, as a role's new grant does. */
    private static final long RECHECK_MS = 10_000;

    private static final long RETRY_MS = 1_000;
    private static final long NONE = -1;

    /**
     * What the tables of one database share.
     *
     * @param stateChanged is told when {@link #write} would write something else
     * @param reviewSoon asks for a review
     */
    record Context(
            CaptureSource.Member member,
            Follower follower,
            TableScanner scanner,
            FollowerHost host,
            Consumer<Report> reports,
            Runnable stateChanged,
            Runnable reviewSoon) {}

    private final Context context;
    private final CaptureSpec database;
    private final TableRef ref;
    private final String uid;
    private final ColumnHints hints = new ColumnHints();

    /** Null until it has passed a review. Its capture has the table's definition. */
    private @Nullable ShardScan scan;

    /** That of its last review which came to an end. */
    private String version = "";

    private String stoppedBy = "";
    private String outage = "";
    private String reportedCause = "";
    private boolean gone;
    private boolean announced;
    private long recheckMs;
    private long retryMs;
    private int failures;

    /** A load's pages may be newer than the log, which repeats their changes up to this offset. */
    private long repeatsUpTo;

    /** The log must be read up to here, to learn what has become of its columns. */
    private long undecidedUpTo = NONE;

    /** Whether the catalog has DDL that its definition lacks. */
    private boolean outdated;

    /** Whether the log has come to that DDL. */
    private boolean dropsChanges;

    MirroredTable(Context context, TableRef ref) {
        this.context = context;
        this.database = context.member.method().capture();
        this.ref = ref;
        this.uid = context.member.uid() + Report.IN_DATABASE + ref.name();
    }

    static MirroredTable restore(Context context, CaptureState.Shard stored, ByteReader in) {
        MirroredTable table = new MirroredTable(context, stored.ref());
        table.define(TrackedTable.read(in), stored);
        table.repeatsUpTo = in.readLong();
        table.announced = !table.isLoading();
        return table;
    }

    void write(ByteWriter out) {
        tracked().write(out);
        out.writeLong(repeatsUpTo);
    }

    CaptureState.Shard scanState() {
        return requireNonNull(scan).state();
    }

    private TrackedTable tracked() {
        return requireNonNull(requireNonNull(scan).capture().tracked());
    }

    boolean isDefined() {
        return scan != null;
    }

    boolean isReady() {
        return scan != null && scan.isKnown() && stoppedBy.isEmpty() && !gone;
    }

    boolean isLoading() {
        return stoppedBy.isEmpty() && !gone && (scan == null || scan.isLoading());
    }

    Optional<SourceTable> followed() {
        return isReady() ? Optional.of(requireNonNull(scan).table()) : Optional.empty();
    }

    /** A table that is gone still gets the changes that it had before. */
    @Nullable CaptureSpec captureOfChanges() {
        return scan == null || !stoppedBy.isEmpty() || dropsChanges ? null : scan.capture();
    }

    void noteListed(boolean listed) {
        if (!listed && !gone) {
            version = "";
            suspend();
            stoppedBy = "";
            reportStatus();
            if (scan != null) {
                context.reports.accept(new Report.ShardGone(uid, ref));
                scan.restart("it was gone");
                warn("table %s is gone. Its copy stays.".formatted(ref));
            }
        }
        gone = !listed;
    }

    void exclude() {
        context.reports.accept(new Report.Excluded(uid));
        context.stateChanged.run();
    }

    boolean needsReview(String now) {
        outdated = !now.equals(version);
        return outdated || (!stoppedBy.isEmpty() && System.currentTimeMillis() >= recheckMs);
    }

    void hint(Map<String, String> newNames, long offset) {
        if (scan != null && !newNames.isEmpty()) {
            hints.note(tracked(), newNames, offset);
            version = "";
        }
    }

    /** They could lack a column that the copy still has, or hold values that it cannot take yet. */
    void dropChangesUnlessCurrent() {
        if (outdated && scan != null) {
            dropsChanges = true;
            scan.restart("it was altered");
        }
    }

    /**
     * At the {@code running} job's first review, the checks of its start have named each fault
     * already.
     */
    void review(
            Survey survey,
            String newVersion,
            DatabaseIdentity identity,
            LogEnd logEnd,
            boolean running)
            throws SQLException {
        Survey.Found found = survey.found().get(ref);
        String fault = survey.faults().get(ref);
        if (fault != null) {
            if (running || scan != null) {
                stop(fault);
            }
            stopQuietly(fault);
        } else if (found == null
                || isUndecided(found, logEnd)
                || !attempt(() -> take(found, identity, logEnd, running))) {
            suspend();
            return;
        }
        version = newVersion;
        outdated = false;
        dropsChanges = false;
    }

    private boolean isUndecided(Survey.Found found, LogEnd logEnd) throws SQLException {
        if (scan == null
                || !context.member.method().followsLog()
                || !hints.lag(tracked(), found.columns())) {
            undecidedUpTo = NONE;
            return false;
        } else if (undecidedUpTo == NONE) {
            undecidedUpTo = logEnd.get();
        }
        if (!scan.isKnown()) {
            // So that the log is opened, also if this is the only table.
            scan.found(
                    found.table(),
                    after -> {
                        throw new IllegalStateException("Its columns are undecided.");
                    },
                    scan.state().definition());
        }
        return !context.follower.isOpen() || !context.follower.hasPassed(undecidedUpTo);
    }

    private boolean take(
            Survey.Found found, DatabaseIdentity identity, LogEnd logEnd, boolean running)
            throws SQLException {
        Connection connection = context.host.connections().of(database);
        TrackedTable known = scan == null ? null : tracked();
        TrackedTable next =
                new Definitions(
                                database,
                                connection,
                                identity,
                                context.member.reread(),
                                logEnd::get)
                        .next(known, found, hints);
        String definition = definitionOf(found.table());
        hints.clear();
        undecidedUpTo = NONE;
        if (known == null || !next.table().isSameLoadAs(known.table())) {
            define(
                    next,
                    new CaptureState.Shard(
                            ref,
                            "",
                            CaptureState.Scan.due(ScanKind.SNAPSHOT, "its snapshot is due"),
                            "",
                            System.currentTimeMillis(),
                            0));
            announced = false;
            (running ? found.leftOut() : List.<String>of()).forEach(this::warn);
        } else if (!next.equals(known)) {
            define(next, scanState());
            requireNonNull(scan).restart("it was altered");
        }
        ShardScan current = requireNonNull(scan);
        SourceTable table = found.inOrderOf(next.table());
        current.found(
                table,
                after -> context.scanner.scan(current.capture(), identity, table, after),
                definition);
        if (!stoppedBy.isEmpty()) {
            stoppedBy = "";
            warn("table %s goes on.".formatted(ref));
            reportStatus();
        }
        return true;
    }

    private void define(TrackedTable next, CaptureState.Shard state) {
        suspend();
        scan =
                new ShardScan(
                        uid,
                        database.ofTable(ref, next),
                        state,
                        context.follower,
                        context.host,
                        context.reports);
        failures = 0;
        context.stateChanged.run();
        context.reports.accept(new Report.Defined(uid, ref, next.table()));
    }

    private String definitionOf(SourceTable table) throws SQLException {
        return database.startup() == StartupMode.SNAPSHOT
                ? ""
                : database.dialect().definition(context.host.connections().of(database), table)
                        + context.follower.installation(database, ref);
    }

    @SuppressWarnings("ReferenceEquality") // Each definition has a capture of its own.
    void send(CaptureSpec as, Report.Via via, List<Sighting> rows) {
        if (scan != null && scan.capture() == as && stoppedBy.isEmpty()) {
            boolean mayRepeat =
                    via == Report.Via.LOG
                            && (scan.isLoading() || !context.follower.hasPassed(repeatsUpTo));
            scan.note(via, rows);
            context.reports.accept(
                    new Report.Rows(uid, ref, mayRepeat ? Report.Via.POLL : via, rows));
        } else if (scan != null) {
            scan.heal("it was altered");
        }
    }

    void heal(String cause) {
        if (scan != null && scan.heal(cause)) {
            // A change of the definition that goes with it then costs no second scan.
            context.reviewSoon.run();
        }
    }

    Optional<ShardScan> dueScan() throws SQLException {
        if (undecidedUpTo != NONE && isReady() && context.follower.hasPassed(undecidedUpTo)) {
            context.reviewSoon.run();
        }
        return isReady()
                        && !outdated
                        && System.currentTimeMillis() >= retryMs
                        && requireNonNull(scan).isDue()
                ? Optional.of(scan)
                : Optional.empty();
    }

    boolean step(int pages) throws SQLException, InterruptedException {
        ShardScan current = requireNonNull(scan);
        return attempt(
                () -> {
                    boolean moved = current.step(pages);
                    if (current.hasReadAll()) {
                        long logEnd = announced ? repeatsUpTo : context.follower.end();
                        // Only a scan of the table that is still there may delete.
                        current.endIfStill(() -> definitionOf(current.table()));
                        if (!announced && !current.isLoading()) {
                            announced = true;
                            repeatsUpTo = logEnd;
                            context.stateChanged.run();
                            context.reports.accept(new Report.Snapshot(uid, true));
                        }
                    }
                    failures = moved ? 0 : failures;
                    return moved;
                });
    }

    private interface Step<E extends Exception> {
        boolean run() throws SQLException, E;
    }

    /** Only a lost connection concerns the other tables. */
    private <E extends Exception> boolean attempt(Step<E> step) throws SQLException, E {
        try {
            return step.run();
        } catch (NonRecoverableException refusal) {
            stop(database.database().causeOf(refusal));
        } catch (SQLException e) {
            if (Connections.isLost(e)) {
                throw e;
            }
            // The review that follows may name the cause and its remedy.
            suspend();
            version = "";
            context.reviewSoon.run();
            retryMs = System.currentTimeMillis() + RETRY_MS * Math.min(failures + 1, 5);
            if (!database.dialect().isLockTimeout(e) && ++failures >= 3) {
                stop("cannot read it: " + Causes.describe(e));
            }
        }
        return false;
    }

    private void stop(String cause) {
        if (scan != null && database.startup() == StartupMode.SNAPSHOT) {
            throw database.refusal("table " + ref + ": " + cause);
        } else if (!cause.equals(stoppedBy)) {
            warn(
                    "table %s %s: %s"
                            .formatted(ref, scan == null ? "is left out" : "has stopped", cause));
        }
        stopQuietly(cause);
    }

    void stopQuietly(String cause) {
        stoppedBy = cause;
        recheckMs = System.currentTimeMillis() + RECHECK_MS;
        if (scan != null) {
            scan.restart("it was stopped");
        }
        reportStatus();
    }

    void noteOutage(String cause) {
        outage = cause;
        reportStatus();
    }

    private void reportStatus() {
        String cause = stoppedBy.isEmpty() ? outage : stoppedBy;
        if (!cause.equals(reportedCause)) {
            reportedCause = cause;
            context.reports.accept(new Report.Status(uid, DatabaseIdentity.UNKNOWN, cause));
        }
    }

    void suspend() {
        if (scan != null) {
            scan.suspend();
        }
    }

    void followerOpened(boolean anew) {
        if (anew && repeatsUpTo > 0) {
            // Another log has other offsets.
            repeatsUpTo = 0;
            context.stateChanged.run();
        }
        undecidedUpTo = NONE;
        // MySQL's log is opened again whenever a table has gone, and a bag's scan would start over.
        if (scan != null && (anew || !scan.isRunning())) {
            scan.followerOpened(anew);
        }
    }

    private void warn(String warning) {
        context.host.warn(database, warning);
    }
}
