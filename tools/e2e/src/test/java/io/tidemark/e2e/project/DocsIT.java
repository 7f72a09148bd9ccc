package io.tidemark.e2e.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.changelog.ChangelogConnector;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.settings.OptionValues;
import io.tidemark.common.settings.Settings;
import io.tidemark.e2e.capture.TriggersIT;
import io.tidemark.e2e.cli.BenchIT;
import io.tidemark.e2e.cli.CommandsIT;
import io.tidemark.e2e.cli.DemoIT;
import io.tidemark.e2e.cli.InitIT;
import io.tidemark.e2e.cluster.ClusterIT;
import io.tidemark.e2e.cluster.KubernetesIT;
import io.tidemark.e2e.cluster.OperationsIT;
import io.tidemark.e2e.plan.AdviceIT;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.topics.AlertsIT;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the manual true. */
class DocsIT {
    /** The commands that the docs show and that need servers, with the test that runs each. */
    private static final Map<String, Class<?>> RUN_ELSEWHERE =
            Map.ofEntries(
                    Map.entry("bin/tidemark demo", DemoIT.class),
                    Map.entry("bin/tidemark demo --live", DemoIT.class),
                    Map.entry("bin/tidemark sandbox --state sandbox", CommandsIT.class),
                    Map.entry(
                            "bin/tidemark run sql/ingest.sql sql/watermark.sql sql/window.sql"
                                    + " sql/merge.sql --state state",
                            CommandsIT.class),
                    Map.entry(
                            "bin/tidemark capture install --print sql/capture/trigger.sql",
                            TriggersIT.class),
                    Map.entry(
                            "bin/tidemark capture remove sql/capture/trigger.sql",
                            TriggersIT.class),
                    Map.entry("bin/tidemark run sql/alerts.sql", AlertsIT.class),
                    Map.entry("bin/tidemark subscribe voltage_alerts --output csv", AlertsIT.class),
                    Map.entry(
                            "bin/tidemark subscribe voltage_alerts -D group.id=archive --to"
                                    + " alerts.csv --until-end",
                            AlertsIT.class),
                    Map.entry("bin/tidemark serve", AlertsIT.class),
                    Map.entry(
                            "bin/tidemark verify sql/ingest.sql sql/watermark.sql sql/window.sql"
                                    + " sql/merge.sql",
                            OperationsIT.class),
                    Map.entry("bin/bench", BenchIT.class),
                    Map.entry("bin/bench --quick --json figures.json", BenchIT.class),
                    Map.entry("bin/tidemark check pipeline/*.sql", InitIT.class),
                    Map.entry(
                            "bin/tidemark run pipeline/*.sql --state state -D"
                                    + " tidemark.kafka=$BROKERS",
                            InitIT.class),
                    Map.entry(
                            "bin/tidemark verify pipeline/*.sql -D tidemark.kafka=$BROKERS",
                            InitIT.class),
                    Map.entry(
                            "bin/tidemark init $DB_URL $TABLE --user $DB_USER --to pipeline",
                            InitIT.class),
                    Map.entry(
                            "bin/tidemark submit --cluster $CLUSTER sql/ingest.sql"
                                    + " sql/watermark.sql sql/window.sql sql/merge.sql -D"
                                    + " tidemark.kafka=$BROKERS",
                            OperationsIT.class),
                    Map.entry("bin/tidemark status --cluster $CLUSTER", OperationsIT.class),
                    Map.entry(
                            "bin/tidemark upgrade --cluster $CLUSTER sql/window.sql -D"
                                    + " parallelism.default=2",
                            OperationsIT.class),
                    Map.entry(
                            "bin/tidemark upgrade --cluster $CLUSTER $SCRIPT --rebuild $STREAM",
                            OperationsIT.class),
                    Map.entry(
                            "bin/tidemark savepoint --cluster $CLUSTER meters-window",
                            OperationsIT.class),
                    Map.entry(
                            "bin/tidemark stop --cluster $CLUSTER meters-window",
                            OperationsIT.class),
                    Map.entry(
                            "bin/tidemark submit --cluster $CLUSTER sql/window.sql --from-savepoint"
                                    + " $SAVEPOINT -D tidemark.kafka=$BROKERS",
                            OperationsIT.class),
                    Map.entry("bin/tidemark capture remove sql/ingest.sql", OperationsIT.class),
                    Map.entry(
                            "kubectl -n tidemark create secret generic tidemark-credentials"
                                    + " --from-env-file=credentials.env",
                            KubernetesIT.class),
                    Map.entry("kubectl apply -k k8s/overlays/minio", KubernetesIT.class),
                    Map.entry(
                            "bin/tidemark check sql/window.sql --against $DEPLOYED && kubectl apply"
                                    + " -k k8s/overlays/minio",
                            AdviceIT.class),
                    Map.entry(
                            "flink run -d target/tidemark-window.jar sql/window.sql -D"
                                    + " tidemark.kafka=$BROKERS",
                            ClusterIT.class),
                    Map.entry("flink stop -p $SAVEPOINTS $JOB_ID", ClusterIT.class),
                    Map.entry(
                            "flink run -d -s $SAVEPOINT -p 2 target/tidemark-window.jar"
                                    + " sql/window.sql -D tidemark.kafka=$BROKERS",
                            ClusterIT.class));

