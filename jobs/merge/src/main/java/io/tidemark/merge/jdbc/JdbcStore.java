package io.tidemark.merge.jdbc;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.merge.store.Batch;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.Session;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.Store;
import io.tidemark.merge.table.Filling;
import io.tidemark.merge.table.Layout;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.Strategy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Each commit is one transaction, so readers see whole checkpoints. */
final class JdbcStore implements Store {
    private final MergeTarget target;
    private final Statements sql;
    private final OwnTables tables;
    private final Filling filling;
    private final JdbcSession session;
    private final Connection connection;
    private long epoch;

    JdbcStore(JdbcDialect dialect, Layout layout) throws SQLException {
        this.target = dialect.target();
        this.sql = dialect.statements();
        this.tables = new OwnTables(layout.name(), target.writer());
        this.filling = Filling.of(target, layout);
        this.session = new JdbcSession(dialect);
        this.connection = session.connection();
        try {
            if (filling.version() != null || target.strategy() == Strategy.SNAPSHOT) {
                session.execute(AppliedChanges.create(filling, dialect.catalog()));
            }
        } catch (SQLException | RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public OwnTables tables() {
        return tables;
    }

    @Override
    public Session session() {
        return session;
    }

    @Override
    public long takeOver() throws SQLException {
        startTransaction();
        session.execute(sql.raiseEpoch(tables.writers()), tables.target().table(), target.writer());
        epoch =
                session.number(
                        "SELECT epoch FROM "
                                + tables.writers().sql()
                                + " WHERE target = ? AND writer = ?",
                        tables.target().table(),
                        target.writer());
        end();
        return epoch;
    }

    /**
     * Jobs that share a target lock each other's rows too, so that its versions rise in commit
     * order.
     */
    @Override
    public void begin() throws SQLException {
        startTransaction();
        if (!session.query(
                        "SELECT writer, epoch FROM "
                                + tables.writers().sql()
                                + " WHERE target = ? ORDER BY writer FOR UPDATE",
                        tables.target().table())
                .contains(List.of(target.writer(), String.valueOf(epoch)))) {
            connection.rollback();
            throw target.succeeded();
        }
    }

    private void startTransaction() throws SQLException {
        connection.setAutoCommit(false);
        run(sql.beforeCommit());
    }

    @Override
    public void end() throws SQLException {
        connection.commit();
        connection.setAutoCommit(true);
        run(sql.afterCommit());
    }

    private void run(List<String> statements) throws SQLException {
        for (String statement : statements) {
            session.execute(statement);
        }
    }

    @Override
    public List<StagedChange> apply(Batch rows, long version) throws SQLException {
        List<StagedChange> refused = read(rows, "tidemark_refusal IS NOT NULL");
        applyOrHalve(rows, version, refused);
        return refused;
    }

    /** If the database refuses a row, the chunk is halved until that row stands alone. */
    private void applyOrHalve(Batch rows, long version, List<StagedChange> refused)
            throws SQLException {
        Savepoint before = connection.setSavepoint();
        SQLException fault = null;
        try {
            run(
                    MergeStatements.of(
                            target.strategy(), new Chunk(sql, tables, filling, rows, version)));
        } catch (SQLException e) {
            if (!sql.isRowFault(e)) {
                throw e;
            }
            connection.rollback(before);
            fault = e;
        }
        connection.releaseSavepoint(before);
        if (fault != null && rows.rows() == 1) {
            for (StagedChange change : read(rows, "tidemark_refusal IS NULL")) {
                refused.add(change.refused(Causes.describe(fault)));
            }
        } else if (fault != null) {
            for (Batch half : rows.inPartsOf((rows.rows() + 1) / 2)) {
                applyOrHalve(half, version, refused);
            }
        }
    }

    /** Reads only what the rejects show. */
    private List<StagedChange> read(Batch rows, String condition) throws SQLException {
        List<StagedChange> changes = new ArrayList<>();
        for (List<@Nullable String> row :
                session.query(
                        "SELECT CASE WHEN tidemark_deleted THEN 'd' END, tidemark_refusal, %s FROM %s WHERE %s AND %s"
                                .formatted(
                                        Sql.quoteAll(target.columns()),
                                        tables.stage().sql(),
                                        rows.condition(),
                                        condition))) {
            changes.add(
                    new StagedChange(
                            0,
                            row.get(0) != null,
                            0,
                            0,
                            "",
                            row.get(1),
                            row.subList(2, row.size())));
        }
        return changes;
    }

    @Override
    public void undoAfter(long version) throws SQLException {
        if (target.strategy() == Strategy.UPSERT) {
            if (filling.version() != null) {
                // A delete without a version that comes again must not meet the row that followed
                // it.
                session.execute(
                        sql.delete(
                                tables.target(),
                                "(SELECT * FROM "
                                        + tables.tombstones().sql()
                                        + " WHERE load_version > "
                                        + version
                                        + ") w",
                                Chunk.sameKey(filling)));
            }
            return;
        }
        if (filling.has(OwnColumn.LOAD_VERSION)) {
            session.delete(tables.target(), name(OwnColumn.LOAD_VERSION) + " > ?", version);
        } else if (target.keepsRepeats()) {
            throw target.refusal(
                    "table "
                            + tables.target()
                            + " has no column 'load_version' of ours, so a replay would double its"
                            + " newer rows. Restore the newest savepoint, or fill a new table.");
        }
        if (target.strategy() == Strategy.SNAPSHOT) {
            session.execute(
                    "UPDATE %s SET %s = NULL, %s = NULL WHERE %3$s > ?"
                            .formatted(
                                    tables.target().sql(),
                                    name(OwnColumn.VALID_TO),
                                    name(OwnColumn.END_VERSION)),
                    version);
            if (filling.version() != null) {
                session.delete(tables.tombstones(), "load_version > ?", version);
            }
        }
    }

    @Override
    public boolean commitsInParts() {
        return false;
    }

    @Override
    public long highestVersion() throws SQLException {
        long highest = 0;
        for (OwnColumn own : List.of(OwnColumn.LOAD_VERSION, OwnColumn.END_VERSION)) {
            if (target.strategy() != Strategy.UPSERT && filling.has(own)) {
                highest =
                        Math.max(
                                highest,
                                session.number(
                                        "SELECT max("
                                                + name(own)
                                                + ") FROM "
                                                + tables.target().sql()));
            }
        }
        return highest;
    }

    @Override
    public void prune() throws SQLException {
        if (target.strategy() == Strategy.SNAPSHOT) {
            session.delete(
                    tables.target(),
                    name(OwnColumn.VALID_TO) + " < " + session.ago(target.history()));
        }
        if (filling.version() != null) {
            session.delete(tables.tombstones(), "deleted_at < " + session.ago(target.history()));
        }
    }

    private String name(OwnColumn own) {
        return Sql.quote(filling.column(own).name());
    }

    @Override
    public void unstage(Batch batch) throws SQLException {
        session.delete(tables.stage(), batch.condition());
    }

    /** By attempt, so that no lock is taken on the rows that the live ones are loading. */
    @Override
    public void unstageAllBut(Set<UUID> attempts) throws SQLException {
        for (List<@Nullable String> row :
                session.query("SELECT DISTINCT tidemark_attempt FROM " + tables.stage().sql())) {
            String attempt = requireNonNull(row.get(0));
            if (!attempts.contains(UUID.fromString(attempt))) {
                session.delete(tables.stage(), "tidemark_attempt = ?", attempt);
            }
        }
    }

    @Override
    public void close() throws SQLException {
        session.close();
    }
}
