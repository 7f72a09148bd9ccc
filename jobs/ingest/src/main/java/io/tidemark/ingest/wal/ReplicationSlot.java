package io.tidemark.ingest.wal;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.common.time.Deadline;

/**
 * A logical replication slot of the connection's database. Its name holds only letters, digits and
 * underscores.
 */
public record ReplicationSlot(String name, Connection connection) {
    /** Only PostgreSQL 17 and later have a column for the reason. */
    private static final String STATE =
            """
            SELECT confirmed_flush_lsn - '0/0', active, plugin, restart_lsn IS NULL OR wal_status = 'lost',
              to_jsonb(s) ->> 'invalidation_reason'
            FROM pg_replication_slots s WHERE slot_name = ? AND database = current_database()
            """;

    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /**
     * As the server lists it.
     *
     * @param fault why it cannot be read, as in "is gone"; empty if it can
     */
    public record State(long confirmedLsn, boolean active, String fault) {}

    /** Returns where it starts. From PostgreSQL 17 on, a standby can keep a copy of it. */
    public long create() throws SQLException {
        String failover =
                connection.getMetaData().getDatabaseMajorVersion() >= 17
                        ? ", failover => NOT pg_is_in_recovery()"
                        : "";
        return Sql.first(
                        connection,
                        "SELECT lsn - '0/0' FROM pg_create_logical_replication_slot(?, 'pgoutput'"
                                + failover
                                + ")",
                        row -> row.getLong(1),
                        name)
                .orElseThrow();
    }

    public String removal() {
        return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database"
                + " = current_database() AND slot_name = '"
                + name
                + "'";
    }

    /** The log that the server keeps for it. Empty if there is no such slot. */
    public OptionalLong heldBytes() throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT greatest(0, CASE WHEN pg_is_in_recovery() THEN"
                                + " pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END -"
                                + " restart_lsn) FROM pg_replication_slots WHERE slot_name = ? AND"
                                + " database = current_database()",
                        row -> OptionalLong.of(row.getLong(1)),
                        name)
                .orElse(OptionalLong.empty());
    }

    /** Empty if there is no such slot. */
    public Optional<State> state() throws SQLException {
        return Sql.first(
                connection,
                STATE,
                row -> new State(row.getLong(1), row.getBoolean(2), faultOf(row)),
                name);
    }

    /**
     * Its state, after a short wait while it is in use: the server takes a moment to notice that a
     * reader has gone.
     */
    public Optional<State> awaitInactive() throws SQLException {
        Deadline deadline = Deadline.fromNow(PATIENCE);
        Optional<State> state = state();
        while (state.filter(State::active).isPresent() && deadline.hasTimeLeft()) {
            Sql.execute(connection, "SELECT pg_sleep(0.05)");
            state = state();
        }
        return state;
    }

    private static String faultOf(ResultSet state) throws SQLException {
        if (!state.getString(3).equals("pgoutput")) {
            return "has been replaced by one with the plugin " + state.getString(3);
        }
        String reason =
                requireNonNullElse(state.getString(5), state.getBoolean(4) ? "wal_removed" : "");
        return switch (reason) {
            case "" -> "";
            case "idle_timeout" ->
                    "was invalidated, as it lay unused for longer than the server's"
                            + " idle_replication_slot_timeout";
            case "wal_removed" ->
                    "has lost its log, as it fell further behind than the server's"
                            + " max_slot_wal_keep_size";
            default -> "was invalidated by the server (" + reason + ")";
        };
    }
}
