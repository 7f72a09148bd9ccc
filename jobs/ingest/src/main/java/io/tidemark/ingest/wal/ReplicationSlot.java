package io.tidemark.ingest.wal;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** The replication slot of one capture. */
public record ReplicationSlot(CaptureSpec capture) {
    /** Only PostgreSQL 17 and later have a column for the reason. */
    private static final String STATE =
            """
            SELECT confirmed_flush_lsn - '0/0', plugin, restart_lsn IS NULL OR wal_status = 'lost', to_jsonb(s) ->> 'invalidation_reason'
            FROM pg_replication_slots s WHERE slot_name = ? AND database = current_database()
            """;

    /**
     * Drops and creates the slot, for a start without state. Every transaction is then either
     * visible to the snapshot, which comes later, or in the slot.
     */
    public void create() throws SQLException {
        try (Connection connection = capture.connect()) {
            List<TableRef> tables =
                    new WalChecks(capture, connection)
                            .run().stream().map(SourceTable::ref).toList();
            if (Sql.holds(
                    connection,
                    "SELECT active FROM pg_replication_slots WHERE slot_name = ?",
                    capture.name())) {
                throw capture.refusal(
                        "another job uses the replication slot "
                                + capture.name()
                                + ". Stop it, or give this job another 'tidemark.name'.");
            }
            Sql.execute(connection, removal());
            for (String statement : new Publication(capture, connection).publishing(tables)) {
                Sql.execute(connection, statement);
            }
            Sql.execute(
                    connection,
                    "SELECT pg_create_logical_replication_slot(?, 'pgoutput')",
                    capture.name());
            capture.log("created the replication slot " + capture.name());
        }
    }

    boolean exists(Connection connection) throws SQLException {
        return Sql.first(connection, STATE, row -> true, capture.name()).isPresent();
    }

    /** The name holds only letters, digits and underscores. */
    public String removal() {
        return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database"
                + " = current_database() AND slot_name = '"
                + capture.name()
                + "'";
    }

    /**
     * Where the slot stands. Refuses if it is gone: Flink CDC would make a new one, and skip ahead.
     */
    public long confirmedLsn() throws SQLException {
        try (Connection connection = capture.connect()) {
            return Sql.first(connection, STATE, this::confirmedLsn, capture.name())
                    .orElseThrow(() -> lost("is gone"));
        }
    }

    private long confirmedLsn(ResultSet state) throws SQLException {
        if (!state.getString(2).equals("pgoutput")) {
            throw lost("has been replaced by one with the plugin " + state.getString(2));
        }
        if (state.getBoolean(3)) {
            String reason = requireNonNullElse(state.getString(4), "wal_removed");
            throw lost(
                    switch (reason) {
                        case "idle_timeout" ->
                                "was invalidated, since it lay unused for longer than the server's"
                                        + " idle_replication_slot_timeout";
                        case "wal_removed" ->
                                "has lost its log, since it fell further behind than the server's"
                                        + " max_slot_wal_keep_size";
                        default -> "was invalidated by the server (" + reason + ")";
                    });
        }
        return state.getLong(1);
    }

    private NonRecoverableException lost(String fate) {
        return capture.lostChanges(
                "the replication slot %s %s, so changes would be missed"
                        .formatted(capture.name(), fate));
    }

    public NonRecoverableException aheadOfState() {
        return capture.lostChanges(
                "the replication slot "
                        + capture.name()
                        + " is ahead of the saved state, so changes would be missed. Restore the"
                        + " job's newest checkpoint, if there is a newer one");
    }
}
