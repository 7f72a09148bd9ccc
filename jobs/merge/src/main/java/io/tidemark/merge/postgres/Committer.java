package io.tidemark.merge.postgres;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.postgres.TableLayout;
import io.tidemark.common.settings.Settings;
import io.tidemark.merge.commit.Batch;
import io.tidemark.merge.commit.Commit;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Merges staged batches into the target. Each commit is one transaction that also adds a row to the
 * ledger, so readers see whole checkpoints, and a commit whose answer was lost is not repeated.
 */
public final class Committer implements AutoCloseable {
    private final MergeTarget merge;
    private final OwnTables tables;
    private final Connection connection;
    private final Upsert upsert;
    private final String target;
    private long epoch;
    private long rejectedRows;
    private @Nullable UUID lastCommitted;

    public Committer(MergeTarget merge) throws SQLException {
        this.merge = merge;
        try (Connection setup = merge.database().connect()) {
            this.tables = OwnTables.ensure(setup, merge);
            this.upsert =
                    new Upsert(merge, tables, TableLayout.columnTypes(setup, tables.target()));
        }
        this.target = tables.target().table();
        this.connection = Sessions.open(merge);
        connection.setAutoCommit(false);
    }

    /** This writer's newest commit in the ledger. */
    public Optional<UUID> lastCommitted() {
        return Optional.ofNullable(lastCommitted);
    }

    /** How many rows have gone to the database's rejects since the last call. */
    public long takeRejectedRows() {
        long taken = rejectedRows;
        rejectedRows = 0;
        return taken;
    }

    /** Takes over from any earlier instance of the job, with no state of its own. */
    public void startAfresh() throws SQLException {
        raiseEpoch();
        connection.commit();
    }

    /**
     * Takes over, and commits what the restored checkpoint holds and the ledger lacks.
     *
     * @param known the newest commit that the checkpoint knew to be done
     * @param unconfirmed the commits that it holds, oldest first
     */
    public void resume(@Nullable UUID known, List<Commit> unconfirmed, boolean replaysIfBehind)
            throws SQLException {
        raiseEpoch();
        boolean inStep =
                Objects.equals(known, lastCommitted)
                        || unconfirmed.stream()
                                .anyMatch(commit -> commit.id().equals(lastCommitted));
        boolean behind = !inStep && (known == null || isInLedger(known));
        if (!inStep && !(behind && replaysIfBehind)) {
            // The epoch goes back too, so that a refused start does not stop the job that runs.
            connection.rollback();
            throw merge.database()
                    .refusal(
                            behind
                                    ? "table "
                                            + tables.target()
                                            + " has newer commits than the saved state. Restore the"
                                            + " newest savepoint, or SET '"
                                            + Settings.RESTORE_BEHIND.key()
                                            + "' = 'replay' to write the changes again."
                                    : "the ledger of table "
                                            + tables.target()
                                            + " lacks commits that the saved state has made, so the"
                                            + " database is another one or was rolled back. Start"
                                            + " without the saved state, to fill the table again.");
        }
        connection.commit();
        for (Commit commit : unconfirmed) {
            if (inStep || isStaged(commit)) {
                commit(commit);
            }
        }
        connection.commit();
    }

    private void raiseEpoch() throws SQLException {
        epoch =
                Sql.first(
                                connection,
                                "INSERT INTO "
                                        + tables.writers()
                                        + " AS w VALUES (?, ?, 1) ON CONFLICT (target, writer) DO"
                                        + " UPDATE SET epoch = w.epoch + 1 RETURNING epoch",
                                row -> row.getLong(1),
                                target,
                                merge.writer())
                        .orElseThrow();
        lastCommitted =
                Sql.first(
                                connection,
                                "SELECT commit_id FROM "
                                        + tables.ledger()
                                        + " WHERE target = ? AND writer = ? ORDER BY load_version"
                                        + " DESC LIMIT 1",
                                row -> row.getObject(1, UUID.class),
                                target,
                                merge.writer())
                        .orElse(null);
    }

    public void commit(Commit commit) throws SQLException {
        lockAndCheckEpoch();
        if (!isInLedger(commit.id())) {
            if (!isStaged(commit)) {
                connection.rollback();
                throw merge.database()
                        .refusal(
                                "the stage table "
                                        + tables.stage()
                                        + " has lost rows of a checkpoint. Start without the saved"
                                        + " state, to fill table "
                                        + tables.target()
                                        + " again.");
            }
            merge(commit);
            lastCommitted = commit.id();
        }
        connection.commit();
    }

    private void merge(Commit commit) throws SQLException {
        // Jobs that share a target take turns, so that its versions rise in commit order.
        Sql.execute(
                connection,
                "SELECT pg_advisory_xact_lock(hashtext(?))",
                "tidemark " + tables.target());
        long version =
                Sql.first(
                                connection,
                                "SELECT coalesce(max(load_version), 0) + 1 FROM "
                                        + tables.ledger()
                                        + " WHERE target = ?",
                                row -> row.getLong(1),
                                target)
                        .orElseThrow();
        Sql.execute(connection, "SET CONSTRAINTS ALL IMMEDIATE");
        long rejected = 0;
        for (Batch batch : commit.batches()) {
            rejected += upsert.apply(connection, batch, version);
            Sql.execute(
                    connection,
                    "DELETE FROM " + tables.stage().sql() + " WHERE " + Upsert.IN_BATCH,
                    batch.attempt(),
                    batch.firstSequence(),
                    batch.lastSequence());
        }
        Sql.execute(
                connection,
                "INSERT INTO " + tables.ledger() + " VALUES (?, ?, ?, ?, ?, ?, ?, now())",
                target,
                version,
                merge.writer(),
                epoch,
                commit.id(),
                commit.rows(),
                rejected);
        rejectedRows += rejected;
    }

    /** Deletes what other attempts staged and no checkpoint holds. */
    public void dropOrphans(Set<UUID> liveAttempts) throws SQLException {
        lockAndCheckEpoch();
        Sql.execute(
                connection,
                "DELETE FROM " + tables.stage().sql() + " WHERE tidemark_attempt <> ALL (?)",
                connection.createArrayOf("uuid", liveAttempts.toArray()));
        connection.commit();
    }

    private void lockAndCheckEpoch() throws SQLException {
        if (!Sql.holds(
                connection,
                "SELECT epoch = ? FROM "
                        + tables.writers()
                        + " WHERE target = ? AND writer = ? FOR UPDATE",
                epoch,
                target,
                merge.writer())) {
            connection.rollback();
            throw merge.database()
                    .refusal(
                            "a newer instance of job '"
                                    + merge.writer()
                                    + "' now writes table "
                                    + tables.target()
                                    + ", so this one stops. If both should run, give each its own"
                                    + " 'tidemark.name'.");
        }
    }

    private boolean isInLedger(UUID commit) throws SQLException {
        return Sql.holds(
                connection, "SELECT true FROM " + tables.ledger() + " WHERE commit_id = ?", commit);
    }

    private boolean isStaged(Commit commit) throws SQLException {
        for (Batch batch : commit.batches()) {
            if (!Sql.holds(
                    connection,
                    "SELECT count(*) = ? FROM "
                            + tables.stage().sql()
                            + " WHERE "
                            + Upsert.IN_BATCH,
                    batch.rows(),
                    batch.attempt(),
                    batch.firstSequence(),
                    batch.lastSequence())) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
