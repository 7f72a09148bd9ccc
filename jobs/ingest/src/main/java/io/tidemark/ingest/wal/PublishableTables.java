package io.tidemark.ingest.wal;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Refuses the tables that the log would not give in full, and those that it is not safe to publish.
 * PostgreSQL takes any table into a publication, and then fails each update and delete of one whose
 * replica identity does not fit.
 */
record PublishableTables(CaptureSpec capture, Connection connection) {
    /** A table, and the name of its part that is at fault. */
    record Finding(TableRef table, String part) {}

    /** The table {@code root} and its partitions. Unlike pg_partition_tree, this takes no lock. */
    private static final String TREE =
            """
            pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid IN (
              WITH RECURSIVE tree(oid) AS (SELECT root::oid
                UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid JOIN pg_class p ON p.oid = inhrelid AND p.relispartition)
              SELECT oid FROM tree)
            """;

    private static final String DEFERRABLE =
            "EXISTS (SELECT FROM pg_index WHERE indrelid = root AND indisprimary AND NOT"
                    + " indimmediate)";

    /**
     * Whether PostgreSQL fails the updates and deletes of the table {@code c} while it is
     * published.
     */
    private static final String FAILS_WRITES =
            """
            CASE relreplident WHEN 'n' THEN true
              WHEN 'f' THEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped)
              ELSE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indimmediate
                AND CASE relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END) END
            """;

    /** Publications that fail the writes of a table as soon as its identity is the whole row. */
    private static final String PARTIAL_PUBLICATIONS =
            """
            SELECT pubname FROM pg_publication p, LATERAL (
              SELECT root UNION SELECT relid FROM pg_partition_tree(root) UNION SELECT relid FROM pg_partition_ancestors(root)) family(member)
            WHERE (pubupdate OR pubdelete) AND pubname <> '%s' AND (
              EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = p.oid AND prrelid = member AND to_jsonb(r) ->> 'prattrs' IS NOT NULL)
              OR to_jsonb(p) ->> 'pubgencols' = 'n' AND member IN (SELECT relid FROM pg_get_publication_tables(pubname::text))
                AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = root AND attgenerated <> '' AND NOT attisdropped))
            """;

    void check(List<TableRef> tables) throws SQLException {
        new TableChecks(capture, connection).demandNoChildren(tables, CaptureMethod.LOG);
        for (Finding virtual :
                find(
                        tables,
                        "SELECT attname FROM pg_attribute WHERE attrelid = root AND attgenerated ="
                                + " 'v' AND NOT attisdropped AND "
                                + DEFERRABLE)) {
            throw unsafe(
                    "table %s has a deferrable key and the virtual column '%s', so PostgreSQL fails its updates and deletes while it is published"
                            .formatted(virtual.table(), virtual.part()));
        }
        for (Finding key :
                find(
                        tables,
                        "SELECT conname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid"
                                + " WHERE conrelid = root AND relkind = 'p' AND contype = 'p' AND"
                                + " condeferrable")) {
            throw unsafe(
                    "the key %s of table %s is deferrable, so a new partition has no replica identity, and PostgreSQL fails its updates and deletes while it is published"
                            .formatted(key.part(), key.table()));
        }
        for (Finding unlogged :
                find(
                        tables,
                        "SELECT format('%I.%I', nspname, relname) FROM "
                                + TREE
                                + " AND relpersistence = 'u' AND relkind = 'r'")) {
            throw gap(
                    "table " + unlogged.part() + " is unlogged",
                    List.of("ALTER TABLE " + unlogged.part() + " SET LOGGED"));
        }
    }

    /** Those of the tables that must not be published as they are. */
    List<TableRef> failingWrites(List<TableRef> tables) throws SQLException {
        return find(
                        tables,
                        "SELECT relname FROM " + TREE + " AND relkind = 'r' AND " + FAILS_WRITES)
                .stream()
                .map(Finding::table)
                .distinct()
                .toList();
    }

