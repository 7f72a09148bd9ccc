package io.tidemark.merge.commit;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Reject;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.runtime.OwnEpochs;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.merge.store.Backlog;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.CommitTarget;
import io.tidemark.merge.store.RejectTable;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.StagedCount;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges each checkpoint's staged rows into the target exactly once: a commit that is repeated is
 * ignored, because its id is already in the ledger, the table {@code tidemark_commits}.
 *
 * <p>Say checkpoint 7 holds commit C. The committer merges C's rows and adds C to the ledger, in
 * one transaction. The job crashes before checkpoint 8, so it restores 7 and tries C again. C is in
 * the ledger, and is skipped. Had the crash come before the transaction's end, C would be missing,
 * and be merged now. Without transactions, as in ClickHouse, the ledger is written last, and a
 * restore first undoes what an unfinished commit wrote.
 *
 * <p>Each start raises the writer's epoch, which fences off older instances of the job. State that
 * is older than the ledger is refused, unless the job may replay: then the newer commits are
 * undone.
 */
public final class IdempotentCommitter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IdempotentCommitter.class);

    /** Bounds what one statement sorts, and what a refused row makes the database do again. */
    private static final long CHUNK_ROWS = 50_000;

    private final MergeTarget target;
    private final TargetStore store;
    private final CommitLedger ledger;
    private final RejectTable rejects;
    private final @Nullable Provenance provenance;
    private final @Nullable OwnEpochs ownEpochs;
    private boolean stamped;
    private long epoch;
    private long rejectedRows;
    private Consumer<Reject> refusals = reject -> {};
    private CommitLedger.@Nullable Entry lastCommitted;

    public IdempotentCommitter(CommitTarget dialect) throws SQLException {
        this(dialect, null, null);
    }

    IdempotentCommitter(
            CommitTarget dialect, @Nullable Provenance provenance, @Nullable OwnEpochs ownEpochs)
            throws SQLException {
        this.ownEpochs = ownEpochs;
        this.provenance = provenance;
        this.target = dialect.target();
        this.store = dialect.openStore();
        this.ledger = new CommitLedger(store.session(), store.tables());
        this.rejects = new RejectTable(store.session(), store.tables(), target);
    }

    Backlog backlog() {
        return store.backlog();
    }

    /** This writer's newest commit in the ledger. */
    public Optional<CommitLedger.Entry> lastCommitted() {
        return Optional.ofNullable(lastCommitted);
    }

    /** The listener hears of each row that the target refuses, without its values. */
    public void onRefusal(Consumer<Reject> listener) {
        refusals = listener;
    }

    /** How many rows have gone to the database's rejects since the last call. */
    public long takeRejectedRows() {
        long taken = rejectedRows;
        rejectedRows = 0;
        return taken;
    }

    /** Takes over from any earlier instance of the job, with no state of its own. */
    public void startAfresh() throws SQLException {
        takeOver();
        store.begin();
        lastCommitted = ledger.newest().orElse(null);
        // The target has load versions that the ledger lacks. Record the highest, or a later
        // restore would undo those rows as an unfinished commit.
        long highest = store.highestVersion();
        if (highest > ledger.lastVersion()) {
            record(UUID.randomUUID(), highest, 0, 0);
        }
        store.end();
    }

    /**
     * Takes over, and commits what the restored checkpoint holds and the ledger lacks.
     *
     * @param known the newest commit that the checkpoint knew to be done
     * @param unconfirmed the commits that it holds, oldest first
     */
    public void resume(
            CommitLedger.@Nullable Entry known, List<Commit> unconfirmed, boolean replaysIfBehind)
            throws SQLException {
        // Checked before the takeover too, so that a refused start does not fence off a running
        // job.
        isBehind(known, unconfirmed, replaysIfBehind);
        takeOver();
        unconfirmed.forEach(commit -> backlog().expect(commit.batches()));
        store.begin();
        lastCommitted = ledger.newest().orElse(null);
        List<Commit> due = unconfirmed;
        if (isBehind(known, unconfirmed, replaysIfBehind)) {
            due = rewind(known, unconfirmed);
        } else if (store.commitsInParts()) {
            store.undoAfter(ledger.lastVersion());
            rejects.removeAfter(ledger.lastVersion());
        }
        store.end();
        LOG.info(
                "Resumed writing table {} in epoch {}, with {} commits of the checkpoint to"
                        + " confirm.",
                table(),
                epoch,
                due.size());
        for (Commit commit : due) {
            commit(commit);
        }
    }

    private void takeOver() throws SQLException {
        if (ownEpochs != null && !ownEpochs.mayRaise(table().toString(), store.newestEpoch())) {
            throw target.fencedOff();
        }
        epoch = store.takeOver();
        if (ownEpochs != null) {
            ownEpochs.note(table().toString(), epoch);
        }
    }

    /** Returns whether the ledger is ahead of the state. Throws unless a replay can mend that. */
    private boolean isBehind(
            CommitLedger.@Nullable Entry known, List<Commit> unconfirmed, boolean replays)
            throws SQLException {
        UUID newest = ledger.newest().map(CommitLedger.Entry::id).orElse(null);
        if (Objects.equals(newest, known == null ? null : known.id())
                || unconfirmed.stream().anyMatch(commit -> commit.id().equals(newest))) {
            return false;
        }
        if (known != null
                && ledger.find(known.id()).isEmpty()
                && ledger.oldest().filter(oldest -> oldest.version() > known.version()).isEmpty()) {
            throw target.refusal(
                    "the ledger of table %s lacks commits that the saved state has made, so the"
                        + " database is another one or was rolled back. To fill the table again,"
                        + " start %s.",
                    table(), RepairRequests.TO_FILL_AGAIN);
        } else if (!replays) {
            throw target.refusal(
                    "table %s has newer commits than the saved state. Restore the newest savepoint,"
                            + " or SET '%s' = 'replay' to write the changes again.",
                    table(), Settings.RESTORE_BEHIND.key());
        }
        return true;
    }

    /** Undoes the commits after the saved state. Returns the state's commits that are still due. */
    private List<Commit> rewind(CommitLedger.@Nullable Entry known, List<Commit> unconfirmed)
            throws SQLException {
        long reached = known == null ? 0 : ledger.find(known.id()).orElse(known).version();
        // A commit that the ledger lacks may have been pruned, but also undone by another replay.
        boolean certain = known == null || ledger.find(known.id()).isPresent();
        List<Commit> due = new ArrayList<>();
        for (Commit commit : unconfirmed) {
            Optional<CommitLedger.Entry> done = ledger.find(commit.id());
            if (done.isPresent()) {
                reached = done.get().version();
                certain = true;
                // It is skipped, but a backlog learns from it.
                due.add(commit);
            } else if (count(commit).rows() == commit.rows()) {
                due.add(commit);
            } else {
                certain = false;
            }
        }
        boolean alone = !ledger.othersCommittedAfter(reached);
        if (!(certain && alone) && target.duplicatesOnReplay()) {
            throw target.refusal(
                    "table %s cannot be taken back to the saved state, since %s. Restore the newest"
                            + " savepoint, or fill a new table.",
                    table(),
                    alone
                            ? "the ledger does not have that state's last commit"
                            : "another job has written it meanwhile");
        }
        long next = ledger.lastVersion() + 1;
        record(UUID.randomUUID(), next, 0, 0);
        if (certain) {
            rejects.removeAfter(reached);
            // So that a savepoint of the undone commits is refused.
            ledger.removeBetween(reached, next);
        }
        // Last, so that without transactions the ledger never lists rows that are gone.
        if (certain && alone) {
            store.undoAfter(reached);
        }
        LOG.warn(
                "Table {} is at load version {}, but the restored state at {}. Replaying the"
                        + " changes since.",
                table(),
                next - 1,
                reached);
        return due;
    }

    /** Merges a commit into the target, unless the ledger shows that it is there already. */
    public void commit(Commit offered) throws SQLException {
        long startNs = System.nanoTime();
        Commit commit =
                new Commit(
                        offered.id(),
                        backlog()
                                .admit(
                                        offered.batches(),
                                        () ->
                                                ledger.find(offered.id())
                                                        .map(CommitLedger.Entry::version)));
        // Outside the transaction, since it asks the sources.
        Optional<Provenance.Found> sources =
                stamped || provenance == null ? Optional.empty() : provenance.find();
        store.begin();
        if (ledger.find(commit.id()).isPresent()) {
            store.end();
            LOG.info(
                    "Skipped a commit of {} rows to table {}: the ledger has it already.",
                    commit.rows(),
                    table());
            return;
        }
        StagedCount staged = count(commit);
        if (staged.rows() != commit.rows()) {
            throw target.refusal(
                    "the stage table %s has lost rows of a checkpoint. To fill table %s again,"
                            + " start %s.",
                    store.tables().stage(), table(), RepairRequests.TO_FILL_AGAIN);
        }
        store.expectNullKeys(staged.nullKeyColumns(), commit.batches());
        if (!stamped) {
            ledger.admit(sources, epoch);
        }
        long version = ledger.lastVersion() + 1;
        long rejected = merge(commit, version);
        store.end();
        stamped = true;
        rejectedRows += rejected;
        LOG.info(
                "Committed {} rows to table {} as load version {} in {} ms; {} rejected.",
                commit.rows(),
                table(),
                version,
                (System.nanoTime() - startNs) / 1_000_000,
                rejected);
    }

    /** Returns how many rows the target refused. */
    private long merge(Commit commit, long version) throws SQLException {
        long rejected = 0;
        for (StagedBatch batch : commit.batches()) {
            for (StagedBatch chunk : batch.inPartsOf(CHUNK_ROWS)) {
                List<StagedChange> refused = store.apply(chunk, version);
                RejectTable table = store.rejectsOf(chunk, rejects);
                table.add(refused, version);
                refused.forEach(
                        change ->
                                refusals.accept(table.describe(requireNonNull(change.refusal()))));
                rejected += refused.size();
            }
        }
        backlog().record(version);
        record(commit.id(), version, commit.rows(), rejected);
        for (StagedBatch batch : commit.batches()) {
            store.unstage(batch);
        }
        return rejected;
    }

    private void record(UUID id, long version, long changes, long rejected) throws SQLException {
        lastCommitted = new CommitLedger.Entry(id, version);
        ledger.add(lastCommitted, epoch, changes, rejected);
    }

    private StagedCount count(Commit commit) throws SQLException {
        StagedCount all = StagedCount.withoutNullKeys(0);
        for (StagedBatch batch : commit.batches()) {
            all = all.plus(store.count(batch, target.shape().keyNames()));
        }
        return all;
    }

    /** Deletes the staged rows of failed attempts, and history that is past its retention. */
    public void tidy(Set<UUID> liveAttempts) throws SQLException {
        store.begin();
        store.unstageAllBut(liveAttempts);
        store.prune();
        ledger.prune(target.ledgerHistory());
        store.end();
    }

    /** For a job whose input has ended and is all committed. */
    public void dropStage() throws SQLException {
        store.begin();
        store.session().drop(store.tables().stage());
        store.end();
    }

    private TableName table() {
        return store.tables().target();
    }

    @Override
    public void close() throws SQLException {
        store.close();
    }
}
