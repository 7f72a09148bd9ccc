package io.tidemark.e2e.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Served;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.examples.KafkaAlerts;
import io.tidemark.examples.WebSocketAlerts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** sql/alerts.sql, from PostgreSQL to every kind of subscriber. */
public class AlertsIT {
    private static final String KEY =
            "{\"window_start\":\"2025-06-01 08:00:00\",\"location\":\"北京\"";

    @TempDir Path folder;

    private Child example(Class<?> program, String address) throws IOException {
        return new Child(
                folder,
                Map.of("CLASSPATH", System.getProperty("java.class.path")),
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dfile.encoding=UTF-8",
                        program.getName(),
                        address));
    }

    @Test
    void anAlertIsRaisedAndWithdrawn() throws Exception {
        String kafka = "bootstrap.servers=" + Servers.kafka();
        try (TestDatabase database =
                        new TestDatabase(Servers.sandbox(), Servers.freshName("plant"));
                Served server = new Served(Servers.kafka())) {
            database.execute(Files.readString(Project.SQL.resolve("postgres/meters.sql")));
            try (Cli job =
                    Cli.start(
                            folder,
                            Files.readString(Path.of(Project.script("alerts"))),
                            "-D",
                            "DB_URL=" + database.url(),
                            "-D",
                            "tidemark.kafka=" + Servers.kafka())) {
                job.until(
                        () ->
                                assertThat(server.get("/v1/topics", "Host: localhost"))
                                        .contains("voltage_alerts"));
                try (Cli terminal =
                                Cli.begin(
                                        "subscribe",
                                        "voltage_alerts",
                                        "-D",
                                        kafka,
                                        "--output",
                                        "csv");
                        Child plain = example(KafkaAlerts.class, Servers.kafka());
                        Child socket = example(WebSocketAlerts.class, server.address())) {
                    database.execute(
                            """
                            INSERT INTO meters VALUES (1, '2025-06-01 08:01', 219, '北京'), (2, '2025-06-01 08:02', 225, '北京'),
                              (3, '2025-06-01 08:03', 220, '天津'), (1, '2025-06-01 08:11', 215, '北京')
                            """);
                    String alert = "alert " + KEY + ",\"voltage\":222.0,\"readings\":2}\n";
                    job.until(
                            () ->
                                    assertThat(List.of(plain.out(), socket.out()))
                                            .containsOnly(alert));
                    terminal.until(
                            () ->
                                    assertThat(terminal.out().lines())
                                            .containsExactly(
                                                    "op,window_start,location,voltage,readings",
                                                    "+I,2025-06-01 08:00:00,北京,222.0,2"));

                    database.execute("UPDATE meters SET voltage = 220 WHERE meter_id = 2");

                    job.until(
                            () ->
                                    assertThat(List.of(plain.out(), socket.out()))
                                            .containsOnly(alert + "withdrawn " + KEY + "}\n"));
                    terminal.until(
                            () ->
                                    assertThat(terminal.out().lines())
                                            .hasSize(3)
                                            .endsWith("-D,2025-06-01 08:00:00,北京,222.0,2"));
                }
            }
            Path file = folder.resolve("alerts.csv");
            Cli.call(
                            "subscribe",
                            "voltage_alerts",
                            "-D",
                            kafka,
                            "-D",
                            "group.id=archive",
                            "--to",
                            file.toString(),
                            "--until-end")
                    .lines();
            assertThat(Files.readAllLines(file)).hasSize(3);
        }
    }
}
