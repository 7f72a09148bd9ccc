package io.tidemark.bench.speed.database;

import io.tidemark.common.change.Change;
import io.tidemark.common.jdbc.Sql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/**
 * Judges a result of two BIGINT columns, the first its key, against PostgreSQL's answer to a query.
 */
final class JudgedNumbers implements Consumer<Change> {
    private final Map<Long, Long> expected = new HashMap<>();
    private final Map<Long, Long> actual = new HashMap<>();
    private final Set<Long> differing = new HashSet<>();
    private long changes;

    /** Also starts counting changes anew. */
    synchronized void expect(Postgres.Scratch database, String query) throws SQLException {
        expected.clear();
        Sql.list(database.connection(), query, row -> Map.entry(row.getLong(1), row.getLong(2)))
                .forEach(row -> expected.put(row.getKey(), row.getValue()));
        Stream.concat(expected.keySet().stream(), actual.keySet().stream()).forEach(this::judge);
        changes = 0;
    }

    @Override
    public synchronized void accept(Change change) {
        changes++;
        RowData before = change.before();
        RowData after = change.after();
        if (before != null) {
            actual.remove(before.getLong(0));
            judge(before.getLong(0));
        }
        if (after != null) {
            actual.put(after.getLong(0), after.getLong(1));
            judge(after.getLong(0));
        }
    }

    private void judge(Long key) {
        if (Objects.equals(expected.get(key), actual.get(key))) {
            differing.remove(key);
        } else {
            differing.add(key);
        }
    }

    synchronized long wrong() {
        return differing.size();
    }

    synchronized long changes() {
        return changes;
    }
}
