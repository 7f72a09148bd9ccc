package io.tidemark.bench.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** How long the commands take on a small script, from the start of the process to its end. */
record StartUp(Track track) {
    private static final Path HOME = Path.of(System.getProperty("tidemark.home", ""));
    private static final Path EXAMPLES = HOME.resolve("sql/examples");

    void run() throws Exception {
        // In a checkout, the first call may build the command.
        seconds("check");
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
        ProcessBuilder builder =
                new ProcessBuilder(
                                HOME.resolve("bin/tidemark").toString(),
                                command,
                                EXAMPLES.resolve("from-file.sql").toString(),
                                "-D",
                                "READINGS=" + EXAMPLES.resolve("readings.jsonl"))
                        .redirectErrorStream(true);
        // JAVA_OPTS, such as a profiler's, are meant for the benchmark's own process.
        builder.environment().remove("JAVA_OPTS");
        Stopwatch stopwatch = Stopwatch.start();
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("tidemark " + command + " failed: " + output);
        }
        return stopwatch.seconds();
    }
}
