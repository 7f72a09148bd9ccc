package io.tidemark.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.FlinkCluster;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SlowWriters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The job jars, with plain {@code flink run} on a stock distribution. */
@Order(1)
public class ClusterIT {
    @TempDir Path folder;

    private static String jar(String job) {
        return Project.jar(job).toString();
    }

    private static String find(String pattern, Outcome outcome) {
        Matcher matcher = Pattern.compile(pattern).matcher(String.join("\n", outcome.lines()));
        assertThat(matcher.find()).as(outcome.out()).isTrue();
        return matcher.group(1);
    }

    private static void submit(FlinkCluster cluster, MeterPipeline pipeline, String job)
            throws Exception {
        cluster.flink(
                        pipeline.environment(),
                        "run",
                        "-d",
                        jar(job),
                        Project.script(job),
                        "-D",
                        pipeline.kafkaSetting())
                .lines();
    }

    @Test
    void thePipelineRunsAndItsWindowJobResumesFromASavepointWithItsWindowsOpen() throws Exception {
        try (FlinkCluster cluster = new FlinkCluster(folder.resolve("flink"), Map.of(), Map.of());
                MeterPipeline pipeline = new MeterPipeline(folder, 30)) {
            cluster.startSession();
            submit(cluster, pipeline, "ingest");
            submit(cluster, pipeline, "watermark");
            Map<String, String> variables = new HashMap<>(pipeline.environment());
            variables.put("BROKERS", pipeline.kafkaAddress());
            variables.put("SAVEPOINTS", folder.resolve("savepoints").toString());
            variables.put(
                    "JOB_ID",
                    find("JobID (\\w+)", cluster.flink(variables, ManualCommand.FLINK_RUN)));
            submit(cluster, pipeline, "merge");
            // The snapshot fills twelve windows in each of three cities. The last are still open.
            Eventually.holds(
                    () ->
                            assertThat(
                                            pipeline.database()
                                                    .number("SELECT count(*) FROM voltage_10m"))
                                    .isEqualTo(36));

            String savepoint =
                    find("Path: (\\S+)", cluster.flink(variables, ManualCommand.FLINK_STOP));
            variables.put("SAVEPOINT", savepoint);
            assertThat(pipeline.topic("voltage_10m").table()).hasSize(36);
            Path edited =
                    Files.writeString(
                            folder.resolve("window.sql"),
                            Files.readString(Path.of(Project.script("window")))
                                    .replace("INTERVAL(10m)", "INTERVAL(5m)"));
            assertThat(
                            cluster.flink(
                                            pipeline.environment(),
                                            "run",
                                            "-d",
                                            "-s",
                                            savepoint,
                                            jar("window"),
                                            edited.toString(),
                                            "-D",
                                            pipeline.kafkaSetting())
                                    .err())
                    .contains("the window was", "--rebuild ", "--from-now ");

            try (SlowWriters load = pipeline.startLoad(Duration.ZERO)) {
                cluster.flink(variables, ManualCommand.FLINK_RESUME).lines();
                Eventually.holds(
                        () ->
                                assertThat(
                                                pipeline.database()
                                                        .number("SELECT count(*) FROM voltage_10m"))
                                        .isGreaterThan(36));
            }
            pipeline.finishLoad();

            Eventually.holds(pipeline::assertTargetEqualsBatchAnswer);
            assertThat(pipeline.topic("voltage_10m").table())
                    .as("no result was sent twice, as a fresh start would")
                    .hasSize((int) pipeline.database().number("SELECT count(*) FROM voltage_10m"));
            assertThat(cluster.log())
                    .contains("from savepoint " + savepoint)
                    .doesNotContain(Servers.PASSWORD);
            assertThat(
                            cluster.flink(
                                            Map.of(),
                                            "run",
                                            jar("merge"),
                                            Project.script("window"),
                                            "-D",
                                            pipeline.kafkaSetting())
                                    .err())
                    .contains("window.sql:", "tidemark-window.jar");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ingest, ingest.IngestJob, 1",
        "watermark, watermark.WatermarkJob, 1",
        "window, window.WindowJob, 1",
        "merge, merge.MergeJob, 1",
        "all, common.launch.ClusterJob, 4"
    })
    void eachJarHasItsMainClassAndNeitherFlinkNorAServer(String job, String main, int jobs)
            throws IOException {
        try (JarFile jar = new JarFile(jar(job))) {
            List<String> entries = jar.stream().map(JarEntry::getName).toList();

            assertThat(jar.getManifest().getMainAttributes().getValue("Main-Class"))
                    .isEqualTo("io.tidemark." + main);
            assertThat(entries)
                    .filteredOn(
                            name ->
                                    name.matches(
                                            "io/tidemark/(ingest|watermark|window|merge)/\\w+Job.class"))
                    .hasSize(jobs);
            assertThat(entries)
                    .noneMatch(
                            name ->
                                    name.matches(
                                            "(org/apache/flink/(runtime|table/api|table/planner|api/common)|kafka/server|io/zonky)/.*class"));
        }
    }
}
