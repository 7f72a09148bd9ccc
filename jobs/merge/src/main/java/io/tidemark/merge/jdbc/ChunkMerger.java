package io.tidemark.merge.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.ColumnMapping;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Merges one chunk of staged rows within a commit, and gives those that are refused. */
final class ChunkMerger {
    private static final int ROWS_READ_AT_ONCE = 1_000;

    private final JdbcDialect dialect;
    private final DialectStatements sql;
    private final JdbcSession session;
    private final OwnTables tables;
    private final ColumnMapping mapping;
    private final long version;
    private boolean metFault;

    ChunkMerger(
            JdbcDialect dialect,
            JdbcSession session,
            OwnTables tables,
            ColumnMapping mapping,
            long version) {
        this.dialect = dialect;
        this.sql = dialect.statements();
        this.session = session;
        this.tables = tables;
        this.mapping = mapping;
        this.version = version;
    }

    List<StagedChange> merge(StagedBatch rows, boolean hasNullKeys) throws SQLException {
        List<StagedChange> refused = read(rows, "tidemark_refusal IS NOT NULL");
        String staged = tables.stage().sql() + " s WHERE " + rows.condition();
        List<NullPattern> patterns =
                hasNullKeys
                        ? NullPattern.allIn(session, Chunk.stagedKeyColumns(mapping), staged)
                        : List.of(NullPattern.none(mapping.key().size()));
        if (AppliedChanges.isNeeded(mapping)) {
            session.execute(sql.empty(AppliedChanges.tableFor(mapping)));
        }
        Map<Long, String> faults = FaultSearch.mergeAll(rows, some -> attempt(some, patterns));
        List<Long> sequences = List.copyOf(faults.keySet());
        for (int from = 0; from < sequences.size(); from += ROWS_READ_AT_ONCE) {
            int to = Math.min(sequences.size(), from + ROWS_READ_AT_ONCE);
            String among =
                    sequences.subList(from, to).stream()
                            .map(String::valueOf)
                            .collect(joining(", ", "tidemark_sequence IN (", ")"));
            for (StagedChange change : read(rows, among)) {
                refused.add(change.refused(requireNonNull(faults.get(change.sequence()))));
            }
        }
        return refused;
    }

    private Optional<String> attempt(StagedBatch rows, List<NullPattern> patterns)
            throws SQLException {
        Connection connection = session.connection();
        Savepoint before = connection.setSavepoint();
        Optional<String> fault = Optional.empty();
        try {
            for (NullPattern nulls : patterns) {
                Chunk chunk = new Chunk(sql, tables, mapping, rows, nulls, version);
                session.executeAll(MergeStatements.of(dialect.target().strategy(), chunk));
            }
        } catch (SQLException e) {
            if (!sql.isRowFault(e)) {
                throw e;
            }
            connection.rollback(before);
            fault = Optional.of(Causes.describe(e));
        }
        connection.releaseSavepoint(before);
        if (fault.isPresent() && !metFault) {
            metFault = true;
            session.executeAll(sql.beforeSmallAttempts());
        }
        return fault;
    }

    /** Reads only what the rejects show. */
    private List<StagedChange> read(StagedBatch rows, String condition) throws SQLException {
        List<StagedChange> changes = new ArrayList<>();
        String columns = Sql.quoteAll(dialect.target().stagedColumns());
        String query =
                "SELECT tidemark_sequence, CASE WHEN tidemark_deleted THEN 'd' END, tidemark_refusal, %s FROM %s WHERE %s AND %s"
                        .formatted(columns, tables.stage().sql(), rows.condition(), condition);
        for (List<@Nullable String> row : session.query(query)) {
            long sequence = Long.parseLong(requireNonNull(row.get(0)));
            boolean deleted = row.get(1) != null;
            List<@Nullable String> cells = row.subList(3, row.size());
            changes.add(new StagedChange(sequence, deleted, 0, 0, "", row.get(2), cells));
        }
        return changes;
    }
}
