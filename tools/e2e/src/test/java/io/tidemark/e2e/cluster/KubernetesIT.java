package io.tidemark.e2e.cluster;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.settings.OptionValues;
import io.tidemark.common.settings.Settings;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.FlinkCluster;
import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manifests in k8s/, on a real API server with the operator's CRDs. */
public class KubernetesIT {
    private static final Path K8S = Project.HOME.resolve("k8s");
    private static final List<String> JOBS = List.of("ingest", "watermark", "window", "merge");

    @TempDir static Path shared;
    @TempDir Path folder;
    private static ApiServer api;

    @BeforeAll
    static void startApiServer() throws Exception {
        Path crds =
                Installed.folder(
                        "FLINK_OPERATOR_CRDS",
                        "the folder 'crds' of the Flink Kubernetes operator's Helm chart");
        api = new ApiServer(shared);
        api.awaitReady();
        api.kubectl("create", "-f", crds.toString()).lines();
        Eventually.holds(() -> api.kubectl("get", "flinkdeployments").lines());
    }

    @AfterAll
    static void stopApiServer() throws InterruptedException {
        if (api != null) {
            api.close();
        }
    }

    private static Outcome validate(String... source) throws Exception {
        return api.kubectl(
                Stream.concat(
                                Stream.of("apply", "--dry-run=server", "--validate=strict"),
                                Stream.of(source))
                        .toArray(String[]::new));
    }

    private static String render(Path kustomization) throws Exception {
        return String.join("\n", api.kubectl("kustomize", kustomization.toString()).lines());
    }