    /** The build that is running this test. */
    private static final Set<String> THIS_BUILD = Set.of("bin/test", "mvn package -DskipTests");

    @TempDir Path folder;

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Project.HOME.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md").map(Project.HOME::resolve),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    private static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static List<String> blocks(String language) throws IOException {
        List<String> blocks = new ArrayList<>();
        for (Path page : pages()) {
            blocks.addAll(matches("(?s)```" + language + "\n(.*?)```", Files.readString(page)));
        }
        return blocks;
    }

    private Outcome shell(String command) throws Exception {
        try (Child child =
                new Child(
                        folder,
                        Map.of("PROJECT", Project.HOME.toString()),
                        List.of("bash", "-c", "cd \"$PROJECT\" && " + command))) {
            return child.outcome();
        }
    }

    @Test
    void everyCommandShownIsRun() throws Exception {
        List<String> commands =
                blocks("sh").stream()
                        .flatMap(String::lines)
                        .map(line -> line.replaceFirst(" +#.*", ""))
                        .toList();

        assertThat(commands).containsAll(RUN_ELSEWHERE.keySet());
        for (String command : commands) {
            if (!RUN_ELSEWHERE.containsKey(command) && !THIS_BUILD.contains(command)) {
                assertThat(shell(command).lines()).as(command).isNotEmpty();
            }
        }
    }

    @Test
    void theExampleOnAFileGivesTheCorrectedTable() {
        assertThat(
                        Cli.call(
                                        "run",
                                        Project.script("examples/from-file"),
                                        "-D",
                                        "READINGS="
                                                + Project.SQL.resolve("examples/readings.jsonl"))
                                .lines())
                .containsExactly(
                        "ts                   location  readings  voltage  peak",
                        "-------------------  --------  --------  -------  -----",
                        "2025-06-01 08:00:00  北京      2         220.0    221.0",
                        "2025-06-01 08:00:00  天津      1         218.5    218.5",
                        "2025-06-01 08:10:00  北京      1         220.5    220.5");
    }

    @Test
    void everyStatementShownIsOneThatTheDemoRuns() throws IOException {
        assertThat(
                        Files.readString(Path.of(Project.script("watermark")))
                                + Files.readString(Path.of(Project.script("window")))
                                + Files.readString(Path.of(Project.script("alerts"))))
                .contains(
                        blocks("sql").stream()
                                .flatMap(block -> Stream.of(block.strip().split("\n\n")))
                                .toList());
    }

    @Test
    void theTablesOfOptionsAndSettingsAreComplete() throws IOException {
        for (Connector connector :
                List.of(
                        new io.tidemark.ingest.CaptureConnector(),
                        new ChangelogConnector(),
                        new io.tidemark.merge.MergeConnector())) {
            String page =
                    Files.readString(Project.HOME.resolve("docs/" + connector.name() + ".md"));
            String table = matches("(?s)(\\| Option .*?)\n\n", page).get(0);
            assertThat(matches("(?m)^\\| `([a-z-]+)`", table))
                    .containsExactlyInAnyOrderElementsOf(OptionValues.keys(connector.options()));
        }
        assertThat(
                        matches(
                                "(?m)^\\| `(tidemark\\.[a-z.-]+)`",
                                Files.readString(Project.HOME.resolve("docs/scripts.md"))))
                .containsExactlyInAnyOrderElementsOf(OptionValues.keys(Settings.ALL));
    }

    @Test
    void theTableOfMetricsHasEveryCount() throws IOException {
        assertThat(
                        matches(
                                "(?m)^\\| `(\\w+)`",
                                Files.readString(Project.HOME.resolve("docs/metrics.md"))))
                .containsAll(Stream.of(StreamCounter.values()).map(StreamCounter::metric).toList());
    }

    @Test
    void theSummaryShownIsThatOfTheExample() throws Exception {
        assertThat(blocks("text"))
                .contains(
                        Cli.call(
                                        "run",
                                        Project.script("examples/from-file"),
                                        "-D",
                                        "READINGS="
                                                + Project.SQL.resolve("examples/readings.jsonl"))
                                .err());
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        for (Path page : pages()) {
            assertThat(matches("]\\(([^)#]+)", Files.readString(page)))
                    .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
        }
    }
}
