package io.tidemark.merge.mirror;

import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.merge.store.Backlog;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.RejectTable;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.StagedCount;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The store of all tables of a mirror. They share one ledger entry, one stage and one transaction,
 * and each batch is merged by its own table's store.
 */
final class MirrorStore implements TargetStore {
    private final CopySetup setup;
    private final TargetStore shared;
    private final MirrorBacklog backlog;

    /** The tables' stores that have joined this transaction. */
    private final Set<TargetStore> joined = new HashSet<>();

    MirrorStore(CopySetup setup, TargetStore shared) {
        this.setup = setup;
        this.shared = shared;
        this.backlog = new MirrorBacklog(setup, shared);
    }

    @Override
    public OwnTables tables() {
        return shared.tables();
    }

    @Override
    public TargetSession session() {
        return shared.session();
    }

    @Override
    public Backlog backlog() {
        return backlog;
    }

    @Override
    public RejectTable rejectsOf(StagedBatch batch, RejectTable usual) {
        MirroredCopy.Route route = backlog.routeOf(batch);
        return new RejectTable(session(), route.store().tables(), route.target());
    }

    @Override
    public TargetStore member(MergeTarget table, boolean setsUp) throws SQLException {
        return shared.member(table, setsUp);
    }

    @Override
    public long newestEpoch() throws SQLException {
        return shared.newestEpoch();
    }

    @Override
    public long takeOver() throws SQLException {
        return shared.takeOver();
    }

    @Override
    public void begin() throws SQLException {
        joined.clear();
        shared.begin();
    }

    @Override
    public void end() throws SQLException {
        shared.end();
    }

    /** No source has NULL in a primary key. */
    @Override
    public void expectNullKeys(Set<Integer> keyColumns, List<StagedBatch> batches) {}

    @Override
    public StagedCount count(StagedBatch batch, List<String> key) throws SQLException {
        return shared.count(batch, key);
    }

    @Override
    public List<StagedChange> apply(StagedBatch rows, long version) throws SQLException {
        TargetStore store = backlog.routeOf(rows).store();
        if (joined.add(store)) {
            store.begin();
        }
        return store.apply(rows, version);
    }

    @Override
    public void undoAfter(long version) throws SQLException {
        backlog.undoAfter(version);
        long highestOwn = new CommitLedger(session(), tables()).lastVersion() + 1;
        for (MirrorTable table : backlog.known()) {
            MergeTarget target = setup.mirror().withoutColumns(table);
            if (target.strategy() != MergeStrategy.UPSERT
                    && setup.schema()
                            .typesOf(table.name())
                            .keySet()
                            .containsAll(
                                    target.neededColumns().stream()
                                            .map(OwnColumn::columnName)
                                            .toList())) {
                TargetStore store = shared.member(target, false);
                // Higher versions are another job's, for which the table was stopped.
                if (store.highestVersion() <= highestOwn) {
                    store.undoAfter(version);
                }
            }
            new RejectTable(session(), OwnTables.of(target.table(), target), target)
                    .removeAfter(version);
        }
    }

    @Override
    public boolean commitsInParts() {
        return shared.commitsInParts();
    }

    /** Each table's is checked when it is first written. */
    @Override
    public long highestVersion() {
        return 0;
    }

    @Override
    public void prune() throws SQLException {
        for (MirroredCopy copy : backlog.copies()) {
            MirroredCopy.Route route = copy.route().orElse(null);
            if (route != null && route.target().strategy() == MergeStrategy.SNAPSHOT) {
                route.store().prune();
            }
        }
        shared.prune();
    }

    @Override
    public void unstage(StagedBatch batch) throws SQLException {
        shared.unstage(batch);
    }

    @Override
    public void unstageAllBut(Set<UUID> attempts) throws SQLException {
        shared.unstageAllBut(attempts);
    }

    @Override
    public void close() throws SQLException {
        setup.schema().close();
        shared.close();
    }
}
