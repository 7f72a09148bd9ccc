package io.tidemark.ingest.postgres;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.postgres.Sql;
import io.tidemark.common.postgres.TableName;
import java.sql.Connection;
import java.sql.SQLException;

/** The replication slot and the publication of one captured table. They share one name. */
record Slot(WalCapture capture) {
    static String createPublication(String name, TableName table) {
        return "CREATE PUBLICATION " + Sql.quote(name) + " FOR TABLE " + table.sql();
    }

    /**
     * Makes both anew, for a start without state. Every transaction is then either visible to the
     * snapshot, which comes later, or in the slot.
     *
     * @return the table's name with its schema
     */
    TableName create() throws SQLException {
        String name = capture.slot();
        try (Connection connection = capture.database().connect()) {
            TableName table = new CaptureChecks(capture, connection).run();
            if (Sql.holds(
                    connection,
                    "SELECT active OR database <> current_database() FROM pg_replication_slots"
                            + " WHERE slot_name = ?",
                    name)) {
                throw capture.database()
                        .refusal(
                                "another job uses the replication slot "
                                        + name
                                        + ". Stop it, or give this job another 'tidemark.name'.");
            }
            Sql.execute(
                    connection,
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE"
                            + " slot_name = ?",
                    name);
            if (!Sql.holds(
                    connection,
                    "SELECT true FROM pg_publication_tables WHERE pubname = ? AND schemaname = ?"
                            + " AND tablename = ?",
                    name,
                    requireNonNull(table.schema()),
                    table.table())) {
                Sql.execute(connection, "DROP PUBLICATION IF EXISTS " + Sql.quote(name));
                Sql.execute(connection, createPublication(name, table));
            }
            Sql.execute(
                    connection, "SELECT pg_create_logical_replication_slot(?, 'pgoutput')", name);
            return table;
        }
    }

    /**
     * Where the slot stands. Refuses if it is gone: Flink CDC would make a new one, and skip ahead.
     */
    long confirmedLsn() throws SQLException {
        try (Connection connection = capture.database().connect()) {
            return Sql.first(
                            connection,
                            "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE"
                                    + " slot_name = ? AND restart_lsn IS NOT NULL",
                            row -> row.getLong(1),
                            capture.slot())
                    .orElseThrow(
                            () ->
                                    capture.database()
                                            .refusal(
                                                    "the replication slot "
                                                            + capture.slot()
                                                            + " is gone or has lost its log, so"
                                                            + " changes would be missed. Start"
                                                            + " without the saved state, into a new"
                                                            + " topic and target."));
        }
    }
}
