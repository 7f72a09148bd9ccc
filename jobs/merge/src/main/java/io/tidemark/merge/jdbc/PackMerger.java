package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;

/**
 * Merges one of the {@link StagePacks} by a single statement. If the target refuses that, it turns
 * the pack into rows of the stage.
 */
final class PackMerger {
    private final JdbcDialect dialect;
    private final StagePacks packs;
    private final JdbcSession session;
    private final OwnTables tables;
    private final ColumnMapping mapping;

    /**
     * A plain INSERT takes two thirds of an upsert's time. It serves until an insert's key has once
     * been there already.
     */
    private boolean insertsAreNew = true;

    PackMerger(
            JdbcDialect dialect,
            StagePacks packs,
            JdbcSession session,
            OwnTables tables,
            ColumnMapping mapping) {
        this.dialect = dialect;
        this.packs = packs;
        this.session = session;
        this.tables = tables;
        this.mapping = mapping;
    }

    /** The other strategies look staged rows up by their numbers. */
    static boolean merges(MergeTarget target) {
        return target.strategy() == MergeStrategy.UPSERT
                && target.versionColumn() == null
                && target.deletes() != DeletePolicy.MARK;
    }

    /** False if it has been unpacked instead. */
    boolean merge(StagePacks.Pack pack, long version) throws SQLException {
        if (merges(dialect.target())) {
            if (insertsAreNew && pack.insertsOnly() && passes(insert(pack, version))) {
                return true;
            }
            insertsAreNew = insertsAreNew && passes(statement(pack, version));
            if (insertsAreNew || passes(statement(pack, version))) {
                return true;
            }
        }
        unpack(pack);
        return false;
    }

    /** Why it fails, the merge of the pack's rows will tell. */
    private boolean passes(String statement) throws SQLException {
        Connection connection = session.connection();
        Savepoint before = connection.setSavepoint();
        boolean passed = true;
        try {
            Sql.execute(connection, statement);
        } catch (SQLException e) {
            connection.rollback(before);
            passed = false;
        }
        connection.releaseSavepoint(before);
        return passed;
    }

    private Chunk chunkOf(StagePacks.Pack pack, long version) {
        return new Chunk(
                dialect.statements(),
                tables,
                mapping,
                pack.rows(),
                NullPattern.none(mapping.key().size()),
                version);
    }

    private String rowsOf(StagePacks.Pack pack, String... more) {
        List<String> columns = new ArrayList<>(dialect.target().stagedColumns());
        columns.addAll(List.of(more));
        if (mapping.has(OwnColumn.PROCESS_TIME)) {
            columns.add("tidemark_process_ms");
        }
        return "(" + packs.select(pack, tables.stage(), columns) + ") s";
    }

    /** Spares a first load the sort. A key that comes twice fails it. */
    private String insert(StagePacks.Pack pack, long version) {
        Chunk chunk = chunkOf(pack, version);
        return chunk.insert(chunk.values(), rowsOf(pack));
    }

    private String statement(StagePacks.Pack pack, long version) {
        DialectStatements sql = dialect.statements();
        Chunk chunk = chunkOf(pack, version);
        String staged = rowsOf(pack, "tidemark_deleted", "tidemark_operation");
        // Counting the deletes makes them go first, since a row may take a deleted one's place in a
        // unique index.
        String kept =
                "tidemark_last s WHERE NOT tidemark_deleted AND (SELECT count(*) FROM"
                        + " tidemark_gone) >= 0 AND ";
        String isNew = insertsAreNew ? "tidemark_operation IN ('c', 'r')" : "false";
        return "WITH tidemark_last AS (SELECT * FROM %s), tidemark_gone AS (%s RETURNING 1), tidemark_new AS (%s) %s"
                .formatted(
                        sql.lastOfEachKey(
                                        mapping.key().stream().map(chunk::comparable).toList(),
                                        staged)
                                .orElseThrow(),
                        sql.delete(
                                tables.target(),
                                "(SELECT "
                                        + chunk.stagedKeys()
                                        + " FROM tidemark_last s WHERE tidemark_deleted) w",
                                chunk.sameKey()),
                        chunk.insert(chunk.values(), kept + isNew),
                        chunk.write(kept + "NOT " + isNew, true).get(0));
    }

    private void unpack(StagePacks.Pack pack) throws SQLException {
        List<String> columns = new ArrayList<>(dialect.target().stagedColumns());
        columns.addAll(
                List.of(
                        "tidemark_deleted",
                        "tidemark_process_ms",
                        "tidemark_commit_ms",
                        "tidemark_operation"));
        StagedBatch own = new StagedBatch(pack.rows().attempt(), pack.rows().firstSequence(), 1);
        // The first change needs the pack's own number, so it waits aside until the pack is gone.
        StagedBatch aside = new StagedBatch(own.attempt(), -1, 1);
        session.execute(
                "INSERT INTO %s (tidemark_attempt, tidemark_sequence, %s) SELECT '%s', CASE WHEN tidemark_sequence = %s THEN -1 ELSE tidemark_sequence END, %2$s FROM (%s) s"
                        .formatted(
                                tables.stage().sql(),
                                Sql.quoteAll(columns),
                                own.attempt(),
                                own.firstSequence(),
                                packs.select(pack, tables.stage(), columns)));
        session.delete(tables.stage(), own.condition());
        session.execute(
                "UPDATE %s SET tidemark_sequence = %s WHERE %s"
                        .formatted(tables.stage().sql(), own.firstSequence(), aside.condition()));
    }
}
