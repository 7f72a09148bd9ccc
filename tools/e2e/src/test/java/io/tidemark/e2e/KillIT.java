package io.tidemark.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SlowWriters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts in sql/ as four processes, each killed in mid-flow. */
class KillIT {
    private static final List<String> JOBS = List.of("ingest", "watermark", "window", "merge");

    @TempDir Path folder;
    private final Map<String, Child> running = new HashMap<>();

    @AfterEach
    void endJobs() throws InterruptedException {
        for (Child job : running.values()) {
            job.kill();
        }
    }

    private void start(String job, MeterPipeline pipeline) throws IOException {
        Map<String, String> environment = new HashMap<>(pipeline.environment());
        environment.put("TIDEMARK_LOG", folder.resolve(job + ".log").toString());
        running.put(
                job,
                Child.tidemark(
                        folder,
                        environment,
                        "run",
                        Project.script(job),
                        "--state",
                        "state",
                        "-D",
                        pipeline.kafkaSetting(),
                        "-D",
                        "parallelism.default=2"));
    }

    private void until(org.awaitility.core.ThrowingRunnable assertion) {
        Eventually.holds(
                () -> {
                    for (Child job : running.values()) {
                        if (!job.isAlive()) {
                            throw new IllegalStateException("A job ended: " + job.err());
                        }
                    }
                    assertion.run();
                });
    }

    @Test
    void theTargetEqualsTheBatchAnswerAfterEachJobWasKilledTwice() throws Exception {
        try (MeterPipeline pipeline = new MeterPipeline(folder)) {
            try (SlowWriters load = pipeline.startLoad()) {
                for (String job : JOBS) {
                    start(job, pipeline);
                }
                until(() -> assertThat(pipeline.commits()).isPositive());
                for (String job :
                        List.of(
                                "ingest",
                                "watermark",
                                "window",
                                "merge",
                                "window",
                                "ingest",
                                "merge",
                                "watermark")) {
                    running.get(job).kill();
                    start(job, pipeline);
                    awaitFlow(pipeline);
                    assertThat(running.get(job).err()).contains("resuming from");
                }
            }
            pipeline.finishLoad();
            until(pipeline::assertTargetEqualsBatchAnswer);

            // Each of these fails on a message that is repeated, or that follows a lost one.
            assertThat(pipeline.topic("meters").table())
                    .hasSize((int) pipeline.database().number("SELECT count(*) FROM meters"));
            assertThat(pipeline.topic("meters_ordered").table())
                    .as("all but the row that closed the last window")
                    .isEqualTo(
                            pipeline.topic("meters").table().stream()
                                    .filter(row -> !row.contains("2025-01-02"))
                                    .toList());
            assertThat(pipeline.topic("voltage_10m").table())
                    .hasSize((int) pipeline.database().number("SELECT count(*) FROM voltage_10m"));
            until(
                    () ->
                            assertThat(
                                            pipeline.database()
                                                    .number(
                                                            "SELECT sum(changes) FROM"
                                                                + " tidemark_commits WHERE target ="
                                                                + " 'voltage_10m'"))
                                    .isEqualTo(changesIn(pipeline, "voltage_10m")));
            Map<String, String> inputs = Map.of("watermark", "meters", "window", "meters_ordered");
            for (String job : JOBS) {
                Outcome stopped = running.remove(job).interrupt();
                if (inputs.containsKey(job)) {
                    assertThat(stopped.err())
                            .as("the counts survived the kills")
                            .contains(
                                    String.format(
                                            Locale.ROOT,
                                            "': %,d in",
                                            changesIn(pipeline, inputs.get(job))));
                }
                assertThat(stopped.status()).isZero();
                assertThat(stopped.err()).contains("stopped with savepoint");
                assertThat(Files.readString(folder.resolve(job + ".log")))
                        .contains("Completed checkpoint")
                        .doesNotContain(Servers.PASSWORD);
            }
        }
    }

    private static long changesIn(MeterPipeline pipeline, String topic) {
        return pipeline.topic(topic).read().stream()
                .filter(message -> message.value() != null)
                .count();
    }

    /** Waits until a change that is made now has gone through all four jobs. */
    private void awaitFlow(MeterPipeline pipeline) throws SQLException {
        String city = Servers.freshName("probe");
        pipeline.database()
                .execute(
                        "INSERT INTO meters SELECT max(meter_id) + 100, '2025-01-01', 1, '"
                                + city
                                + "' FROM meters");
        until(
                () ->
                        assertThat(pipeline.database().rows("SELECT location FROM voltage_10m"))
                                .contains(city));
    }
}
