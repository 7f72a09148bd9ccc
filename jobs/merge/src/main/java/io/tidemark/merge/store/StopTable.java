package io.tidemark.merge.store;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One mirror's view of {@code tidemark_stops}, which lists each commit at which one of its tables
 * stopped or went on. By that, a restore knows which rows of a commit are still staged.
 */
public record StopTable(TargetSession session, OwnTables tables) {
    private String mirror() {
        return tables.target().table();
    }

    /** The tables that the commit with this version has left out, each with the cause. */
    public Map<String, String> at(long version) throws SQLException {
        Map<String, String> stopped = new TreeMap<>();
        for (List<@Nullable String> row :
                session.query(
                        "SELECT target, cause FROM "
                                + session.name(tables.stops())
                                + " WHERE mirror = ? AND load_version <= ? ORDER BY load_version",
                        mirror(),
                        version)) {
            stopped.put(requireNonNull(row.get(0)), requireNonNull(row.get(1)));
        }
        stopped.values().removeIf(String::isEmpty);
        return stopped;
    }

    /** The cause is empty for a table that goes on. */
    public void add(String table, long version, String cause) throws SQLException {
        session.execute(
                "INSERT INTO " + session.name(tables.stops()) + " VALUES (?, ?, ?, ?, now())",
                mirror(),
                table,
                version,
                cause);
    }

    public void removeAfter(long version) throws SQLException {
        session.delete(tables.stops(), "mirror = ? AND load_version > ?", mirror(), version);
    }
}