    /**
     * The statements that give each table a replica identity which tells its rows apart and fails
     * no write. The default one does, unless the key is deferrable or missing. Then it takes the
     * whole row.
     */
    Map<TableRef, List<String>> loggingRows(List<SourceTable> tables) throws SQLException {
        List<TableRef> all = tables.stream().map(SourceTable::ref).toList();
        List<TableRef> whole =
                Stream.concat(
                                find(all, "SELECT '' WHERE " + DEFERRABLE).stream()
                                        .map(Finding::table),
                                tables.stream()
                                        .filter(table -> table.key().isEmpty())
                                        .map(SourceTable::ref))
                        .toList();
        for (Finding partitioned :
                find(whole, "SELECT relname FROM pg_class WHERE oid = root AND relkind = 'p'")) {
            throw capture.refusal(
                    "table %s is partitioned and has no key, so a new partition has no replica identity, and PostgreSQL fails its updates and deletes while it is published. Give it a primary key."
                            .formatted(partitioned.table()));
        }
        Map<TableRef, List<String>> statements = new LinkedHashMap<>();
        setIdentity(whole, "relreplident <> 'f'", "FULL", statements);
        for (Finding other :
                find(
                        List.copyOf(statements.keySet()),
                        PARTIAL_PUBLICATIONS.formatted(capture.logName()))) {
            throw unsafe(
                    "the key of %s is deferrable or missing, so the log must hold its whole rows. But then PostgreSQL would fail its updates and deletes, since the publication %s has a column list or leaves out generated columns"
                            .formatted(other.table(), other.part()));
        }
        for (Finding virtual :
                find(
                        whole,
                        "SELECT attname FROM pg_attribute WHERE attrelid = root AND attgenerated ="
                                + " 'v' AND NOT attisdropped")) {
            throw capture.refusal(
                    "table %s has no key and the virtual column '%s', so PostgreSQL fails its updates and deletes while it is published. Give it a primary key."
                            .formatted(virtual.table(), virtual.part()));
        }
        setIdentity(
                all.stream().filter(table -> !whole.contains(table)).toList(),
                FAILS_WRITES
                        + " OR relreplident = 'i' AND NOT EXISTS (SELECT FROM pg_index WHERE"
                        + " indrelid = c.oid AND indisprimary AND indisreplident)",
                "DEFAULT",
                statements);
        return statements;
    }

    private void setIdentity(
            List<TableRef> tables,
            String unfit,
            String identity,
            Map<TableRef, List<String>> statements)
            throws SQLException {
        for (Finding part :
                find(
                        tables,
                        "SELECT format('%I.%I', nspname, relname) FROM "
                                + TREE
                                + " AND ("
                                + unfit
                                + ")")) {
            statements
                    .computeIfAbsent(part.table(), unused -> new ArrayList<>())
                    .add("ALTER TABLE " + part.part() + " REPLICA IDENTITY " + identity);
        }
    }

    /** Runs a query for each table, which it knows as {@code root}, all in one round trip. */
    List<Finding> find(List<TableRef> tables, String query) throws SQLException {
        return tables.isEmpty()
                ? List.of()
                : Sql.list(
                        connection,
                        "SELECT place, part FROM unnest(?::text[]) WITH ORDINALITY given(name,"
                                + " place), to_regclass(name) root, LATERAL ("
                                + query
                                + ") finding(part) ORDER BY 1, 2",
                        row -> new Finding(tables.get(row.getInt(1) - 1), row.getString(2)),
                        (Object) tables.stream().map(this::sql).toArray(String[]::new));
    }

    /** Refuses what keeps changes out of the log. */
    NonRecoverableException gap(String cause, List<String> remedy) {
        return capture.refusal(cause + ". Run " + String.join("; ", remedy) + ";");
    }

    private NonRecoverableException unsafe(String cause) {
        return capture.unfitMethod(cause, "'trigger', or one that polls");
    }

    private String sql(TableRef table) {
        return capture.dialect().sql(table);
    }
}
