package io.tidemark.ingest.cdc.postgres;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.cdc.DatabaseLog;
import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.cdc.LogPosition;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.postgres.PostgresStorage;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.wal.Publication;
import io.tidemark.ingest.wal.ReplicationSlot;
import io.tidemark.ingest.wal.WalChecks;
import io.tidemark.ingest.wal.WalTimeline;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * The slot and the publication that a job's tables in one database share. The first table's login
 * reads them.
 */
final class WalLog implements DatabaseLog {
    /** All tables of a mirror wait meanwhile. Autovacuum gives way after a second. */
    private static final String BRIEF_WAIT = "SET LOCAL lock_timeout = '1500ms'";

    private final List<CaptureSpec> captures;
    private final CaptureSpec first;
    private final FollowerHost host;
    private String publication = "";
    private boolean madePublication;
    private boolean madeSlot;

    /** Where the slot stood when it was opened. Older positions are not for it. */
    private @Nullable WalPosition floor;

    private long releasedLsn;
    private volatile @Nullable Connection creating;

    WalLog(List<CaptureSpec> captures, FollowerHost host) {
        this.captures = captures;
        this.first = captures.get(0);
        this.host = host;
    }

    private Connection connection() throws SQLException {
        return host.connections().of(first);
    }

    private Database server() throws SQLException {
        return host.connections().server(first);
    }

    @Override
    public LogPosition read(ByteReader stored) {
        return WalPosition.read(stored);
    }

    @Override
    public List<SourceTable> review(CaptureSpec capture) throws SQLException {
        Connection connection = host.connections().of(capture);
        Publication published = new Publication(capture, connection);
        // A check that fails may be the first to see what makes writes fail.
        published.protectWrites();
        List<SourceTable> tables = new WalChecks(capture, connection).tables();
        publish(published, tables);
        return tables;
    }

    @Override
    public void admit(CaptureSpec capture, List<SourceTable> tables) throws SQLException {
        Connection connection = host.connections().of(capture);
        new WalChecks(capture, connection).check(tables);
        publish(new Publication(capture, connection), tables);
    }

    private void publish(Publication published, List<SourceTable> tables) throws SQLException {
        CaptureSpec capture = published.capture();
        List<String> statements =
                published.publishing(tables.stream().map(SourceTable::ref).toList());
        if (!statements.isEmpty()) {
            madePublication |= published.id().isEmpty();
            run(
                    capture,
                    capture.mirror() == null
                            ? statements
                            : Stream.concat(Stream.of(BRIEF_WAIT), statements.stream()).toList());
            capture.log("published its tables in " + capture.logName());
        }
        publication = published.id().orElse("");
    }

    /**
     * On a connection of their own, since they wait longer for a lock, and leave a transaction open
     * if they fail.
     */
    private void run(CaptureSpec capture, List<String> statements) throws SQLException {
        try (Connection connection =
                capture.dialect().connect(host.connections().server(capture))) {
            capture.dialect().run(connection, statements);
        }
    }

    @Override
    public Map<TableRef, String> installations(CaptureSpec capture, List<TableRef> tables)
            throws SQLException {
        return new Publication(capture, host.connections().of(capture)).versions(tables);
    }

    @Override
    public void tend(boolean following) throws SQLException {
        Publication published = new Publication(first, connection());
        try {
            published.protectWrites();
            if (following) {
                published.dropAllBut(captures);
            }
        } catch (SQLException e) {
            if (!first.dialect().isLockTimeout(e)) {
                throw e;
            }
        }
    }

    @Override
    public OptionalLong heldBytes() throws SQLException {
        return new ReplicationSlot(first.logName(), connection()).heldBytes();
    }

    @Override
    public LogPosition start(Set<TableRef> tables, boolean replacing) throws SQLException {
        new WalChecks(first, connection()).server(server());
        ReplicationSlot slot = new ReplicationSlot(first.logName(), connection());
        if (slot.awaitInactive().filter(ReplicationSlot.State::active).isPresent()) {
            if (replacing) {
                throw inUse();
            }
            throw first.refusal(
                    "another job uses the replication slot "
                            + first.logName()
                            + ". Stop it, or give this job another 'tidemark.name'.");
        }
        Sql.execute(connection(), slot.removal());
        // This waits for the transactions that are open, so each is in the slot or visible to a
        // scan.
        try (Connection patient = first.dialect().connect(server())) {
            creating = patient;
            madeSlot = true;
            long lsn = new ReplicationSlot(first.logName(), patient).create();
            first.log("created the replication slot " + first.logName());
            WalTimeline timeline = WalTimeline.of(server());
            return opened(
                    new WalPosition(
                            first.logName(), lsn, timeline.system(), timeline.id(), publication),
                    lsn);
        } finally {
            creating = null;
        }
    }

