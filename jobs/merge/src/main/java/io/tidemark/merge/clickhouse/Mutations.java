package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.time.Deadline;

/**
 * The mutations of a table, whoever started them. They run in order, and the server tries one that
 * fails again for ever, so it holds up all later ones.
 */
record Mutations(ClickHouseSession session, TableName table) {
    /** The codes of passing failures: cancelled, or out of files, memory, disk space or threads. */
    private static final Set<Integer> MAY_PASS = Set.of(76, 173, 236, 241, 243, 394, 439);

    /** Old servers list fewer columns, and tell no reason. */
    private record Pending(String id, String command, String partsToDo, String failure) {
        static Pending of(Map<String, String> row) {
            return new Pending(
                    requireNonNull(row.get("mutation_id")),
                    requireNonNull(row.get("command")),
                    requireNonNull(row.get("parts_to_do")),
                    row.getOrDefault("latest_fail_reason", ""));
        }
    }

    /** Refuses a user who may not see them, and a table on which one fails for good. */
    void check() throws SQLException {
        pending();
    }

    /**
     * Returns when none is left. Fails if they finish no part for as long as an answer may take.
     */
    void await() throws SQLException {
        Duration patience = session.http().patience();
        Deadline deadline = Deadline.fromNow(patience);
        List<String> before = List.of();
        for (List<Pending> now = pending(); !now.isEmpty(); now = pending()) {
            List<String> progress = now.stream().map(one -> one.id + " " + one.partsToDo).toList();
            if (!progress.equals(before)) {
                before = progress;
                deadline = Deadline.fromNow(patience);
            } else if (deadline.isOverdue()) {
                throw standstill(now.get(0), patience);
            }
            HttpClient.pause();
        }
    }

    private List<Pending> pending() throws SQLException {
        String database = requireNonNull(table.schema());
        String query =
                "SELECT * FROM system.mutations WHERE database = ? AND table = ? AND NOT is_done";
        List<Pending> pending =
                session.querySystem(query, database, table.table()).stream()
                        .map(Pending::of)
                        .toList();
        for (Pending mutation : pending) {
            Optional<SQLException> failure = ServerErrors.find(mutation.failure);
            if (failure.isPresent() && !MAY_PASS.contains(failure.get().getErrorCode())) {
                MergeTarget target = session.http().target();
                throw target.refusal(
                        "%s fails, and holds up all later ones: %s. Run KILL MUTATION WHERE"
                            + " database = %s AND table = %s AND mutation_id = %s; and start the"
                            + " job again.",
                        describe(mutation),
                        failure.get().getMessage(),
                        ClickHouseSession.literal(database),
                        ClickHouseSession.literal(table.table()),
                        ClickHouseSession.literal(mutation.id));
            }
        }
        return pending;
    }

    /** The job may retry after this error, since a large part may well take that long. */
    private SQLException standstill(Pending mutation, Duration patience) {
        String hint =
                ServerErrors.find(mutation.failure)
                        .map(failure -> "It last failed with: " + failure.getMessage())
                        .orElse("The server's log tells whether it fails");
        return new SQLException(
                "%s has finished no part in %d s. %s. If it is only slow, raise socket_timeout in 'url'"
                        .formatted(describe(mutation), patience.toSeconds(), hint));
    }

    private String describe(Pending mutation) {
        return "mutation " + mutation.id + " of table " + table + ", " + mutation.command + ",";
    }
}
