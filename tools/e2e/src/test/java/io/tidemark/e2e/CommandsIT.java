package io.tidemark.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Project;
import io.tidemark.sandbox.ClickHouseServer;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands as users start them, through bin/. */
class CommandsIT {
    @TempDir Path folder;

    /** PostgreSQL detaches from its parent, but its command line names its folder. */
    private void assertNothingIsLeft() throws IOException {
        assertThat(
                        ProcessHandle.allProcesses()
                                .flatMap(process -> process.info().commandLine().stream()))
                .noneMatch(command -> command.contains(folder.toString()));
        try (Stream<Path> left = Files.list(folder.resolve("tmp"))) {
            assertThat(left.map(file -> file.getFileName().toString()))
                    .noneMatch(name -> name.matches("tidemark-\\d+.*"));
        }
    }

    @Test
    void theDemoMatchesEveryWindowAndCleansUp() throws Exception {
        try (Child demo = Child.tidemark(folder, Map.of(), "demo")) {
            assertThat(demo.outcome().lines())
                    .anyMatch(line -> line.startsWith("Alerts"))
                    .last()
                    .isEqualTo("54 of 54 windows match PostgreSQL's GROUP BY over the source.");
        }
        assertNothingIsLeft();
    }

    @Test
    void theLiveDemoGoesOnWithAPageWhereAnAlertIsWithdrawn() throws Exception {
        try (Child demo = Child.tidemark(folder, Map.of(), "demo", "--live")) {
            Eventually.holds(
                    Duration.ofMinutes(4), () -> assertThat(demo.err()).contains("until Ctrl-C"));
            String page =
                    demo.out()
                            .lines()
                            .findFirst()
                            .orElseThrow()
                            .replace("The live page is at ", "");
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
                    .startsWith("54 of 54 windows match");
        }
        assertNothingIsLeft();
    }

    @Test
    void anInterruptedDemoCleansUpToo() throws Exception {
        try (Child demo = Child.tidemark(folder, Map.of(), "demo")) {
            Eventually.holds(() -> assertThat(demo.err()).contains("Now writing live"));

            assertThat(demo.interrupt().status()).isEqualTo(130);
        }
        assertNothingIsLeft();
    }

    @Test
    void theSandboxRunsTheScriptsAndKeepsItsDataUnderState() throws Exception {
        String kafka = String.valueOf(Ports.free());
        String postgres = String.valueOf(Ports.free());
        String url = "jdbc:postgresql://127.0.0.1:" + postgres + "/postgres";
        for (int start = 1; start <= 2; start++) {
            try (Child sandbox =
                    Child.tidemark(
                            folder,
                            Map.of(),
                            "sandbox",
                            "--state",
                            "sandbox",
                            "--kafka-port",
                            kafka,
                            "--postgres-port",
                            postgres)) {
                Eventually.holds(
                        () ->
                                assertThat(sandbox.out())
                                        .contains("ready", "127.0.0.1:" + kafka, url));
                assertThat(Cli.call("sandbox", "--kafka-port", kafka).error(1))
                        .contains("in use", "--kafka-port");
                if (start == 1) {
                    try (Connection database = DriverManager.getConnection(url, "postgres", "")) {
                        Sql.execute(
                                database,
                                Files.readString(Project.SQL.resolve("postgres/meters.sql")));
                        Sql.execute(
                                database,
                                "INSERT INTO meters VALUES (0, '2025-01-01 01:00', 0, 'x')");
                    }
                }
                try (Connection database = DriverManager.getConnection(url, "postgres", "");
                        Child jobs =
                                Child.tidemark(
                                        folder,
                                        Map.of("DB_URL", url, "DW_URL", url),
                                        "run",
                                        Project.script("ingest"),
                                        Project.script("watermark"),
                                        Project.script("window"),
                                        Project.script("merge"),
                                        "--state",
                                        "state",
                                        "-D",
                                        "tidemark.kafka=127.0.0.1:" + kafka)) {
                    long readings = start;
                    Sql.execute(
                            database,
                            "INSERT INTO meters VALUES (?, '2025-01-01', 220, 'x')",
                            start);
                    Eventually.holds(
                            () ->
                                    assertThat(
                                                    Sql.list(
                                                            database,
                                                            "SELECT readings FROM voltage_10m",
                                                            row -> row.getLong(1)))
                                            .as(jobs.err())
                                            .containsExactly(readings));
                    assertThat(jobs.interrupt().status()).isZero();
                }
                assertThat(sandbox.interrupt().status()).isZero();
            }
        }
        assertNothingIsLeft();
    }

    @Test
    void theBenchmarkChecksBothContestants() throws Exception {
        try (Child bench =
                new Child(
                        folder,
                        Map.of(),
                        List.of(
                                Project.HOME.resolve("bin/bench").toString(),
                                "--changes",
                                "50000",
                                "--rows",
                                "20000",
                                "--methods",
                                "trigger",
                                "--rounds",
                                "1"))) {
            List<String> report = bench.outcome().lines();
            assertThat(report)
                    .filteredOn(line -> line.endsWith(" right"))
                    .hasSize(
                            29
                                    + (MySqlServer.isInstalled() ? 6 : 0)
                                    + (ClickHouseServer.isInstalled() ? 5 : 0));
            assertThat(report)
                    .filteredOn(line -> line.matches("(on|off) .*"))
                    .hasSize(4)
                    .allMatch(line -> line.matches(".* 0 +[\\d.]+"));
        }
    }
}
