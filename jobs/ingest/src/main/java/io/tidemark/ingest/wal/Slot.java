package io.tidemark.ingest.wal;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Refusal;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.Capture;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The replication slot and the publication of one capture. They share its name. */
record Slot(Capture capture) {
    /**
     * Makes both anew, for a start without state. Every transaction is then either visible to the
     * snapshot, which comes later, or in the slot.
     */
    void create() throws SQLException {
        try (Connection connection = capture.connect()) {
            List<TableRef> tables =
                    new WalChecks(capture, connection)
                            .run().stream().map(SourceTable::ref).toList();
            if (Sql.holds(
                    connection,
                    "SELECT active OR database <> current_database() FROM pg_replication_slots"
                            + " WHERE slot_name = ?",
                    capture.name())) {
                throw capture.refusal(
                        "another job uses the replication slot "
                                + capture.name()
                                + ". Stop it, or give this job another 'tidemark.name'.");
            }
            Sql.execute(connection, dropSlot());
            for (String statement : publishing(connection, tables)) {
                Sql.execute(connection, statement);
            }
            Sql.execute(
                    connection,
                    "SELECT pg_create_logical_replication_slot(?, 'pgoutput')",
                    capture.name());
        }
    }

    /** The statements, if any, that it takes to publish the tables. */
    List<String> publishing(Connection connection, List<TableRef> tables) throws SQLException {
        List<TableRef> missing = unpublished(connection, tables);
        if (missing.isEmpty()) {
            return List.of();
        }
        String list = missing.stream().map(capture.dialect()::sql).collect(joining(", "));
        return List.of(
                Sql.holds(
                                connection,
                                "SELECT true FROM pg_publication WHERE pubname = ?",
                                capture.name())
                        ? "ALTER PUBLICATION " + publication() + " ADD TABLE " + list
                        : "CREATE PUBLICATION "
                                + publication()
                                + " FOR TABLE "
                                + list
                                + " WITH (publish_via_partition_root = true)");
    }

    /** As {@link #publishing}, but a table that joins a slot in use also has its rows logged. */
    List<String> installation(Connection connection) throws SQLException {
        List<TableRef> tables = new TableChecks(capture, connection).find();
        if (!Sql.holds(
                connection,
                "SELECT true FROM pg_replication_slots JOIN pg_publication ON pubname = slot_name"
                        + " WHERE slot_name = ?",
                capture.name())) {
            return publishing(connection, tables);
        }
        List<String> statements = new ArrayList<>();
        for (TableRef table : unpublished(connection, tables)) {
            statements.addAll(adopting(connection, table));
        }
        return statements;
    }

    private List<String> adopting(Connection connection, TableRef shard) throws SQLException {
        String sql = capture.dialect().sql(shard);
        // An identity column may not be set, not even to itself.
        String column =
                Sql.first(
                                connection,
                                "SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid ="
                                    + " to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY"
                                    + " attidentity, attgenerated, attnum",
                                row -> row.getString(1),
                                sql)
                        .orElseThrow();
        return List.of(
                "ALTER TABLE " + sql + " REPLICA IDENTITY FULL",
                "ALTER PUBLICATION " + publication() + " ADD TABLE " + sql,
                "UPDATE " + sql + " SET " + column + " = " + column);
    }

    List<String> removal() {
        return List.of(dropSlot(), "DROP PUBLICATION IF EXISTS " + publication());
    }

    private String publication() {
        return Sql.quote(capture.name());
    }

    /** The name holds only letters, digits and underscores. */
    private String dropSlot() {
        return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database"
                + " = current_database() AND slot_name = '"
                + capture.name()
                + "'";
    }

    private List<TableRef> unpublished(Connection connection, List<TableRef> tables)
            throws SQLException {
        Set<TableRef> published =
                Set.copyOf(
                        Sql.list(
                                connection,
                                "SELECT schemaname, tablename FROM pg_publication_tables WHERE"
                                        + " pubname = ?",
                                row -> new TableRef(row.getString(1), row.getString(2)),
                                capture.name()));
        return tables.stream().filter(table -> !published.contains(table)).toList();
    }

    /** The chosen tables. Refuses if the slot does not hear of one, as of a new shard. */
    List<TableRef> publishedTables() throws SQLException {
        try (Connection connection = capture.connect()) {
            List<TableRef> tables = new TableChecks(capture, connection).find();
            for (TableRef table : unpublished(connection, tables)) {
                if (!capture.tables().isPattern()) {
                    throw capture.lostChanges(
                            "table "
                                    + table
                                    + " has been replaced, or has left the publication "
                                    + capture.name());
                }
                throw capture.refusal(
                        "the new shard %s is not published. Run %s; and resume."
                                .formatted(table, String.join("; ", adopting(connection, table))));
            }
            return tables;
        }
    }

    /**
     * Where the slot stands. Refuses if it is gone: Flink CDC would make a new one, and skip ahead.
     */
    long confirmedLsn() throws SQLException {
        try (Connection connection = capture.connect()) {
            return Sql.first(
                            connection,
                            "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE"
                                    + " slot_name = ? AND restart_lsn IS NOT NULL",
                            row -> row.getLong(1),
                            capture.name())
                    .orElseThrow(
                            () ->
                                    capture.lostChanges(
                                            "the replication slot "
                                                    + capture.name()
                                                    + " is gone or has lost its log, so changes"
                                                    + " would be missed"));
        }
    }

    Refusal aheadOfState() {
        return capture.lostChanges(
                "the replication slot "
                        + capture.name()
                        + " is ahead of the saved state, so changes would be missed. Restore the"
                        + " job's newest checkpoint, if there is a newer one");
    }
}
