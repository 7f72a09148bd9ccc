package io.tidemark.bench.speed;

import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.TimedProcess;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * How long the commands take on a small script, from the start of the process to its end.
 *
 * <p>They are {@code check} and {@code run} of the example on a file. The time is Flink's:
 * unpacking the planner, making the table environment, and planning. {@code run} adds the embedded
 * cluster.
 */
record StartUp(Track track) {
    private static final Path HOME = Path.of(System.getProperty("tidemark.home", ""));
    private static final Path EXAMPLES = HOME.resolve("sql/examples");

    void run() throws Exception {
        TimedProcess.buildTidemark();
        measure("check", 2);
        measure("run", 5);
    }

    private void measure(String command, double targetSeconds) throws Exception {
        double[] times = new double[track.rounds()];
        for (int round = 0; round < times.length; round++) {
            times[round] = seconds(command);
        }
        Arrays.sort(times);
        double median = times[times.length / 2];
        track.scoreboard()
                .note("tidemark " + command + ", s", "", median, Target.atMost(targetSeconds));
    }

    private static double seconds(String command) throws IOException, InterruptedException {
        try (WorkFolder work = WorkFolder.temporary();
                TimedProcess child =
                        TimedProcess.tidemark(
                                work.path(),
                                List.of(
                                        command,
                                        EXAMPLES.resolve("from-file.sql").toString(),
                                        "-D",
                                        "READINGS=" + EXAMPLES.resolve("readings.jsonl")))) {
            return child.lapUntilEnd(0).seconds();
        }
    }
}
