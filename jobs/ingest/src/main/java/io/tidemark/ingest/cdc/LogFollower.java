package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.follow.Follower;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows one log for all tables of a database.
 *
 * <p>The last release had a reader for each table. From its state, the shared log is started at
 * once. Each table's own is then read up to that start, one after the other, and removed.
 */
public final class LogFollower implements Follower {
    /** So that the last few checkpoints can be restored without a scan. */
    private static final int TRAIL = 3;

    private final DatabaseLog log;
    private final List<CaptureSpec> captures;
    private final FollowerHost host;
    private final IdentityHashMap<CaptureSpec, List<SourceTable>> reviewed =
            new IdentityHashMap<>();
    private final List<CaptureSpec> unretired;
    private Set<TableRef> tables = Set.of();
    private LogProgress progress;
    private @Nullable Reading reading;

    /**
     * @param former the table whose former log this is, or null
     */
    private record Reading(
            DatabaseLog.Reader reader, Transactions transactions, @Nullable String former) {}

    public LogFollower(
            DatabaseLog log, List<CaptureSpec> captures, FollowerHost host, byte[] position) {
        this.log = log;
        this.captures = captures;
        this.host = host;
        this.unretired = new ArrayList<>(captures);
        this.progress = LogProgress.read(position, log);
        for (String former : progress.formers().keySet()) {
            if (captures.stream().noneMatch(capture -> nameOf(capture).equals(former))) {
                progress = progress.with(former, null);
            }
        }
    }

    /** A script may also declare a table of a database that it mirrors. */
    static String nameOf(CaptureSpec capture) {
        return capture.mirror() == null ? capture.shape().name() : "*" + capture.shape().name();
    }

    @Override
    public boolean inherit(CaptureSpec capture, List<ResettableSource.Stored> splits)
            throws IOException {
        DatabaseLog.Former former = log.inherit(capture, splits);
        progress = progress.with(nameOf(capture), former.progress());
        return former.snapshotEnded();
    }

    @Override
    public List<SourceTable> review(CaptureSpec capture) throws SQLException {
        try {
            List<SourceTable> found = log.review(capture);
            reviewed.put(capture, found);
            return found;
        } catch (NonRecoverableException refusal) {
            reviewed.remove(capture);
            throw refusal;
        } finally {
            gatherTables();
        }
    }

    @Override
    public void admit(CaptureSpec database, List<SourceTable> some) throws SQLException {
        log.admit(database, some);
    }

    @Override
    public void follow(CaptureSpec database, List<SourceTable> all) {
        reviewed.put(database, all);
        gatherTables();
    }

    private void gatherTables() {
        tables =
                reviewed.values().stream()
                        .flatMap(List::stream)
                        .map(SourceTable::ref)
                        .collect(toSet());
    }

    @Override
    public String installation(CaptureSpec capture, TableRef shard) throws SQLException {
        return installations(capture, List.of(shard)).getOrDefault(shard, "");
    }

    @Override
    public Map<TableRef, String> installations(CaptureSpec capture, List<TableRef> shards)
            throws SQLException {
        return log.installations(capture, shards);
    }

    @Override
    public void tend() throws SQLException {
        log.tend(isOpen());
    }

    @Override
    public boolean isOpen() {
        return reading != null;
    }

    @Override
    public boolean open() throws SQLException, IOException {
        DatabaseLog.Progress stored = progress.shared();
        for (CaptureSpec capture : withFormerLogs()) {
            log.demandFormer(capture, progress.of(nameOf(capture)).position());
        }
        List<LogNote.Unlogged> gaps = new ArrayList<>();
        Optional<LogPosition> resumed =
                stored == null
                        ? Optional.empty()
                        : log.resume(stored.position(), tables, gaps::add);
        for (LogNote.Unlogged gap : gaps) {
            for (CaptureSpec capture : captures) {
                Transactions.report(gap, capture, host);
            }
        }
        LogPosition from = resumed.isPresent() ? resumed.get() : log.start(tables, stored != null);
        boolean samePlace =
                stored != null
                        && resumed.isPresent()
                        && stored.position().offset() == from.offset();
        progress =
                progress.with(
                        null,
                        new DatabaseLog.Progress(
                                from, samePlace ? requireNonNull(stored).sent() : Map.of()));

        List<CaptureSpec> former = withFormerLogs().stream().limit(1).toList();
        String name = former.isEmpty() ? null : nameOf(former.get(0));
        List<CaptureSpec> readers = former.isEmpty() ? captures : former;
        DatabaseLog.Progress start = progress.of(name);
        readers.get(0)
                .log(
                        (resumed.isPresent() || name != null ? "resuming" : "starting")
                                + " the log at "
                                + start.position());
        Transactions transactions =
                new Transactions(
                        log,
                        readers,
                        host,
                        reviewed,
                        start,
                        name == null ? Long.MAX_VALUE : from.offset(),
                        next -> progress = progress.with(name, next));
        reading = new Reading(log.open(start.position(), readers), transactions, name);
        return resumed.isEmpty() && name == null;
    }

    private List<CaptureSpec> withFormerLogs() {
        return captures.stream()
                .filter(capture -> progress.formers().containsKey(nameOf(capture)))
                .toList();
    }

    @Override
    public long poll() throws SQLException, IOException, InterruptedException {
        Reading now = requireNonNull(reading);
        List<LogNote> notes = now.transactions.haveEnded() ? List.of() : now.reader.poll();
        for (LogNote note : notes) {
            now.transactions.take(note);
        }
        if (now.transactions.haveEnded()) {
            progress = progress.with(now.former, null);
            close();
        } else if (now.former == null && !log.follows(progress.of(null).position(), tables)) {
            close();
        }
        return notes.isEmpty() && isOpen() ? now.reader.pauseMs() : 0;
    }

    @Override
    public long end() throws SQLException {
        return log.end();
    }

    @Override
    public OptionalLong heldLogBytes() throws SQLException {
        return log.heldBytes();
    }

    @Override
    public boolean hasPassed(long end) {
        return progress.formers().isEmpty() && progress.of(null).position().offset() >= end;
    }

    @Override
    public Optional<Set<String>> writers(CaptureSpec capture, TableRef shard, long sinceMs)
            throws SQLException {
        return log.writers(capture, shard, sinceMs);
    }

    @Override
    public long auditPauseMs(CaptureSpec capture, TableRef shard, long scanMs) {
        return capture.auditPauseMs(CaptureMethod.LOG, scanMs);
    }

    @Override
    public Position position() {
        return progress;
    }

    @Override
    public int trail() {
        return TRAIL;
    }

    @Override
    public void release(Position position) throws SQLException {
        LogProgress stored = (LogProgress) position;
        if (stored.shared() != null && stored.formers().isEmpty()) {
            log.release(stored.shared().position());
            for (Iterator<CaptureSpec> left = unretired.iterator(); left.hasNext(); ) {
                if (log.retireFormer(left.next())) {
                    left.remove();
                }
            }
        }
    }

    @Override
    public void interrupt() {
        log.interrupt();
    }

    @Override
    public void close() {
        if (reading != null) {
            reading.reader.close();
            QuietClose.of(reading.transactions);
            reading = null;
        }
    }

    @Override
    public void abandon() throws SQLException {
        log.abandon();
    }
}
