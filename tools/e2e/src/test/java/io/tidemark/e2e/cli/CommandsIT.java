package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.sandbox.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands as users start them, through bin/. */
public class CommandsIT {
    @TempDir Path folder;

    @Test
    @Tag("long")
    void theSandboxRunsTheScriptsAndKeepsItsDataUnderState() throws Exception {
        String kafka = String.valueOf(Ports.free());
        String postgres = String.valueOf(Ports.free());
        String url = "jdbc:postgresql://127.0.0.1:" + postgres + "/postgres";
        Map<String, String> urls = Map.of("DB_URL", url, "DW_URL", url);
        String brokers = "tidemark.kafka=127.0.0.1:" + kafka;
        for (int start = 1; start <= 2; start++) {
            try (Child sandbox =
                    ManualCommand.SANDBOX.start(
                            folder, Map.of(), "--kafka-port", kafka, "--postgres-port", postgres)) {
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
                    assertThat(ManualCommand.CHECK_EXAMPLES.run(folder, urls).lines()).hasSize(4);
                }
                try (Connection database = DriverManager.getConnection(url, "postgres", "");
                        Child jobs =
                                ManualCommand.RUN_EXAMPLES.start(folder, urls, "-D", brokers)) {
                    long readings = start;
                    Sql.execute(
                            database,
                            "INSERT INTO meters VALUES (?, '2025-01-01', 220, 'x')",
                            start);
                    // The second window shows only once the table is at rest, and verify expects
                    // it.
                    Eventually.holds(
                            () ->
                                    assertThat(
                                                    Sql.list(
                                                            database,
                                                            "SELECT readings FROM voltage_10m ORDER"
                                                                    + " BY window_start",
                                                            row -> row.getLong(1)))
                                            .as(jobs.err())
                                            .containsExactly(readings, 1L));
                    for (Child servers : List.of(sandbox, jobs)) {
                        assertThat(servers.listeners())
                                .isNotEmpty()
                                .allMatch(
                                        address -> address.contains("0100007F:"), "is on loopback");
                    }
                    assertThat(jobs.interrupt().status()).isZero();
                    if (start == 2) {
                        Outcome verified =
                                ManualCommand.VERIFY_EXAMPLES.run(folder, urls, "-D", brokers);
                        assertThat(verified.status()).as(verified.toString()).isZero();
                    }
                }
                assertThat(sandbox.interrupt().status()).isZero();
            }
        }
        Child.assertNothingIsLeftOf(folder);
    }
}