    private SQLException inUse() {
        return new SQLException(
                "another connection still uses the replication slot " + first.logName(), "55006");
    }

    private WalPosition opened(WalPosition position, long confirmedLsn) {
        floor = position.at(confirmedLsn);
        releasedLsn = 0;
        return position;
    }

    @Override
    public Optional<LogPosition> resume(
            LogPosition position, Set<TableRef> tables, Consumer<LogNote.Unlogged> gaps)
            throws SQLException {
        WalPosition stored = (WalPosition) position;
        Consumer<String> lost = cause -> gaps.accept(new LogNote.Unlogged(null, cause, true));
        Optional<ReplicationSlot.State> slot =
                new ReplicationSlot(first.logName(), connection()).awaitInactive();
        if (slot.filter(ReplicationSlot.State::active).isPresent()) {
            throw inUse();
        }
        WalTimeline timeline = WalTimeline.of(server());
        OptionalLong sharedUpTo = timeline.sharesUpTo(stored.system(), stored.timeline());
        String fault = slot.map(ReplicationSlot.State::fault).orElse("is gone");
        if (!fault.isEmpty() || sharedUpTo.isEmpty()) {
            lost.accept(
                    "the replication slot %s %s"
                            .formatted(
                                    first.logName(),
                                    fault.isEmpty() ? "is another server's" : fault));
            return Optional.empty();
        } else if (!stored.publication().equals(publication)) {
            lost.accept("the publication " + first.logName() + " was dropped");
            return Optional.empty();
        }
        long confirmed = slot.orElseThrow().confirmedLsn();
        long lsn = Math.min(stored.lsn(), sharedUpTo.getAsLong());
        if (lsn < stored.lsn()) {
            gaps.accept(
                    new LogNote.Unlogged(
                            null, "a standby has taken over that lacked the last changes", false));
        } else if (confirmed > lsn) {
            lost.accept("the replication slot " + first.logName() + " is ahead of the saved state");
        }
        return Optional.of(
                opened(
                        new WalPosition(
                                first.logName(),
                                Math.max(lsn, confirmed),
                                timeline.system(),
                                timeline.id(),
                                publication),
                        confirmed));
    }

    @Override
    public boolean follows(LogPosition position, Set<TableRef> tables) {
        return ((WalPosition) position).publication().equals(publication);
    }

    @Override
    public Reader open(LogPosition position, List<CaptureSpec> readers) throws SQLException {
        WalPosition from = (WalPosition) position;
        Database server = host.connections().server(readers.get(0));

        boolean shared = from.slot().equals(first.logName());
        WalReader reader = new WalReader(server, from, () -> shared ? releasedLsn : 0);
        try {
            demandSameSlot(host.connections().of(readers.get(0)), from);
        } catch (SQLException e) {
            reader.close();
            throw e;
        }
        return reader;
    }

    /** A slot that was replaced or moved since it was checked would skip ahead. */
    private static void demandSameSlot(Connection connection, WalPosition from)
            throws SQLException {
        if (from.lsn() > 0
                && new ReplicationSlot(from.slot(), connection)
                        .state()
                        .filter(slot -> slot.confirmedLsn() <= from.lsn())
                        .isEmpty()) {
            throw new SQLException("the replication slot " + from.slot() + " has been replaced");
        }
    }

    /**
     * Taking a transaction id makes this commit, so the log is flushed and sent beyond the LSN even
     * if nothing else is written.
     */
    @Override
    public long end() throws SQLException {
        return Sql.first(
                        connection(),
                        "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() WHEN"
                            + " txid_current() > 0 THEN pg_current_wal_insert_lsn() END - '0/0'",
                        row -> row.getLong(1))
                .orElseThrow();
    }

