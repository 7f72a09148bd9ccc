package io.tidemark.bench.speed.window;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.RowReceiver;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import java.util.Map;

/** A {@code CREATE STREAM} of count, avg, min and max for each meter, over a workload. */
public record OurWindows(String options, int windowMinutes, boolean matchedByKey, int parallelism) {
    /** The stream that the races are about: every change corrects its minute at once. */
    public static final OurWindows CORRECTED = new OurWindows("TRIGGER AT_ONCE", 1, false, 1);

    /** As stock windows do, it sends each window once and then frees it. */
    static OurWindows finalOnClose(int windowMinutes) {
        return new OurWindows("TRIGGER WINDOW_CLOSE IGNORE EXPIRED 1", windowMinutes, false, 1);
    }

    OurWindows byKey() {
        return new OurWindows(options, windowMinutes, true, parallelism);
    }

    OurWindows atParallelism(int subtasks) {
        return new OurWindows(options, windowMinutes, matchedByKey, subtasks);
    }

    /** From the table {@code readings} into {@code results}. */
    public String statement() {
        return """
        CREATE STREAM minutes %s INTO results
        AS SELECT meter, _wstart, count(*), avg(voltage), min(voltage), max(voltage)
        FROM readings PARTITION BY meter INTERVAL(%dm) SLIDING(1m);
        """
                .formatted(options, windowMinutes);
    }

    FlinkJob start(RowReceiver results, Map<String, String> tuning) throws Exception {
        return FlinkJob.ofScript(
                """
                SET 'tidemark.name' = 'windows';
                CREATE TABLE readings (%s) WITH ('connector' = 'workload', 'deduplicate' = '%s');
                %s
                SELECT * FROM results;
                """
                        .formatted(Workload.COLUMNS, matchedByKey, statement()),
                tuning,
                results);
    }

    Lap run(Workload workload) throws Exception {
        WindowTable results = new WindowTable(workload, windowMinutes);
        Map<String, String> tuning = Map.of("parallelism.default", String.valueOf(parallelism));
        try (Playback playback = Playback.of(workload);
                FlinkJob job = start(results, tuning)) {
            return playback.lapOf(job).withWrong(results.wrong()).withState(job.stateBytes());
        }
    }
}
