package io.tidemark.bench.speed.window;

import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.Playback;
import io.tidemark.bench.speed.workload.WindowTable;
import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.cli.local.WorkFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.flink.core.execution.SavepointFormatType;

/** How long the window job takes to come back from a savepoint, with its key index. */
public record Restore(Track track) {
    /** Of the usual 2,000,000 changes, that makes a savepoint of about 1 GiB. */
    private static final int TIMES_THE_CHANGES = 8;

    /** They follow the restore, and need the state to come out right. */
    private static final int LAST_CHANGES = 5_000;

    private record Cost(long bytes, Lap restore) {}

    /** It is measured once, since the state takes far longer to build than to restore. */
    public void run() throws Exception {
        List<Cost> costs = new ArrayList<>();
        track.once(
                "Restore",
                Contestant.ours(
                        size -> {
                            costs.add(measure(TIMES_THE_CHANGES * size));
                            return costs.get(0).restore();
                        }));
        Cost cost = costs.get(0);
        String title =
                "Restore of a savepoint of " + whole((double) (cost.bytes() >> 20)) + " MiB, s";
        track.scoreboard().note(title, "", cost.restore().seconds(), null);
    }

    private static Cost measure(int changes) throws Exception {
        Workload workload = Workload.changing(changes + LAST_CHANGES);
        WindowTable results = new WindowTable(workload, 1);
        OurWindows windows = OurWindows.CORRECTED.byKey();
        try (WorkFolder savepoints = WorkFolder.temporary();
                Playback playback = Playback.of(workload)) {
            playback.crawlFrom(changes);
            String savepoint;
            try (FlinkJob job = windows.start(results, Map.of())) {
                FlinkJob.await(playback::isCrawling, job);
                savepoint = job.stop(savepoints.path(), SavepointFormatType.CANONICAL);
            }
            try (FlinkJob job =
                    windows.start(results, Map.of("execution.state-recovery.path", savepoint))) {
                Stopwatch stopwatch = Stopwatch.start();
                FlinkJob.await(job::isRunning, job);
                Lap restore = stopwatch.lap(changes);
                playback.crawlFrom(Integer.MAX_VALUE);
                job.awaitEnd();
                return new Cost(
                        FileUtils.sizeOfDirectory(savepoints.path().toFile()),
                        restore.withWrong(results.wrong()));
            }
        }
    }
}
