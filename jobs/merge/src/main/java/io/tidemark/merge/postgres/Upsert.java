package io.tidemark.merge.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.postgres.TableLayout;
import io.tidemark.merge.commit.Batch;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.RowType;

/**
 * Applies the newest staged change of each key with two set-based statements. If the database
 * refuses a row, the batch is halved until that row stands alone, and it goes to the rejects.
 */
final class Upsert {
    static final String IN_BATCH = "tidemark_attempt = ? AND tidemark_sequence BETWEEN ? AND ?";

    /**
     * The SQLSTATE classes of a fault in a row: data, constraint, size limit, and a trigger's
     * RAISE.
     */
    private static final Pattern ROW_FAULT = Pattern.compile("(21|22|23|54|P0)...");

    private final MergeTarget merge;
    private final OwnTables tables;
    private final Map<String, String> targetTypes;
    private final String delete;
    private final String insert;
    private final String reject;

    Upsert(MergeTarget merge, OwnTables tables, Map<String, String> targetTypes) {
        this.merge = merge;
        this.tables = tables;
        this.targetTypes = targetTypes;
        String stagedKey = Sql.quoteAll(merge.shape().keyNames());
        String newest =
                "(SELECT DISTINCT ON (%s) *, CAST(? AS bigint) AS tidemark_version FROM %s WHERE %s AND tidemark_refusal IS NULL ORDER BY %s, tidemark_sequence DESC) s"
                        .formatted(stagedKey, tables.stage().sql(), IN_BATCH, stagedKey);
        this.delete =
                "DELETE FROM %s t USING (SELECT %s FROM %s WHERE tidemark_deleted OFFSET 0) gone WHERE %s"
                        .formatted(
                                tables.target().sql(),
                                merge.shape().keyNames().stream()
                                        .map(
                                                key ->
                                                        value(key, columnOf(key))
                                                                + " AS "
                                                                + Sql.quote(key))
                                        .collect(joining(", ")),
                                newest,
                                merge.shape().keyNames().stream()
                                        .map(
                                                key ->
                                                        "t."
                                                                + Sql.quote(columnOf(key))
                                                                + " = gone."
                                                                + Sql.quote(key))
                                        .collect(joining(" AND ")));
        this.insert = insertStatement(newest);
        this.reject =
                """
                INSERT INTO %s SELECT ?, ?, ?, 'refused', coalesce(tidemark_refusal, ?),
                    CASE WHEN tidemark_deleted THEN 'delete' ELSE 'upsert' END,
                    to_jsonb(s) - CAST('{tidemark_attempt, tidemark_sequence, tidemark_deleted, tidemark_process_ms, tidemark_refusal}' AS text[]), now()
                FROM %s s WHERE %s AND (tidemark_refusal IS NULL) = ?\
                """
                        .formatted(tables.rejects(), tables.stage().sql(), IN_BATCH);
    }

    private String insertStatement(String newest) {
        Map<String, String> values = new LinkedHashMap<>();
        merge.columns()
                .forEach(column -> values.put(columnOf(column), value(column, columnOf(column))));
        if (merge.auditColumns()) {
            String eventTime = merge.eventTimeColumn();
            if (eventTime != null && targetTypes.containsKey(TargetTable.EVENT_TIME)) {
                values.putIfAbsent(
                        TargetTable.EVENT_TIME, value(eventTime, TargetTable.EVENT_TIME));
            }
            values.putIfAbsent(
                    TargetTable.PROCESS_TIME, "to_timestamp(tidemark_process_ms / 1000.0)");
            values.putIfAbsent(TargetTable.LOAD_TIME, "now()");
            values.putIfAbsent(TargetTable.LOAD_VERSION, "tidemark_version");
            values.keySet().retainAll(targetTypes.keySet());
        }
        List<String> key = merge.shape().keyNames().stream().map(this::columnOf).toList();
        String updates =
                values.keySet().stream()
                        .filter(column -> !key.contains(column))
                        .map(Sql::quote)
                        .map(column -> column + " = EXCLUDED." + column)
                        .collect(joining(", "));
        return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s WHERE NOT tidemark_deleted ON CONFLICT (%s) DO %s"
                .formatted(
                        tables.target().sql(),
                        Sql.quoteAll(List.copyOf(values.keySet())),
                        String.join(", ", values.values()),
                        newest,
                        Sql.quoteAll(key),
                        updates.isEmpty() ? "NOTHING" : "UPDATE SET " + updates);
    }

    private String columnOf(String declared) {
        return TableLayout.match(declared, targetTypes.keySet()).orElseThrow();
    }

    private String value(String staged, String targetColumn) {
        RowType row = merge.shape().rowType();
        return ColumnTypes.fromText(
                "s." + Sql.quote(staged),
                row.getTypeAt(row.getFieldIndex(staged)),
                requireNonNull(targetTypes.get(targetColumn)));
    }

    /** Applies a batch inside the caller's transaction, and returns how many rows were rejected. */
    long apply(Connection connection, Batch batch, long version) throws SQLException {
        return reject(connection, batch, version, "", false)
                + applyOrHalve(connection, batch, version);
    }

    private long applyOrHalve(Connection connection, Batch rows, long version) throws SQLException {
        Savepoint before = connection.setSavepoint();
        try {
            for (String statement : List.of(delete, insert)) {
                Sql.execute(
                        connection,
                        statement,
                        version,
                        rows.attempt(),
                        rows.firstSequence(),
                        rows.lastSequence());
            }
            connection.releaseSavepoint(before);
            return 0;
        } catch (SQLException e) {
            if (!ROW_FAULT.matcher(String.valueOf(e.getSQLState())).matches()) {
                throw e;
            }
            connection.rollback(before);
            connection.releaseSavepoint(before);
            if (rows.rows() == 1) {
                return reject(connection, rows, version, Causes.describe(e), true);
            }
            long half = rows.rows() / 2;
            return applyOrHalve(
                            connection,
                            new Batch(rows.attempt(), rows.firstSequence(), half),
                            version)
                    + applyOrHalve(
                            connection,
                            new Batch(
                                    rows.attempt(),
                                    rows.firstSequence() + half,
                                    rows.rows() - half),
                            version);
        }
    }

    /** Rejects either the rows that the database refused, or those that the loader had marked. */
    private long reject(
            Connection connection, Batch rows, long version, String detail, boolean byDatabase)
            throws SQLException {
        return Sql.execute(
                connection,
                reject,
                tables.target().table(),
                merge.writer(),
                version,
                detail,
                rows.attempt(),
                rows.firstSequence(),
                rows.lastSequence(),
                byDatabase);
    }
}
