package io.tidemark.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.awaitility.core.ThrowingRunnable;

/** The four jobs of the scripts in sql/, each in a process of its own. */
final class Jobs implements AutoCloseable {
    static final List<String> NAMES = List.of("ingest", "watermark", "window", "merge");

    /** A database gives a frozen client a minute before it frees its locks. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Path folder;
    private final MeterPipeline pipeline;
    private final Path mergeScript;
    private final Map<String, Child> running = new HashMap<>();
    private final Map<String, Path> states = new HashMap<>();
    private final List<Child> paused = new ArrayList<>();
    private int takeOvers;

    Jobs(Path folder, MeterPipeline pipeline, Path mergeScript) {
        this.folder = folder;
        this.pipeline = pipeline;
        this.mergeScript = mergeScript;
        NAMES.forEach(job -> states.put(job, folder.resolve(job)));
    }

    /** Starts or resumes those that do not run. */
    void startMissing() throws IOException {
        for (String job : NAMES) {
            if (!running.containsKey(job)) {
                Map<String, String> environment = new HashMap<>(pipeline.environment());
                environment.put("TIDEMARK_LOG", log(job).toString());
                running.put(
                        job,
                        Child.tidemark(
                                folder,
                                environment,
                                "run",
                                job.equals("merge") ? mergeScript.toString() : Project.script(job),
                                "--state",
                                states.get(job).toString(),
                                "-D",
                                pipeline.kafkaSetting(),
                                "-D",
                                "parallelism.default=2",
                                "-D",
                                "restart-strategy.exponential-delay.max-backoff=2s",
                                // A copy of such a checkpoint refers to no file of the original.
                                "-D",
                                "execution.checkpointing.incremental=false"));
            }
        }
    }

    Path log(String job) {
        return Path.of(states.get(job) + ".log");
    }

    void kill(String job) throws InterruptedException {
        running.remove(job).kill();
    }

    /** Its successor gets a copy of its state, since the frozen process still holds the lock. */
    void pause(String job) throws IOException, InterruptedException {
        Child frozen = running.remove(job);
        paused.add(frozen);
        frozen.pause();
        Path copy = folder.resolve(Servers.freshName(job));
        FileUtils.copyDirectory(states.put(job, copy).toFile(), copy.toFile());
    }

    /** Each must stop by itself, and say why. Gives whether there were any. */
    boolean wakePaused() throws IOException, InterruptedException {
        for (Child old : paused) {
            old.wake();
        }
        for (Child old : paused) {
            assertThat(old.outcome().error(1))
                    .containsAnyOf("newer instance", "newer commits", "slot");
        }
        boolean any = !paused.isEmpty();
        paused.clear();
        return any;
    }

    /** How often a woken job restarted, and on its way out took a quiet sink from its successor. */
    int takeOvers() {
        return takeOvers;
    }

    void until(ThrowingRunnable assertion) {
        Eventually.holds(
                PATIENCE,
                () -> {
                    for (String job : NAMES) {
                        if (!running.get(job).isAlive()) {
                            String said = running.remove(job).err();
                            if (!said.contains("a newer instance")) {
                                throw new IllegalStateException("Job " + job + " ended: " + said);
                            }
                            takeOvers++;
                            startMissing();
                        }
                    }
                    assertion.run();
                });
    }

    Outcome stop(String job) throws IOException, InterruptedException {
        return running.remove(job).interrupt();
    }

    @Override
    public void close() throws InterruptedException {
        for (Child job : Stream.concat(running.values().stream(), paused.stream()).toList()) {
            job.kill();
        }
    }
}
