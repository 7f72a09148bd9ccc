package io.tidemark.merge.jdbc;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.StagedCount;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Each commit is one transaction, so readers see whole checkpoints. */
final class JdbcStore implements TargetStore {
    private final JdbcDialect dialect;
    private final MergeTarget target;
    private final DialectStatements sql;
    private final OwnTables tables;
    private final ColumnMapping mapping;
    private final JdbcSession session;
    private final Set<Integer> nullableKeyColumns = new HashSet<>();
    private final Optional<PackMerger> packMerger;
    private long epoch;
    private boolean hasNullKeys;

    JdbcStore(JdbcDialect dialect, TargetLayout layout, JdbcSession session) {
        this.dialect = dialect;
        this.target = dialect.target();
        this.sql = dialect.statements();
        this.tables = OwnTables.of(layout.name(), target);
        this.mapping = ColumnMapping.of(target, layout);
        this.session = session;
        this.packMerger =
                sql.packs().map(packs -> new PackMerger(dialect, packs, session, tables, mapping));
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
    public TargetStore member(MergeTarget table, boolean setsUp) throws SQLException {
        JdbcDialect own = dialect.of(table);
        if (!setsUp) {
            return new JdbcStore(
                    own,
                    session.run(connection -> dialect.catalog().describe(connection, table.table()))
                            .orElseThrow(),
                    session);
        }
        try {
            TargetLayout layout = new TableSetup(own, session).createMember();
            session.release();
            return new JdbcStore(own, layout, session);
        } finally {
            session.discard();
        }
    }

    @Override
    public long newestEpoch() throws SQLException {
        String query =
                "SELECT coalesce(max(epoch), 0) FROM %s WHERE target = ? AND writer = ?"
                        .formatted(tables.writers().sql());
        return session.number(query, tables.target().table(), target.writer());
    }

    @Override
    public long takeOver() throws SQLException {
        startTransaction();
        session.execute(sql.raiseEpoch(tables.writers()), tables.target().table(), target.writer());
        epoch = newestEpoch();
        end();
        return epoch;
    }

    /** Locks the rows of all the target's writers, so that load versions rise in commit order. */
    @Override
    public void begin() throws SQLException {
        if (target.isMember()) {
            // Within the transaction of its mirror.
            session.executeAll(
                    AppliedChanges.isNeeded(mapping)
                            ? List.of(AppliedChanges.create(mapping, dialect.catalog()))
                            : List.of());
            return;
        }
        startTransaction();
        String query =
                "SELECT writer, epoch FROM %s WHERE target = ? ORDER BY writer FOR UPDATE"
                        .formatted(tables.writers().sql());
        if (!session.query(query, tables.target().table())
                .contains(List.of(target.writer(), String.valueOf(epoch)))) {
            end();
            throw target.fencedOff();
        }
    }

    private void startTransaction() throws SQLException {
        if (AppliedChanges.isNeeded(mapping)) {
            session.begin(AppliedChanges.create(mapping, dialect.catalog()));
        } else {
            session.begin();
        }
        session.executeAll(sql.beforeCommit());
        session.executeAll(
                target.isMirror() || !target.nativeTypes().isEmpty()
                        ? sql.beforeExactValues()
                        : List.of());
    }

    @Override
    public void end() throws SQLException {
        session.connection().commit();
        session.connection().setAutoCommit(true);
        session.executeAll(sql.afterCommit());
        session.release();
    }

    @Override
    public void expectNullKeys(Set<Integer> keyColumns, List<StagedBatch> batches)
            throws SQLException {
        hasNullKeys = !keyColumns.isEmpty();
        if (nullableKeyColumns.containsAll(keyColumns)) {
            return;
        }
        // MySQL alters no table within a transaction.
        end();
        Map<Integer, String> refusals = new TreeMap<>();
        for (int column : keyColumns) {
            if (!nullableKeyColumns.contains(column)) {
                dialect.allowNull(column)
                        .ifPresentOrElse(
                                reason -> refusals.put(column, reason),
                                () -> nullableKeyColumns.add(column));
            }
        }
        begin();
        for (Map.Entry<Integer, String> refusal : refusals.entrySet()) {
            String column = Chunk.stagedKeyColumns(mapping).get(refusal.getKey());
            for (StagedBatch batch : batches) {
                session.execute(
                        "UPDATE %s s SET tidemark_refusal = ? WHERE %s AND tidemark_refusal IS NULL AND %s IS NULL AND %s"
                                .formatted(
                                        tables.stage().sql(),
                                        batch.condition(),
                                        column,
                                        isUnpacked()),
                        refusal.getValue());
            }
        }
    }

    @Override
    public StagedCount count(StagedBatch batch, List<String> key) throws SQLException {
        long packed = packsIn(batch).stream().mapToLong(pack -> pack.rows().rows()).sum();
        return StagedCount.of(
                        session, tables.stage(), key, batch.condition() + " AND " + isUnpacked())
                .plus(StagedCount.withoutNullKeys(packed));
    }

    private String isUnpacked() {
        return sql.packs().map(StagePacks::isUnpacked).orElse("1 = 1");
    }

    private List<StagePacks.Pack> packsIn(StagedBatch rows) throws SQLException {
        StagePacks packs = sql.packs().orElse(null);
        return packs == null ? List.of() : packs.find(session, tables.stage(), rows);
    }

    /** A pack belongs to the rows among which it starts. */
    @Override
    public List<StagedChange> apply(StagedBatch rows, long version) throws SQLException {
        List<StagedChange> refused = new ArrayList<>();
        long next = rows.firstSequence();
        for (StagePacks.Pack pack : packsIn(rows)) {
            refused.addAll(mergeRows(rows.between(next, pack.rows().firstSequence()), version));
            if (!packMerger.orElseThrow().merge(pack, version)) {
                refused.addAll(mergeRows(pack.rows(), version));
                unstage(pack.rows());
            }
            next = pack.rows().end();
        }
        refused.addAll(mergeRows(rows.between(next, rows.end()), version));
        return refused;
    }

    private List<StagedChange> mergeRows(StagedBatch rows, long version) throws SQLException {
        if (rows.rows() <= 0) {
            return List.of();
        }
        return new ChunkMerger(dialect, session, tables, mapping, version).merge(rows, hasNullKeys);
    }

    @Override
    public void undoAfter(long version) throws SQLException {
        if (target.strategy() == MergeStrategy.UPSERT) {
            if (mapping.version() != null) {
                // Delete the keys of later tombstones. A replayed delete without a version would
                // otherwise take the version of the row that followed it, and bury that.
                String later = tables.tombstones().sql() + " WHERE load_version > " + version;
                List<String> key = mapping.keyAliases();
                for (NullPattern nulls : NullPattern.allIn(session, key, later)) {
                    String keys = "(SELECT * FROM " + later + nulls.andHoldsFor(key) + ") w";
                    String sameKey = nulls.sameKey(Chunk.keyColumns(mapping));
                    session.execute(sql.delete(tables.target(), keys, sameKey));
                }
            }
            return;
        }
        if (mapping.has(OwnColumn.LOAD_VERSION)) {
            session.delete(tables.target(), name(OwnColumn.LOAD_VERSION) + " > ?", version);
        } else if (target.duplicatesOnReplay()) {
            throw target.refusal(
                    "table %s has no column 'load_version' of ours, so a replay would double its"
                            + " newer rows. Restore the newest savepoint, or fill a new table.",
                    tables.target());
        }
        if (target.strategy() == MergeStrategy.SNAPSHOT) {
            String to = name(OwnColumn.VALID_TO);
            session.execute(
                    "UPDATE %s SET %s = NULL, %s = NULL WHERE %3$s > ?"
                            .formatted(tables.target().sql(), to, name(OwnColumn.END_VERSION)),
                    version);
            if (mapping.version() != null) {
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
            if (target.strategy() != MergeStrategy.UPSERT && mapping.has(own)) {
                highest = Math.max(highest, session.max(name(own), tables.target()));
            }
        }
        return highest;
    }

    @Override
    public void prune() throws SQLException {
        if (mapping.has(OwnColumn.VALID_TO)) {
            session.delete(
                    tables.target(),
                    name(OwnColumn.VALID_TO) + " < " + session.ago(target.history()));
        }
        if (mapping.version() != null) {
            session.delete(tables.tombstones(), "deleted_at < " + session.ago(target.history()));
        }
    }

    private String name(OwnColumn own) {
        return Sql.quote(mapping.nameOf(own));
    }

    @Override
    public void unstage(StagedBatch batch) throws SQLException {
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
    public void close() {
        session.close();
    }
}
