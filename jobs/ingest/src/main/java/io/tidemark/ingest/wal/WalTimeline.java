package io.tidemark.ingest.wal;

import io.tidemark.common.jdbc.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/**
 * The history of a server's log. A standby that is promoted starts a new timeline, which shares the
 * old one's log up to an LSN.
 *
 * @param forks those LSNs, by the earlier timelines
 */
public record WalTimeline(String system, long id, Map<Long, Long> forks) {
    private static final Map<String, String> REPLICATION =
            Map.of(
                    "replication",
                    "database",
                    "assumeMinServerVersion",
                    "9.4",
                    "preferQueryMode",
                    "simple");

    /** Takes a replication connection. */
    public static WalTimeline of(Database database) throws SQLException {
        try (Connection log = database.connect(REPLICATION);
                Statement statement = log.createStatement()) {
            ResultSet identity = statement.executeQuery("IDENTIFY_SYSTEM");
            identity.next();
            WalTimeline timeline =
                    new WalTimeline(identity.getString(1), identity.getLong(2), new HashMap<>());
            if (timeline.id > 1) {
                timeline.readForks(statement);
            }
            return timeline;
        }
    }

    private void readForks(Statement statement) throws SQLException {
        try (ResultSet history = statement.executeQuery("TIMELINE_HISTORY " + id)) {
            history.next();
            Pattern.compile("(?m)^(\\d+)\\s+(\\S+/\\S+)")
                    .matcher(history.getString(2))
                    .results()
                    .forEach(
                            line ->
                                    forks.put(
                                            Long.parseLong(line.group(1)),
                                            LogSequenceNumber.valueOf(line.group(2)).asLong()));
        } catch (SQLException e) {
            // A copy or a restored backup may lack the file. Then no earlier position holds.
            if (!"58P01".equals(e.getSQLState())) {
                throw e;
            }
        }
    }

    /** Up to where another timeline's log is this one's. Empty if it is no ancestor. */
    public OptionalLong sharesUpTo(String otherSystem, long otherId) {
        Long fork = otherId == id ? Long.valueOf(Long.MAX_VALUE) : forks.get(otherId);
        return fork != null && otherSystem.equals(system)
                ? OptionalLong.of(fork)
                : OptionalLong.empty();
    }
}