    @Override
    public Optional<Set<String>> writers(CaptureSpec capture, TableRef table, long sinceMs)
            throws SQLException {
        // The log never gives what a transaction wrote before its table was published.
        boolean mayBeNew = capture.mirror() != null || host.isLoading(capture, table);
        return Optional.of(
                PostgresStorage.writers(connection(), capture.dialect().sql(table), mayBeNew));
    }

    @Override
    public void awaitVisible(CaptureSpec capture, long transactionId) throws SQLException {
        while (Sql.holds(
                connection(),
                "SELECT true FROM pg_locks WHERE transactionid::text = ? AND granted",
                String.valueOf(transactionId))) {
            Sql.execute(connection(), "SELECT pg_sleep(0.01)");
        }
    }

    @Override
    public boolean hasDeferrableKey(CaptureSpec capture, TableRef table) throws SQLException {
        return Sql.holds(
                connection(),
                "SELECT NOT indimmediate FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN"
                    + " pg_namespace n ON n.oid = relnamespace WHERE indisprimary AND nspname = ?"
                    + " AND relname = ?",
                table.namespace(),
                table.name());
    }

    @Override
    public void release(LogPosition position) {
        WalPosition stored = (WalPosition) position;
        if (floor != null && stored.at(floor.lsn()).equals(floor) && stored.lsn() >= floor.lsn()) {
            releasedLsn = stored.lsn();
        }
    }

    @Override
    public Former inherit(CaptureSpec capture, List<ResettableSource.Stored> splits)
            throws IOException {
        return WalPosition.inherit(capture, splits);
    }

    @Override
    public void demandFormer(CaptureSpec capture, LogPosition position) throws SQLException {
        Connection connection = host.connections().of(capture);
        Optional<ReplicationSlot.State> slot =
                new ReplicationSlot(capture.name(), connection).state();
        String fault = slot.map(ReplicationSlot.State::fault).orElse("is gone");
        if (fault.isEmpty()
                && position.offset() > 0
                && slot.orElseThrow().confirmedLsn() > position.offset()) {
            fault = "is ahead of the saved state";
        } else if (fault.isEmpty()
                && !Sql.holds(
                        connection,
                        "SELECT true FROM pg_publication WHERE pubname = ?",
                        capture.name())) {
            fault = "has lost its publication";
        }
        if (!fault.isEmpty()) {
            throw capture.lostChanges(
                    "the replication slot %s of the earlier release %s, so changes would be missed"
                            .formatted(capture.name(), fault));
        }
    }

    @Override
    public boolean retireFormer(CaptureSpec capture) throws SQLException {
        Connection connection = host.connections().of(capture);
        ReplicationSlot slot = new ReplicationSlot(capture.name(), connection);
        Optional<ReplicationSlot.State> state = slot.state();
        if (state.filter(ReplicationSlot.State::active).isPresent()) {
            return false;
        } else if (state.isPresent()) {
            Sql.execute(connection, slot.removal());
            capture.log(
                    "dropped the replication slot " + capture.name() + " of the earlier release");
        }
        Optional<Boolean> ours =
                Sql.first(
                        connection,
                        "SELECT pg_has_role(pubowner, 'usage') AND NOT pg_is_in_recovery() FROM"
                                + " pg_publication WHERE pubname = ?",
                        row -> row.getBoolean(1),
                        capture.name());
        if (ours.orElse(false)) {
            Sql.execute(connection, Publication.removal(capture.name()));
        } else if (ours.isPresent()) {
            host.warn(
                    capture,
                    "the publication of the earlier release is no longer read. As its owner, run "
                            + Publication.removal(capture.name())
                            + ";");
        }
        return true;
    }

    @Override
    public void interrupt() {
        Connection waiting = creating;
        if (waiting != null) {
            // The server would make the slot in the end, though its client had gone.
            QuietClose.of(() -> waiting.unwrap(PGConnection.class).cancelQuery());
        }
    }

    @Override
    public void abandon() throws SQLException {
        if (madeSlot || madePublication) {
            try (Connection connection = first.dialect().connect(server())) {
                ReplicationSlot slot = new ReplicationSlot(first.logName(), connection);
                if (madeSlot && slot.awaitInactive().isPresent()) {
                    Sql.execute(connection, slot.removal());
                }
                if (madePublication) {
                    Sql.execute(connection, Publication.removal(first.logName()));
                }
            }
        }
    }
}
