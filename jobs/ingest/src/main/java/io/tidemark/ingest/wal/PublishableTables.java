package io.tidemark.ingest.wal;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Refuses the tables that the log would not give in full, and those that it is not safe to publish.
 * PostgreSQL takes any table into a publication, and then fails each update and delete of one whose
 * replica identity does not fit.
 */
record PublishableTables(CaptureSpec capture, Connection connection) {
    /** A table, and the name of its part that is at fault. */
    record Finding(TableRef table, String part) {}

    /** The table {@code root} and its partitions. */
    private static final String TREE =
            "pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid IN (SELECT root"
                    + " UNION SELECT relid FROM pg_partition_tree(root))";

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
        for (Finding virtual : virtualColumns(tables)) {
            throw unsafe(
                    "table %s has the virtual column '%s', so PostgreSQL fails its updates and deletes while its whole rows are published"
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

    /** Under another index or none, a delete in the log does not say which key has gone. */
    void demandLoggedKeys(List<TableRef> tables) throws SQLException {
        for (Finding keyless :
                find(
                        tables,
                        """
                        SELECT format('%%I.%%I', nspname, relname) FROM %s AND relreplident IN ('i', 'n')
                        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND indisreplident)
                        """
                                .formatted(TREE))) {
            throw gap(
                    "the replica identity of table " + keyless.part() + " no longer holds its key",
                    loggingWholeRows(keyless.table()));
        }
    }

    List<Finding> virtualColumns(List<TableRef> tables) throws SQLException {
        return find(
                tables,
                "SELECT attname FROM pg_attribute WHERE attrelid = root AND attgenerated = 'v' AND"
                        + " NOT attisdropped");
    }

    /**
     * The statements, if any, that put the table's whole rows into the log. Otherwise it leaves out
     * the large values that an update did not touch.
     */
    List<String> loggingWholeRows(TableRef table) throws SQLException {
        List<String> statements =
                Sql.list(
                        connection,
                        "SELECT nspname, relname FROM to_regclass(?) root, "
                                + TREE
                                + " AND relreplident <> 'f' ORDER BY c.oid",
                        row -> fullIdentity(new TableRef(row.getString(1), row.getString(2))),
                        sql(table));
        Optional<Finding> obstacle =
                statements.isEmpty()
                        ? Optional.empty()
                        : find(List.of(table), PARTIAL_PUBLICATIONS.formatted(capture.name()))
                                .stream()
                                .findFirst();
        if (obstacle.isPresent()) {
            throw unsafe(
                    "the log does not hold whole rows of %s, and if it did, PostgreSQL would fail its updates and deletes, since the publication %s has a column list or leaves out generated columns"
                            .formatted(table, obstacle.get().part()));
        }
        return statements;
    }

    /** Runs a query for each table, which it knows as {@code root}, all in one round trip. */
    List<Finding> find(List<TableRef> tables, String query) throws SQLException {
        return Sql.list(
                connection,
                "SELECT place, part FROM unnest(?::text[]) WITH ORDINALITY given(name, place),"
                        + " to_regclass(name) root, LATERAL ("
                        + query
                        + ") finding(part) ORDER BY 1, 2",
                row -> new Finding(tables.get(row.getInt(1) - 1), row.getString(2)),
                (Object) tables.stream().map(this::sql).toArray(String[]::new));
    }

    /**
     * Refuses what keeps changes out of the log. A slot that is in use has missed them for good.
     */
    NonRecoverableException gap(String cause, List<String> remedy) throws SQLException {
        String advice = cause + ". Run " + String.join("; ", remedy) + ";";
        return new ReplicationSlot(capture).exists(connection)
                ? capture.lostChanges(advice + " first")
                : capture.refusal(advice);
    }

    private String fullIdentity(TableRef table) {
        return "ALTER TABLE " + sql(table) + " REPLICA IDENTITY FULL";
    }

    private NonRecoverableException unsafe(String cause) {
        return capture.unfitMethod(cause, "'trigger', or one that polls");
    }

    private String sql(TableRef table) {
        return capture.dialect().sql(table);
    }
}
