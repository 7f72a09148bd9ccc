package io.tidemark.merge.store;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.jdbc.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One writer's view of {@code tidemark_commits}, which numbers the commits of each target. */
public final class CommitLedger {
    /** A finished commit, and its load version: its number among all commits to the target. */
    public record Entry(UUID id, long version) {}

    private static final String OF_WRITER = "target = ? AND writer = ? AND load_version > 0";

    /** Load version 0 is no commit. Its id starts with the stamp of all the target's rows. */
    private static final String OF_STAMP = "target = ? AND load_version = 0";

    private final TargetSession session;
    private final TableName table;
    private final TableName targetTable;
    private final String from;
    private final String target;
    private final String writer;

    public CommitLedger(TargetSession session, OwnTables tables) {
        this.session = session;
        this.table = tables.ledger();
        this.targetTable = tables.target();
        this.from = " FROM " + session.name(table) + " WHERE ";
        this.target = tables.target().table();
        this.writer = tables.writer();
    }

    public Optional<Entry> find(UUID commit) throws SQLException {
        return first("commit_id = ?", commit.toString());
    }

    public Optional<Entry> newest() throws SQLException {
        return first(OF_WRITER + " ORDER BY load_version DESC", target, writer);
    }

    public Optional<Entry> oldest() throws SQLException {
        return first(OF_WRITER + " ORDER BY load_version", target, writer);
    }

    private Optional<Entry> first(String condition, Object... values) throws SQLException {
        String query = "SELECT commit_id, load_version" + from + condition + " LIMIT 1";
        return session.query(query, values).stream().map(CommitLedger::entryOf).findFirst();
    }

    private static Entry entryOf(List<@Nullable String> row) {
        UUID id = UUID.fromString(requireNonNull(row.get(0)));
        return new Entry(id, Long.parseLong(requireNonNull(row.get(1))));
    }

    /** The target's highest load version, of any writer. */
    public long lastVersion() throws SQLException {
        return session.number("SELECT max(load_version)" + from + "target = ?", target);
    }

    public boolean othersCommittedAfter(long version) throws SQLException {
        String ofOthers = "target = ? AND writer <> ? AND load_version > ?";
        return session.number("SELECT count(*)" + from + ofOthers, target, writer, version) > 0;
    }

    public void add(Entry entry, long epoch, long changes, long rejected) throws SQLException {
        session.execute(
                "INSERT INTO " + session.name(table) + " VALUES (?, ?, ?, ?, ?, ?, ?, now())",
                target,
                entry.version(),
                writer,
                epoch,
                entry.id().toString(),
                changes,
                rejected);
    }

    /** Empty unless the target has rows, and this writer has made all of them, from one origin. */
    public Optional<SourceStamp> stamp() throws SQLException {
        Optional<SourceStamp> stamp = storedStamp();
        return stamp.isPresent() && (othersCommittedAfter(0) || !hasRows())
                ? Optional.empty()
                : stamp;
    }

    private boolean hasRows() throws SQLException {
        return !session.query("SELECT 1 FROM " + session.name(targetTable) + " LIMIT 1").isEmpty();
    }

    private Optional<SourceStamp> storedStamp() throws SQLException {
        return first(OF_STAMP, target)
                .flatMap(
                        entry ->
                                SourceStamp.parse(
                                        digitsOf(entry.id()).substring(0, SourceStamp.DIGITS)));
    }

    /**
     * Notes that rows from these sources, or from unknown ones, are about to be merged. A table
     * gets a stamp only while it is empty, and loses it with the first row of another origin.
     */
    public void admit(Optional<Provenance.Found> sources, long epoch) throws SQLException {
        Optional<SourceStamp> stored = storedStamp();
        Optional<SourceStamp> due = sources.map(Provenance.Found::stamp);
        if (due.isPresent() && hasRows()) {
            Provenance.Found now = sources.orElseThrow();
            due =
                    stored.filter(now::gave)
                            .map(old -> old.keeps() ? now.stamp().keeping() : now.stamp());
        }
        if (due.equals(stored) && stored.isPresent()) {
            return;
        } else if (first(OF_STAMP, target).isPresent()) {
            session.delete(table, OF_STAMP, target);
        }
        if (due.isPresent()) {
            // Random digits follow, since ids are unique among all targets.
            String id =
                    due.get().text() + digitsOf(UUID.randomUUID()).substring(SourceStamp.DIGITS);
            add(
                    new Entry(
                            new UUID(
                                    HexFormat.fromHexDigitsToLong(id, 0, 16),
                                    HexFormat.fromHexDigitsToLong(id, 16, 32)),
                            0),
                    epoch,
                    0,
                    0);
        }
    }

    private static String digitsOf(UUID id) {
        return id.toString().replace("-", "");
    }

    public void removeBetween(long after, long before) throws SQLException {
        String between = OF_WRITER + " AND load_version > ? AND load_version < ?";
        session.delete(table, between, target, writer, after, before);
    }

    /**
     * Deletes older commits but for the newest, which a savepoint within the history may refer to.
     */
    public void prune(Duration history) throws SQLException {
        String expired = OF_WRITER + " AND committed_at < " + session.ago(history);
        removeBetween(
                0, session.number("SELECT max(load_version)" + from + expired, target, writer));
    }
}
