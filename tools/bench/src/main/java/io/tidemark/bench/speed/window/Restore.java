package io.tidemark.bench.speed.window;

import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Standing;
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

/**
 * How long the window job takes to come back from a savepoint, with its key index.
 *
 * <p>A native savepoint of eight times the usual changes is timed until all tasks run, beside a
 * canonical savepoint of the same state.
 */
public record Restore(Track track) {
    /** Of the usual 2,000,000 changes, that makes a savepoint of about 1 GiB. */
    private static final int TIMES_THE_CHANGES = 8;

    /** They follow the restore, and need the state to come out right. */
    private static final int LAST_CHANGES = 50_000;

    private static final OurWindows WINDOWS = OurWindows.CORRECTED.byKey();

    /** The state is built once, since that takes far longer than to restore it. */
    public void run() throws Exception {
        int changes = TIMES_THE_CHANGES * track.changes();
        Workload workload = Workload.changing(changes + LAST_CHANGES);
        WindowTable results = new WindowTable(workload, 1);
        try (WorkFolder savepoints = WorkFolder.temporary();
                Playback playback = Playback.of(workload)) {
            playback.crawlFrom(changes);
            String canonical;
            String own;
            try (FlinkJob job = WINDOWS.start(results, Map.of())) {
                FlinkJob.await(playback::isCrawling, job);
                canonical =
                        job.savepoint(
                                savepoints.path().resolve("canonical"),
                                SavepointFormatType.CANONICAL);
                own = job.stop(savepoints.path().resolve("native"), SavepointFormatType.NATIVE);
            }
            String title =
                    "Restore of "
                            + whole(
                                    (double)
                                            (FileUtils.sizeOfDirectory(
                                                            savepoints
                                                                    .path()
                                                                    .resolve("native")
                                                                    .toFile())
                                                    >> 20))
                            + " MiB";
            Standing ours = new Standing(title, "Tidemark", true, new ArrayList<>());
            Standing peer = new Standing(title, "a canonical savepoint", false, new ArrayList<>());
            for (int round = 0; round < track.rounds(); round++) {
                ours.laps().add(restore(own, changes));
                peer.laps().add(restore(canonical, changes));
            }
            playback.crawlFrom(Integer.MAX_VALUE);
            try (FlinkJob job = WINDOWS.start(results, from(own))) {
                job.awaitEnd();
            }
            ours.laps().replaceAll(lap -> lap.withWrong(results.wrong()));
            track.scoreboard().add(List.of(ours, peer));
            track.scoreboard().compare(ours, peer, null);
        }
    }

    private static Map<String, String> from(String savepoint) {
        return Map.of("execution.state-recovery.path", savepoint);
    }

    private static Lap restore(String savepoint, int changes) throws Exception {
        try (FlinkJob job = WINDOWS.start((row, added) -> {}, from(savepoint))) {
            Stopwatch stopwatch = Stopwatch.start();
            FlinkJob.await(job::isRunning, job);
            return stopwatch.lap(changes);
        }
    }
}
