package io.tidemark.bench;

import io.tidemark.bench.Workload.Result;
import io.tidemark.bench.Workload.Window;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.data.RowData;

/** The table that a contestant's changes leave. Rows are meter, start, count, avg, min and max. */
final class ResultTable {
    private final Map<Window, Result> rows = new ConcurrentHashMap<>();

    void put(RowData row) {
        rows.put(
                windowOf(row),
                new Result(row.getLong(2), row.getDouble(3), row.getDouble(4), row.getDouble(5)));
    }

    void remove(RowData row) {
        rows.remove(windowOf(row));
    }

    /** Missing, extra and different windows together. */
    long countWrong(Map<Window, Result> expected) {
        return expected.entrySet().stream()
                        .filter(right -> !right.getValue().matches(rows.get(right.getKey())))
                        .count()
                + rows.keySet().stream().filter(window -> !expected.containsKey(window)).count();
    }

    private static Window windowOf(RowData row) {
        return new Window(row.getInt(0), row.getTimestamp(1, 3).getMillisecond());
    }
}
