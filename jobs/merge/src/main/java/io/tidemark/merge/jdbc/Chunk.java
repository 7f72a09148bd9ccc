package io.tidemark.merge.jdbc;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.OwnColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The pieces of SQL from which each strategy merges some staged rows. A <i>selection</i> is a query
 * that gives the {@code sequence} of some of them, and their keys as {@code k0}, {@code k1} and so
 * on. It has the alias {@code w}.
 *
 * @param nulls only the rows whose key has this pattern are merged
 */
record Chunk(
        DialectStatements sql,
        OwnTables tables,
        ColumnMapping mapping,
        StagedBatch rows,
        NullPattern nulls,
        long version) {
    static String keyNames(ColumnMapping mapping) {
        return String.join(", ", mapping.keyAliases());
    }

    /** In the target. */
    static List<String> keyColumns(ColumnMapping mapping) {
        return mapping.key().stream().map(copy -> Sql.quote(copy.column().name())).toList();
    }

    static List<String> stagedKeyColumns(ColumnMapping mapping) {
        return mapping.key().stream().map(Chunk::stagedColumn).toList();
    }

    private static String stagedColumn(ColumnMapping.Copy copy) {
        return "s." + Sql.quote(copy.staged());
    }

    static String keyDefinitions(ColumnMapping mapping) {
        return String.join(", ", mapping.keyDefinitions());
    }

    /** Whether the target's row has the key of the row of {@code w}. */
    String sameKey() {
        return nulls.sameKey(keyColumns(mapping));
    }

    String name(OwnColumn own) {
        return Sql.quote(mapping.nameOf(own));
    }

    /** The rows that are not refused already, as {@code s}, with a {@code WHERE}. */
    String staged() {
        String hasPattern = nulls.andHoldsFor(stagedKeyColumns(mapping));
        return "%s s WHERE %s AND tidemark_refusal IS NULL%s"
                .formatted(tables.stage().sql(), rows.condition(), hasPattern);
    }

    String comparable(ColumnMapping.Copy copy) {
        return sql.comparable(stagedColumn(copy), copy);
    }

    String stagedKeys() {
        return IntStream.range(0, mapping.key().size())
                .mapToObj(i -> comparable(mapping.key().get(i)) + " AS k" + i)
                .collect(joining(", "));
    }

    /**
     * Selects one row of each key.
     *
     * @param pick {@code min} for the first, or {@code max} for the last
     * @param deleted which of those to keep: the deletes, or the others
     */
    String oneOfEachKey(String pick, boolean deleted) {

        return "SELECT %1$s, %2$s(tidemark_sequence) AS sequence FROM %3$s GROUP BY %4$s HAVING %2$s(tidemark_sequence) = %2$s(CASE WHEN %5$s tidemark_deleted THEN tidemark_sequence END)"
                .formatted(stagedKeys(), pick, staged(), keyPositions(), deleted ? "" : "NOT");
    }

    /** Selects the last row of each key among those that are no deletes. */
    String lastWritten() {
        return "SELECT %s, max(tidemark_sequence) AS sequence FROM %s AND NOT tidemark_deleted GROUP BY %s"
                .formatted(stagedKeys(), staged(), keyPositions());
    }

    private String keyPositions() {
        return IntStream.rangeClosed(1, mapping.key().size())
                .mapToObj(String::valueOf)
                .collect(joining(", "));
    }

    /** The last row of each key, as {@code s}, unless it is a delete. */
    String survivors() {
        return sql.lastOfEachKey(mapping.key().stream().map(this::comparable).toList(), staged())
                .filter(unused -> !nulls.hasNull())
                .map(last -> last + " WHERE NOT tidemark_deleted")
                .orElseGet(() -> withRows(oneOfEachKey("max", false)));
    }

    /** A selection with its staged rows, as {@code s}. */
    String withRows(String selection) {
        String sameRow =
                "s.tidemark_attempt = '"
                        + rows.attempt()
                        + "' AND s.tidemark_sequence = w.sequence";
        return "(" + selection + ") w " + sql.lookUp(tables.stage(), sameRow);
    }

    /**
     * The value of each column of the target, from the staged row. The times of a snapshot are left
     * out.
     */
    Map<String, String> values() {
        Map<String, String> values = new LinkedHashMap<>();
        for (ColumnMapping.Copy copy : mapping.copied()) {
            values.put(Sql.quote(copy.column().name()), sql.value(stagedColumn(copy), copy));
        }
        for (OwnColumn own : mapping.computed().keySet()) {
            switch (own) {
                case OPERATION -> values.put(name(own), "s.tidemark_operation");
                case LOAD_SEQUENCE -> values.put(name(own), "s.tidemark_sequence");
                case PROCESS_TIME ->
                        values.put(name(own), sql.fromMicros("s.tidemark_process_ms * 1000"));
                case LOAD_TIME -> values.put(name(own), sql.now());
                case LOAD_VERSION -> values.put(name(own), String.valueOf(version));
                case DELETED_AT -> values.put(name(own), "NULL");
                default -> {}
            }
        }
        return values;
    }

    List<String> write(String source, boolean overwrite) {
        List<String> key = keyColumns(mapping);
        if (!nulls.hasNull()) {
            return sql.write(tables.target(), values(), source, key, sameKey(), overwrite);
        }
        // A unique index takes no two NULLs for equal, so it cannot tell which keys are new.
        String stored = "SELECT 1 FROM " + tables.target().sql() + " t WHERE " + sameKey();
        String insert = insert(values(), source + " WHERE NOT EXISTS (" + stored + ")");
        Map<String, String> updates = values();
        updates.keySet().removeAll(key);
        return overwrite && !updates.isEmpty()
                ? List.of(sql.update(tables.target(), updates, source, sameKey()), insert)
                : List.of(insert);
    }

    String insert(Map<String, String> values, String source) {
        return sql.insert(tables.target(), values, source);
    }
}
