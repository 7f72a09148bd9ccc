package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo, as a newcomer first runs it: from the release archive, or from a fresh clone. */
@Order(1)
public class DemoIT {
    /** The repository is made from the working tree, so that uncommitted edits count too. */
    private static final String CLONE =
            """
            export GIT_DIR=$PWD/origin.git && git init -q --bare
            git --work-tree="$PROJECT" add -A
            git --work-tree="$PROJECT" -c user.name=test -c user.email=test@example.com commit -qm test
            unset GIT_DIR && git clone -q "file://$PWD/origin.git" 'my projects/tidemark'
            """;

    @TempDir Path folder;

    @Test
    void theArchiveRunsItForAnOrdinaryUserWithoutMaven() throws Exception {
        try (Child demo =
                shell(
                        """
                        cp "$PROJECT/target/tidemark-0.1.0.tar.gz" .
                        mkdir 'my tools' && printf '#!/bin/sh\\nexit 99\\n' > 'my tools/mvn' && chmod +x 'my tools/mvn'
                        as=()
                        if [[ $(id -u) == 0 ]]; then
                          chown -R nobody . && as=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
                        fi
                        "${as[@]}" tar -xzf tidemark-0.1.0.tar.gz -C 'my tools'
                        chmod -R a-w 'my tools/tidemark-0.1.0' && trap "chmod -R u+w 'my tools'" EXIT
                        ls 'my tools'/tidemark-0.1.0/{jars/tidemark-{ingest,watermark,window,merge,all}.jar,k8s/Dockerfile,docs/runbook.md}
                        HOME=$PWD PATH="$PWD/my tools:$PATH" "${as[@]}" 'my tools/tidemark-0.1.0'/$COMMAND
                        """,
                        ManualCommand.DEMO)) {
            assertThat(demo.outcome().lines())
                    .anyMatch(line -> line.startsWith("Alerts"))
                    .last()
                    .isEqualTo("55 of 55 windows match PostgreSQL's GROUP BY over the source.");
        }
        Child.assertNothingIsLeftOf(folder);
        assertThat(Files.size(folder.resolve("tidemark-0.1.0.tar.gz"))).isLessThan(250_000_000);
    }

    @Test
    @Tag("long")
    void aCloneBuildsItselfAndGoesOnLiveWithAPageWhereAnAlertIsWithdrawn() throws Exception {
        try (Child demo =
                shell(CLONE + "exec 'my projects/tidemark'/$COMMAND", ManualCommand.DEMO_LIVE)) {
            Eventually.holds(
                    Duration.ofMinutes(8), () -> assertThat(demo.err()).contains("until Ctrl-C"));
            String page =
                    demo.out()
                            .lines()
                            .findFirst()
                            .orElseThrow()
                            .replaceAll("The live page is at |#.*", "");
            try (Cli alerts =
                    Cli.begin(
                            "subscribe",
                            "voltage_alerts",
                            "-D",
                            "td.connect.type=ws",
                            "-D",
                            "bootstrap.servers=" + page,
                            "-D",
                            "auto.offset.reset=latest")) {
                alerts.until(() -> assertThat(alerts.out()).contains("\n-D"));
            }
            assertThat(demo.interrupt().lines())
                    .last()
                    .asString()
                    .startsWith("55 of 55 windows match");
        }
        Child.assertNothingIsLeftOf(folder);
    }

    @Test
    @Tag("long")
    void anInterruptedDemoCleansUpToo() throws Exception {
        try (Child demo = Child.tidemark(folder, Map.of(), "demo")) {
            Eventually.holds(() -> assertThat(demo.err()).contains("Now writing live"));

            assertThat(demo.interrupt().status()).isEqualTo(130);
        }
        Child.assertNothingIsLeftOf(folder);
    }

    @Test
    @Tag("long")
    void aCloneBuildsTheJobJarsAndTheArchive() throws Exception {
        try (Child build =
                shell(CLONE + "cd 'my projects/tidemark' && $COMMAND", ManualCommand.PACKAGE)) {
            build.outcome().lines();
        }
        assertThat(folder.resolve("my projects/tidemark/target"))
                .isDirectoryContaining("glob:**/tidemark-all.jar")
                .isDirectoryContaining("glob:**/tidemark-*.tar.gz");
    }

    private Child shell(String script, ManualCommand command) throws IOException {
        return new Child(
                folder,
                Map.of(
                        "PROJECT",
                        Project.HOME.toString(),
                        "COMMAND",
                        command.text(),
                        "MAVEN_OPTS",
                        Child.QUICK_START,
                        "JAVA_OPTS",
                        Child.javaOptionsIn(folder)),
                List.of("bash", "-euc", script));
    }
}
