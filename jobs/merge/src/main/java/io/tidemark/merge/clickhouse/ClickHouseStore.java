package io.tidemark.merge.clickhouse;

import static java.util.stream.Collectors.toSet;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * A commit is a series of statements that ends with the ledger's row. If it is cut short, the next
 * start takes back what it wrote, and does it again.
 */
final class ClickHouseStore implements TargetStore {
    /** The rows of a chunk pass through the heap, several times as large as their text. */
    private static final long MAX_CHUNK_BYTES = 16 << 20;

    private final MergeTarget target;
    private final ClickHouseSetup setup;
    private final OwnTables tables;
    private final Fence fence;
    private final ClickHouseSession session;
    private final StageRows stage;
    private BoundTable table;
    private StoredRows stored;

    ClickHouseStore(MergeTarget target, ClickHouseSetup setup, BoundTable table, Fence fence) {
        this.target = target;
        this.setup = setup;
        this.tables = setup.tables();
        this.table = table;
        this.fence = fence;
        this.session = fence.session();
        this.stage = new StageRows(session, tables.stage(), target.stagedColumns());
        this.stored = new StoredRows(target, session, tables, table);
    }

    @Override
    public OwnTables tables() {
        return tables;
    }

    @Override
    public TargetSession session() {
        return session;
    }

    @Override
    public TargetStore member(MergeTarget member, boolean setsUp) throws SQLException {
        ClickHouseSetup own = new ClickHouseSetup(setup, member);
        ClickHouseStore store =
                new ClickHouseStore(
                        member,
                        own,
                        setsUp
                                ? own.createWhatIsMissing()
                                : own.bind(own.describe(member.table()).orElseThrow()),
                        fence);
        if (setsUp) {
            new Mutations(session, member.table()).await();
            store.fitOwnTablesToKey();
        }
        return store;
    }

    @Override
    public long newestEpoch() throws SQLException {
        return fence.newestEpoch();
    }

    @Override
    public long takeOver() throws SQLException {
        long epoch = fence.raise();
        for (TableName mutated :
                List.of(tables.target(), tables.tombstones(), tables.ledger(), tables.rejects())) {
            new Mutations(session, mutated).await();
        }
        fitOwnTablesToKey();
        return epoch;
    }

    private void fitOwnTablesToKey() throws SQLException {
        if (table.mapping().version() != null) {
            ClickHouseTable tombstones = setup.describe(tables.tombstones()).orElseThrow();
            Set<String> strict = new HashSet<>();
            List<TargetColumn> key = table.mapping().keyColumns();
            for (int place = 0; place < key.size(); place++) {
                String alias = table.mapping().keyAliases().get(place);
                Optional<TargetColumn> column = tombstones.layout().find(alias);
                if (SortingKey.isNullable(key.get(place))
                        && !column.map(SortingKey::isNullable).orElse(true)) {
                    strict.add(alias);
                }
            }
            if (!strict.isEmpty()) {
                setup.copyOf(tables.tombstones(), session).allowNull(tombstones, strict);
            }
        }
        stored.createKeyTable();
    }

    /** If the table cannot be changed, rows with a NULL key become rejects. */
    @Override
    public void expectNullKeys(Set<Integer> keyColumns, List<StagedBatch> batches)
            throws SQLException {
        Set<String> strict =
                keyColumns.stream()
                        .map(table.mapping().keyColumns()::get)
                        .filter(column -> !SortingKey.isNullable(column))
                        .map(TargetColumn::name)
                        .collect(toSet());
        TableCopy copy = setup.copyOf(tables.target(), session);
        if (strict.isEmpty()
                || !table.found().layout().comment().equals(TargetLayout.CREATED)
                || !copy.isSafe(table.found(), strict)) {
            return;
        }
        if (target.strategy() == MergeStrategy.SNAPSHOT) {
            // A view keeps the types that it was created with.
            session.drop(tables.currentView());
        }
        copy.allowNull(table.found(), strict);
        table = setup.createWhatIsMissing();
        stored = new StoredRows(target, session, tables, table);
        fitOwnTablesToKey();
    }

    @Override
    public void begin() throws SQLException {
        if (!target.isMember()) {
            fence.check();
        }
        // RowBinary names no types, so the server would misread rows of the old ones.
        if (!target.isMirror()
                && !setup.describe(tables.target()).equals(Optional.of(table.found()))) {
            throw new SQLException("table " + tables.target() + " was altered or dropped");
        }
    }

    @Override
    public void end() {}

    @Override
    public List<StagedChange> apply(StagedBatch rows, long version) throws SQLException {
        if (rows.rows() > 1 && stage.bytesOf(rows) > MAX_CHUNK_BYTES) {
            List<StagedChange> refused = new ArrayList<>();
            for (StagedBatch half : rows.inPartsOf((rows.rows() + 1) / 2)) {
                refused.addAll(apply(half, version));
            }
            return refused;
        }
        ChunkMerge merge = new ChunkMerge(target.strategy(), table, version);
        merge.run(stage.read(rows), stored);
        return merge.refused();
    }

    @Override
    public void undoAfter(long version) throws SQLException {
        stored.undoAfter(version);
    }

    @Override
    public boolean commitsInParts() {
        return true;
    }

    @Override
    public long highestVersion() throws SQLException {
        long highest = 0;
        for (OwnColumn own : List.of(OwnColumn.LOAD_VERSION, OwnColumn.END_VERSION)) {
            if (table.has(own)) {
                String column = session.quote(table.mapping().nameOf(own));
                highest = Math.max(highest, session.max(column, tables.target()));
            }
        }
        // Tombstones count too, or a restore would take a later one for an unfinished commit's.
        return table.mapping().version() == null
                ? highest
                : Math.max(highest, session.max("load_version", tables.tombstones()));
    }

    @Override
    public void prune() throws SQLException {
        stored.prune();
        if (!target.isMember()) {
            new Inbox(session).dropAbandoned(tables.target());
            fence.forgetOlder();
        }
    }

    @Override
    public void unstage(StagedBatch batch) throws SQLException {
        stage.drop(batch);
    }

    @Override
    public void unstageAllBut(Set<UUID> attempts) throws SQLException {
        stage.dropAllBut(attempts);
    }

    @Override
    public void close() {}
}
