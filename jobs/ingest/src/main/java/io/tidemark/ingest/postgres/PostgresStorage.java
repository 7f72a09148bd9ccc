package io.tidemark.ingest.postgres;

import static java.util.stream.Collectors.toMap;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.Partitions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where and how PostgreSQL stores a table's rows. Each method takes the table's name as SQL. */
public final class PostgresStorage {
    /** The table with its partitions and children. Unlike pg_partition_tree, this takes no lock. */
    private static final String FAMILY =
            """
            WITH RECURSIVE family(oid) AS (SELECT to_regclass(?)::oid
              UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
            """;

    /** A column that was dropped and added has a new number, and an enum's label can be renamed. */
    private static final String COLUMNS =
            """
            SELECT md5(concat(string_agg(concat_ws(' ', attname, attnum, atttypid, atttypmod,
                (SELECT string_agg(enumlabel, ',' ORDER BY e.oid) FROM pg_enum e
                 WHERE enumtypid IN (t.oid, typelem, typbasetype))), ';' ORDER BY attname),
              CASE WHEN NOT pg_is_in_recovery() THEN left(pg_walfile_name(pg_current_wal_lsn()), 8) END))
            FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = to_regclass(?) AND attname = ANY (?::name[])
            """;

    /** DDL writes a new version of some row of the catalog. A vacuum changes its rows in place. */
    private static final String VERSIONS =
            """
            SELECT place - 1, md5(concat(
              (WITH RECURSIVE family(oid) AS (SELECT root::oid
                UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
               SELECT string_agg(concat(oid, ' ', (SELECT xmin FROM pg_class c WHERE c.oid = family.oid)), ',' ORDER BY oid) FROM family),
              (SELECT string_agg(concat(a.xmin, ' ', CASE WHEN atttypid >= 16384 THEN
                  (SELECT string_agg(e.xmin::text, ' ' ORDER BY e.oid) FROM pg_type t JOIN pg_enum e
                   ON enumtypid IN (t.oid, typelem, typbasetype) WHERE t.oid = atttypid) END), ',' ORDER BY attnum)
               FROM pg_attribute a WHERE attrelid = root AND attnum > 0),
              (SELECT indexrelid FROM pg_index WHERE indrelid = root AND indisprimary),
              (SELECT string_agg(xmin::text, ',' ORDER BY oid) FROM pg_policy WHERE polrelid = root),
              CASE WHEN NOT pg_is_in_recovery() THEN left(pg_walfile_name(pg_current_wal_lsn()), 8) END))
            FROM unnest(?::text[]) WITH ORDINALITY given(name, place), to_regclass(name) root WHERE root IS NOT NULL
            """;

    private PostgresStorage() {}

    /** By the tables' places in the list. */
    static Map<Integer, String> versions(Connection connection, List<String> tables)
            throws SQLException {
        return Sql.list(
                        connection,
                        VERSIONS,
                        row -> Map.entry(row.getInt(1), row.getString(2)),
                        (Object) tables.toArray(String[]::new))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static String files(Connection connection, String table) throws SQLException {
        return Sql.text(
                        connection,
                        FAMILY
                                + "SELECT md5(coalesce(string_agg(relfilenode::text, ',' ORDER BY"
                                + " oid), '')) FROM pg_class JOIN family USING (oid)",
                        table)
                .orElseThrow();
    }

    static String definition(Connection connection, String table, List<String> columns)
            throws SQLException {
        return files(connection, table)
                + Sql.text(connection, COLUMNS, table, columns.toArray(String[]::new))
                        .orElseThrow();
    }

    static Partitions partitions(Connection connection, String table) throws SQLException {
        Optional<String> root =
                Sql.text(
                        connection,
                        "SELECT oid FROM pg_class WHERE oid = to_regclass(?) AND relkind = 'p'",
                        table);
        return root.isEmpty()
                ? Partitions.NONE
                : new Partitions(
                        root.get(),
                        Sql.list(
                                connection,
                                FAMILY
                                        + "SELECT oid, relname,"
                                        + " coalesce(pg_get_partition_constraintdef(oid), 'true')"
                                        + " FROM pg_class JOIN family USING (oid) WHERE relkind <>"
                                        + " 'p' ORDER BY oid",
                                row ->
                                        new Partitions.Partition(
                                                row.getString(1),
                                                row.getString(2),
                                                row.getString(3)),
                                table));
    }

    static long estimatedRows(Connection connection, String table) throws SQLException {
        return Sql.first(
                        connection,
                        FAMILY
                                + "SELECT sum(greatest(reltuples, 0))::bigint FROM pg_class JOIN"
                                + " family USING (oid) WHERE relkind = 'r'",
                        row -> row.getLong(1),
                        table)
                .orElseThrow();
    }

    /**
     * The transactions that have written to the table, and may be committing. They keep this lock
     * until others see their rows.
     *
     * @param idleToo whether those count that are between two statements
     */
    public static Set<String> writers(Connection connection, String table, boolean idleToo)
            throws SQLException {
        return Set.copyOf(
                Sql.texts(
                        connection,
                        FAMILY
                                + """
                                SELECT concat('process ', pid, ' (', virtualtransaction, ')') FROM pg_locks
                                WHERE mode = 'RowExclusiveLock' AND granted AND relation IN (SELECT oid FROM family)
                                  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                                  AND (? OR NOT EXISTS (SELECT FROM pg_stat_activity a
                                    WHERE a.pid = pg_locks.pid AND state = 'idle in transaction'))
                                """,
                        table,
                        idleToo));
    }
}
