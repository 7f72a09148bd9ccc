package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.OwnColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * A temporary table of the changes of a chunk that count, for the strategies that must first look
 * at what the target holds. Each has its {@code sequence}, key and {@code version}, whether it is
 * {@code deleted}, the microseconds at which it {@code begins}, and those at which the next one of
 * its key {@code ends} it. In a snapshot, the first of a key also has the {@code valid_from} of the
 * row that it {@code follows}.
 */
final class AppliedChanges {
    private final Chunk chunk;
    private final String table;
    private final boolean snapshot;
    private final String keys;

    AppliedChanges(Chunk chunk) {
        this.chunk = chunk;
        this.table = tableFor(chunk.mapping());
        this.snapshot = chunk.mapping().has(OwnColumn.VALID_FROM);
        this.keys = Chunk.keyNames(chunk.mapping());
    }

    static boolean isNeeded(ColumnMapping mapping) {
        return mapping.version() != null || mapping.has(OwnColumn.VALID_FROM);
    }

    /** Named for its columns, since a connection serves many targets. */
    static String tableFor(ColumnMapping mapping) {
        return ResourceNames.of("applied", columns(mapping));
    }

    static String create(ColumnMapping mapping, JdbcCatalog catalog) {
        return "CREATE TEMPORARY TABLE IF NOT EXISTS %s (sequence bigint PRIMARY KEY, %s)%s"
                .formatted(tableFor(mapping), columns(mapping), catalog.tableOptions());
    }

    private static String columns(ColumnMapping mapping) {
        return "%s, version %s, deleted boolean, begins bigint, ends bigint, follows %s"
                .formatted(
                        Chunk.keyDefinitions(mapping),
                        mapping.version() == null ? "bigint" : mapping.version().column().type(),
                        mapping.has(OwnColumn.VALID_FROM)
                                ? mapping.column(OwnColumn.VALID_FROM).type()
                                : "bigint");
    }

    /** The selection of those that meet a condition. The table may hold earlier rows too. */
    String where(String condition) {
        return "SELECT * FROM %s WHERE sequence BETWEEN %s AND %s%s AND %s"
                .formatted(
                        table,
                        chunk.rows().firstSequence(),
                        chunk.rows().firstSequence() + chunk.rows().rows() - 1,
                        chunk.nulls().andHoldsFor(chunk.mapping().keyAliases()),
                        condition);
    }

    /** Fills the table, and gives each delete its tombstone. */
    List<String> statements() {
        ColumnMapping.Copy version = chunk.mapping().version();
        String applied = version == null ? "applied AS (SELECT * FROM staged)" : byVersion(version);
        List<String> statements = new ArrayList<>();
        statements.add(
                """
                INSERT INTO %1$s WITH staged AS (
                    SELECT tidemark_sequence AS sequence, %2$s, %3$s AS version, tidemark_deleted AS deleted,
                        1000 * coalesce(nullif(tidemark_commit_ms, 0), tidemark_process_ms) AS micros
                    FROM %4$s),
                %5$s
                %6$s\
                """
                        .formatted(
                                table,
                                chunk.stagedKeys(),
                                version == null ? "0" : chunk.comparable(version),
                                chunk.staged(),
                                applied,
                                snapshot ? timed() : untimed()));
        if (version != null) {
            statements.add(
                    "INSERT INTO %1$s (%2$s, version, load_version, sequence, deleted_at) SELECT %2$s, version, %3$s, sequence, %4$s FROM (%5$s) w"
                            .formatted(
                                    chunk.tables().tombstones().sql(),
                                    keys,
                                    chunk.version(),
                                    chunk.sql().now(),
                                    where("deleted")));
        }
        return statements;
    }

    /**
     * Selects the changes that are not outdated. Each key's tombstone and stored row are put ahead
     * of its changes, as events -2 and -1. A change counts if it has the highest version so far,
     * and no delete has that version too. A delete without a version takes the highest.
     */
    private String byVersion(ColumnMapping.Copy version) {
        String tombstones = chunk.tables().tombstones().sql();
        String storedVersion = stored(Sql.quote(version.column().name()));
        String sameTombstone = chunk.nulls().sameKey(chunk.mapping().keyAliases());
        return """
        changed AS (SELECT DISTINCT %1$s FROM staged),
        events AS (
            SELECT * FROM staged
            UNION ALL SELECT -2, %1$s, (SELECT max(version) FROM %2$s t WHERE %3$s), true, 0 FROM changed w
            UNION ALL SELECT -1, %1$s, %4$s, false, 0 FROM changed w),
        seen AS (SELECT e.*, max(version) OVER %5$s AS highest FROM events e),
        newest AS (
            SELECT e.*, max(CASE WHEN deleted THEN highest END) OVER %5$s AS buried FROM seen e
            WHERE highest IS NULL OR version = highest OR (deleted AND version IS NULL)),
        applied AS (
            SELECT sequence, %1$s, highest AS version, deleted, micros FROM newest
            WHERE sequence >= 0 AND (deleted OR buried IS NULL OR highest > buried))\
        """
                .formatted(keys, tombstones, sameTombstone, storedVersion, soFar());
    }

    private String untimed() {
        return "SELECT sequence, %s, version, deleted, 0, lead(sequence) OVER %s, NULL FROM applied"
                .formatted(keys, inOrder());
    }

    /** A change begins at its time, but at least a microsecond after the one before it. */
    private String timed() {
        String from = chunk.name(OwnColumn.VALID_FROM);
        String lastChange = "coalesce(" + chunk.name(OwnColumn.VALID_TO) + ", " + from + ")";
        String lastMicros = stored(chunk.sql().toMicros(lastChange));
        return """
        , numbered AS (SELECT e.*, count(*) OVER %2$s AS place FROM applied e),
        bounded AS (
            SELECT w.*, CASE WHEN place = 1 THEN %4$s END AS follows,
                CASE WHEN place = 1 THEN greatest(micros, coalesce(%5$s + 1, micros)) ELSE micros END AS earliest
            FROM numbered w),
        timed AS (SELECT e.*, place + max(earliest - place) OVER %2$s AS begins FROM bounded e)
        SELECT sequence, %1$s, version, deleted, begins, lead(begins) OVER %3$s, follows FROM timed\
        """
                .formatted(keys, soFar(), inOrder(), stored(from), lastMicros);
    }

    /** A value of the target's newest row with the key of {@code w}. */
    private String stored(String value) {
        String newest =
                snapshot ? " ORDER BY t." + chunk.name(OwnColumn.VALID_FROM) + " DESC LIMIT 1" : "";
        return "(SELECT %s FROM %s t WHERE %s%s)"
                .formatted(value, chunk.tables().target().sql(), chunk.sameKey(), newest);
    }

    private String inOrder() {
        return "(PARTITION BY " + keys + " ORDER BY sequence)";
    }

    private String soFar() {
        return "(PARTITION BY " + keys + " ORDER BY sequence ROWS UNBOUNDED PRECEDING)";
    }
}
