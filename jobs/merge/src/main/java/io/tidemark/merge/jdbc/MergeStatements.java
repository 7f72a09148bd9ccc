package io.tidemark.merge.jdbc;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.OwnColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The statements with which each strategy merges a chunk. */
final class MergeStatements {
    private MergeStatements() {}

    static List<String> of(MergeStrategy strategy, Chunk chunk) {
        return switch (strategy) {
            case UPSERT -> upsert(chunk);
            case APPEND -> append(chunk);
            case SNAPSHOT -> snapshot(chunk);
        };
    }

    /** Only the last change of each key that counts is written. */
    private static List<String> upsert(Chunk chunk) {
        List<String> statements = new ArrayList<>();
        String gone = chunk.oneOfEachKey("max", true);
        boolean marks = chunk.mapping().has(OwnColumn.DELETED_AT);
        // A row that is marked keeps the values that it had last.
        String kept = marks ? chunk.withRows(chunk.lastWritten()) : chunk.survivors();
        if (chunk.mapping().version() != null) {
            AppliedChanges applied = new AppliedChanges(chunk);
            statements.addAll(applied.statements());
            gone = applied.where("ends IS NULL AND deleted");
            kept =
                    chunk.withRows(
                            marks
                                    ? "SELECT %1$s, max(sequence) AS sequence FROM (%2$s) a GROUP BY %1$s"
                                            .formatted(
                                                    Chunk.keyNames(chunk.mapping()),
                                                    applied.where("NOT deleted"))
                                    : applied.where("ends IS NULL AND NOT deleted"));
        }
        if (marks) {
            statements.addAll(chunk.write(kept, true));
            statements.addAll(mark(chunk, chunk.withRows(gone)));
            return statements;
        }
        statements.add(
                chunk.sql().delete(chunk.tables().target(), "(" + gone + ") w", chunk.sameKey()));
        statements.addAll(chunk.write(kept, true));
        return statements;
    }

    /** A bag's row that only makes way for its new values is no deleted one. */
    private static List<String> mark(Chunk chunk, String deletes) {
        DialectStatements sql = chunk.sql();
        String column = chunk.name(OwnColumn.DELETED_AT);
        String isReplaced =
                "s.tidemark_operation = '" + MirrorEvent.Operation.REPLACE.letter() + "'";
        return List.of(
                sql.delete(
                        chunk.tables().target(), deletes, chunk.sameKey() + " AND " + isReplaced),
                sql.update(
                        chunk.tables().target(),
                        Map.of(
                                column,
                                sql.fromMicros(
                                        "1000 * coalesce(nullif(s.tidemark_commit_ms, 0),"
                                                + " s.tidemark_process_ms)")),
                        deletes,
                        chunk.sameKey() + " AND t." + column + " IS NULL"));
    }

    /** With a key, the first event that has it stays. */
    private static List<String> append(Chunk chunk) {
        return chunk.mapping().key().isEmpty()
                ? List.of(chunk.insert(chunk.values(), chunk.staged()))
                : chunk.write(chunk.withRows(chunk.oneOfEachKey("min", false)), false);
    }

    private static List<String> snapshot(Chunk chunk) {
        DialectStatements sql = chunk.sql();
        String from = chunk.name(OwnColumn.VALID_FROM);
        String to = chunk.name(OwnColumn.VALID_TO);
        String endVersion = chunk.name(OwnColumn.END_VERSION);
        AppliedChanges applied = new AppliedChanges(chunk);
        List<String> statements = new ArrayList<>(applied.statements());
        Map<String, String> ending =
                Map.of(to, sql.fromMicros("w.begins"), endVersion, String.valueOf(chunk.version()));
        String followers = "(" + applied.where("follows IS NOT NULL") + ") w";
        // Not a bare IS NULL, which could lead the planner to the index of all current rows.
        String isCurrent =
                "%s AND t.%s = w.follows AND coalesce(t.%s, t.%2$s) = t.%2$s"
                        .formatted(chunk.sameKey(), from, to);
        statements.add(sql.update(chunk.tables().target(), ending, followers, isCurrent));
        Map<String, String> values = chunk.values();
        values.put(from, sql.fromMicros("w.begins"));
        values.put(to, sql.fromMicros("w.ends"));
        values.put(endVersion, "CASE WHEN w.ends IS NOT NULL THEN " + chunk.version() + " END");
        statements.add(chunk.insert(values, chunk.withRows(applied.where("NOT deleted"))));
        return statements;
    }
}
