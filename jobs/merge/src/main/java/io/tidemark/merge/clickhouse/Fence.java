package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Lets one committer write a table, without locks. Each start notes its HTTP session in {@code
 * tidemark_writers}, and makes all others of that table read-only. The server runs one statement of
 * a session at a time, so that also waits for a statement whose client has gone.
 */
final class Fence {
    private final MergeTarget target;
    private final OwnTables tables;
    private final ClickHouseSession outside;
    private final String session = "tidemark_" + UUID.randomUUID();
    private final ClickHouseSession inside;
    private final String ofTarget;
    private long epoch;

    Fence(MergeTarget target, OwnTables tables, ClickHouseSession outside) throws SQLException {
        this.target = target;
        this.tables = tables;
        this.outside = outside;
        this.inside = new ClickHouseSession(outside.http().inNewSession(session));
        this.ofTarget = " FROM " + outside.name(tables.writers()) + " WHERE target = ?";
    }

    /** The session that all writes must use, so that a successor can block them. */
    ClickHouseSession session() {
        return inside;
    }

    long newestEpoch() throws SQLException {
        return inside.number("SELECT max(epoch)" + ofTarget, tables.target().table());
    }

    /** Takes over, and returns the new epoch. Of two concurrent calls, one sees the other. */
    long raise() throws SQLException {
        String table = tables.target().table();
        epoch = newestEpoch() + 1;
        String insert = "INSERT INTO " + inside.name(tables.writers()) + " VALUES (?, ?, ?, ?)";
        inside.execute(insert, table, target.writer(), epoch, session);
        for (List<@Nullable String> other :
                inside.query("SELECT session" + ofTarget + " AND session <> ?", table, session)) {
            try {
                new ClickHouseSession(outside.http().inSession(requireNonNull(other.get(0))))
                        .execute("SET readonly = 1");
            } catch (SQLException e) {
                if (e.getErrorCode() != ServerErrors.SESSION_NOT_FOUND
                        && !ServerErrors.isDenial(e)) {
                    throw e;
                }
            }
        }
        return epoch;
    }

    /** Only for a clear message: a fenced session fails to write in any case. */
    void check() throws SQLException {
        String query = "SELECT writer" + ofTarget + " AND epoch > ? LIMIT 1";
        List<List<@Nullable String>> newer = outside.query(query, tables.target().table(), epoch);
        if (!newer.isEmpty()) {
            String writer = newer.get(0).get(0);
            throw target.writer().equals(writer)
                    ? target.fencedOff()
                    : target.refusal(
                            "job '%s' now writes table %s, so this one stops. A ClickHouse table"
                                    + " takes one job: put both inserts into one script.",
                            writer, tables.target());
        }
    }

    void forgetOlder() throws SQLException {
        inside.delete(tables.writers(), "target = ? AND epoch < ?", tables.target().table(), epoch);
    }
}