    private static Set<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(toSet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"base", "overlays/minio", "overlays/production"})
    void theManifestsPassStrictValidationAndNameOnlyKnownSettings(String name) throws Exception {
        assertThat(validate("-k", K8S.resolve(name).toString()).lines())
                .filteredOn(line -> line.startsWith("flinkdeployment"))
                .hasSize(4);

        String rendered = render(K8S.resolve(name));
        Path misspelt =
                Files.writeString(
                        folder.resolve("misspelt.yaml"),
                        rendered.replace("upgradeMode", "upgradeMod"));
        assertThat(validate("-f", misspelt.toString()).err())
                .contains("unknown field \"spec.job.upgradeMod\"");

        // Nothing else would notice a misspelt key. The operator's and the plugins' are not in
        // these jars.
        Set<String> known = new HashSet<>(OptionValues.keys(Settings.ALL));
        for (Class<?> options :
                List.of(
                        CheckpointingOptions.class,
                        HighAvailabilityOptions.class,
                        PipelineOptions.class,
                        StateBackendOptions.class)) {
            for (Field field : options.getFields()) {
                if (field.get(null) instanceof ConfigOption<?> option) {
                    known.add(option.key());
                }
            }
        }
        assertThat(
                        matches(
                                "(?m)^    ((?!kubernetes.operator|s3|metrics)[a-z-]+\\.[\\w.-]+):",
                                rendered))
                .hasSizeGreaterThan(9)
                .isSubsetOf(known);
    }

    @Test
    void anEditOfAScriptChangesOnlyItsOwnDeployment() throws Exception {
        FileUtils.copyDirectory(K8S.toFile(), folder.resolve("k8s").toFile());
        FileUtils.copyDirectory(Project.SQL.toFile(), folder.resolve("sql").toFile());
        Files.writeString(
                folder.resolve("sql/window.sql"), "-- edited\n", StandardOpenOption.APPEND);
        String mounted = "configMap:\\s+name: (\\S+)";

        Set<String> changed = matches(mounted, render(folder.resolve("k8s/overlays/production")));
        changed.removeAll(matches(mounted, render(K8S.resolve("overlays/production"))));

        assertThat(changed).singleElement().asString().startsWith("tidemark-window-sql-");
    }

    @Test
    @Tag("long")
    void anEditIsAppliedOnlyIfItFitsTheDeployedScript() throws Exception {
        String script = Files.readString(Path.of(Project.script("window")));
        Path deployed = folder.resolve("deployed.sql");
        Map<String, String> variables = new HashMap<>(api.variables());
        variables.put("DEPLOYED", deployed.toString());
        variables.put("BROKERS", Servers.kafka());
        Cli.run(
                        folder,
                        """
                        CREATE DATABASE topics WITH ('connector' = 'changelog');
                        CREATE TABLE topics.meters_ordered (PRIMARY KEY (meter_id, ts) NOT ENFORCED)
                        AS SELECT 1 AS meter_id, TIMESTAMP '2025-01-01 00:00:00.000' AS ts, 220E0 AS voltage, CAST('x' AS STRING) AS location;
                        """,
                        "-D",
                        "tidemark.kafka=" + Servers.kafka())
                .lines();

        Files.writeString(deployed, script.replace("INTERVAL(10m)", "INTERVAL(5m)"));
        Outcome refused = ManualCommand.CHECK_AND_APPLY.run(folder, variables);
        assertThat(refused.status()).isNotZero();
        assertThat(refused.out() + refused.err())
                .contains("the window was")
                .doesNotContain("flinkdeployment");

        Files.writeString(deployed, script);
        assertThat(ManualCommand.CHECK_AND_APPLY.run(folder, variables).lines())
                .filteredOn(line -> line.startsWith("flinkdeployment"))
                .hasSize(4);
    }

    @Test
    void eachAlertFiresOnItsFault() throws Exception {
        Path cases = Project.HOME.resolve("tools/e2e/src/test/resources/alerts-test.yaml");
        try (Child promtool =
                new Child(
                        folder,
                        Map.of(),
                        List.of(ApiServer.tool("promtool"), "test", "rules", cases.toString()))) {
            assertThat(promtool.outcome().lines()).anyMatch(line -> line.contains("SUCCESS"));
        }
        assertThat(matches("alertname: (\\w+)", Files.readString(cases)))
                .isEqualTo(matches("alert: (\\w+)", Files.readString(K8S.resolve("alerts.yaml"))));
    }

    @Test
    @Tag("long")
    void theJobsRunAsTheManifestsSayAndOneOutlivesItsJobManager() throws Exception {
        Path bucket = Files.createDirectories(folder.resolve("minio/tidemark"));
        String storage = "127.0.0.1:" + Ports.free();
        Files.write(
                folder.resolve("credentials.env"),
                List.of(
                        "DB_USER=" + Servers.GUARDED_USER,
                        "DB_PASSWORD=" + Servers.PASSWORD,
                        "DW_USER=" + Servers.GUARDED_USER,
                        "DW_PASSWORD=" + Servers.PASSWORD,
                        "AWS_ACCESS_KEY_ID=tidemark",
                        "AWS_SECRET_ACCESS_KEY=" + Servers.PASSWORD));
        ManualCommand.KUBECTL_SECRET.run(folder, api.variables()).lines();
        ManualCommand.KUBECTL_APPLY.run(folder, api.variables()).lines();
        Map<String, Deployment> jobs = new LinkedHashMap<>();
        try (Child minio =
                        new Child(
                                folder,
                                Map.of(
                                        "HOME",
                                        folder.toString(),
                                        "MINIO_ROOT_USER",
                                        "tidemark",
                                        "MINIO_ROOT_PASSWORD",
                                        Servers.PASSWORD,
                                        "MINIO_BROWSER",
                                        "off",
                                        "MINIO_UPDATE",
                                        "off"),
                                List.of(
                                        ApiServer.tool("minio"),
                                        "server",
                                        "--address",
                                        storage,
                                        "minio"));
                MeterPipeline pipeline = new MeterPipeline(folder, 30)) {
            Map<String, String> addresses =
                    Map.of(
                            "kafka:9092",
                            pipeline.kafkaAddress(),
                            "http://minio:9000",
                            "http://" + storage,
                            "jdbc:postgresql://postgres:5432/plant",
                            pipeline.database().url());
            Map<String, String> image =
                    Map.of(
                            "FLINK_PLUGINS_DIR",
                            plugins().toString(),
                            "AWS_REGION",
                            "us-east-1",
                            "AWS_EC2_METADATA_DISABLED",
                            "true");
            for (String job : JOBS) {
                jobs.put(
                        job,
                        new Deployment(
                                api, "tidemark-" + job, folder.resolve(job), addresses, image));
            }
            Eventually.holds(
                    Duration.ofMinutes(6),
                    () -> {
                        for (Deployment job : jobs.values()) {
                            job.demandAlive();
                        }
                        assertThat(pipeline.database().number("SELECT count(*) FROM voltage_10m"))
                                .isEqualTo(36);
                    });
            Deployment window = jobs.get("window");
            assertThat(
                            Cli.call("status", "meters-window", "--cluster", window.cluster().url())
                                    .lines())
                    .hasSize(3);
            assertThat(
                            matches(
                                    "(flink_\\w+)",
                                    window.scrape()
                                            + jobs.get("ingest").scrape()
                                            + jobs.get("merge").scrape()))
                    .containsAll(
                            matches("(flink_\\w+)", Files.readString(K8S.resolve("alerts.yaml"))));

            window.replaceJobManager();
            pipeline.database()
                    .execute("UPDATE meters SET voltage = 1 WHERE ts = '2025-01-01 00:05'");
            pipeline.finishLoad();

            Eventually.holds(Duration.ofMinutes(4), pipeline::assertTargetEqualsBatchAnswer);
            assertThat(window.cluster().log())
                    .containsPattern(
                            "Restoring job \\w+ from Checkpoint \\d+ .* located at"
                                    + " s3p://tidemark/window/checkpoints");
            Eventually.holds(
                    () -> {
                        try (Stream<Path> files = Files.walk(bucket)) {
                            assertThat(files.map(file -> bucket.relativize(file).toString()))
                                    .anyMatch(file -> file.matches("window/rejects/part-.*jsonl"));
                        }
                    });
            for (Deployment job : jobs.values()) {
                assertThat(job.cluster().log().lines())
                        .noneMatch(line -> line.contains(Servers.PASSWORD));
            }
        } finally {
            IOUtils.closeAll(jobs.values());
        }
    }

    /** Those of the image that k8s/Dockerfile describes. */
    private Path plugins() throws IOException {
        Path plugins = folder.resolve("plugins");
        FileUtils.copyDirectory(
                Project.HOME.resolve("tools/e2e/target/plugins").toFile(), plugins.toFile());
        FileUtils.copyDirectoryToDirectory(
                FlinkCluster.home().resolve("plugins/metrics-prometheus").toFile(),
                plugins.toFile());
        return plugins;
    }
}
