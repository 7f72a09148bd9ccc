package io.tidemark.bench.speed.window;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.StockTables;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import java.util.HashMap;
import java.util.Map;

/** A plan of stock Flink SQL for count, avg, min and max for each meter, with its best settings. */
public record StockWindows(
        String query, boolean needsWatermark, int windowMinutes, Map<String, String> tuning) {
    private static final String AGGREGATES = "count(*), avg(voltage), min(voltage), max(voltage)";

    public static final StockWindows GROUP_BY =
            new StockWindows(
                    "SELECT meter, FLOOR(ts TO MINUTE), "
                            + AGGREGATES
                            + " FROM readings GROUP BY meter, FLOOR(ts TO MINUTE)",
                    false,
                    1,
                    Map.of(
                            "table.exec.mini-batch.enabled", "true",
                            "table.exec.mini-batch.allow-latency", "1 s",
                            "table.exec.mini-batch.size", "1000000",
                            "table.optimizer.agg-phase-strategy", "ONE_PHASE"));

    /** With a delay, the corrections that wait at the end of input would be lost. */
    static final StockWindows LATE_FIRING =
            new StockWindows(
                    "SELECT meter, TUMBLE_START(ts, INTERVAL '1' MINUTE), "
                            + AGGREGATES
                            + " FROM readings GROUP BY meter, TUMBLE(ts, INTERVAL '1' MINUTE)",
                    true,
                    1,
                    Map.of(
                            "table.exec.emit.late-fire.enabled", "true",
                            "table.exec.emit.late-fire.delay", "0 s",
                            "table.exec.emit.allow-lateness", "2 d"));

    static final StockWindows TUMBLE =
            windowing("TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE)", 1);
    static final StockWindows HOP =
            windowing(
                    "HOP(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)",
                    5);

    private static StockWindows windowing(String function, int windowMinutes) {
        return new StockWindows(
                "SELECT meter, window_start, %s FROM %s GROUP BY meter, window_start, window_end"
                        .formatted(AGGREGATES, function),
                true,
                windowMinutes,
                Map.of("table.optimizer.agg-phase-strategy", "TWO_PHASE"));
    }

    StockWindows byKey() {
        return with(Map.of("table.exec.source.cdc-events-duplicate", "true"));
    }

    public StockWindows with(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(tuning);
        all.putAll(more);
        return new StockWindows(query, needsWatermark, windowMinutes, all);
    }

    /** Another query with the same settings. */
    StockWindows of(String other) {
        return new StockWindows(other, needsWatermark, windowMinutes, tuning);
    }

    Lap run(Workload workload) throws Exception {
        return run(workload, "");
    }

    Lap run(Workload workload, String furtherTables) throws Exception {
        WindowTable results = new WindowTable(workload, windowMinutes);
        StockTables.writeTo(results);
        String script =
                """
                CREATE TABLE readings (%s%s) WITH ('connector' = 'stock-workload');
                CREATE TABLE results (meter INT, start_time TIMESTAMP(3), n BIGINT, mean DOUBLE, low DOUBLE, high DOUBLE)
                WITH ('connector' = 'stock-workload');
                INSERT INTO results %s;
                """
                        .formatted(
                                Workload.COLUMNS,
                                needsWatermark ? ", WATERMARK FOR ts AS ts" : "",
                                query);
        try (Playback playback = Playback.of(workload);
                FlinkJob job = FlinkJob.ofStockSql(furtherTables + script, tuning)) {
            return playback.lapOf(job).withWrong(results.wrong()).withState(job.stateBytes());
        }
    }
}
