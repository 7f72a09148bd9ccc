package io.tidemark.e2e.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.examples.KafkaAlerts;
import io.tidemark.examples.WebSocketAlerts;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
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
        String port = String.valueOf(Ports.free());
        String address = "127.0.0.1:" + port;
        try (TestDatabase database =
                        new TestDatabase(Servers.sandbox(), Servers.freshName("plant"));
                Child server =
                        ManualCommand.SERVE.start(folder, Map.of(), "-D", kafka, "--port", port)) {
            database.execute(Files.readString(Project.SQL.resolve("postgres/meters.sql")));
            try (Child job =
                    ManualCommand.RUN_ALERTS.start(
                            folder,
                            Map.of("DB_URL", database.url()),
                            "-D",
                            "tidemark.kafka=" + Servers.kafka(),
                            "-D",
                            "execution.checkpointing.interval=300ms")) {
                server.until(() -> assertThat(server.out()).startsWith("ready"));
                URL topics = URI.create("http://" + address + "/v1/topics").toURL();
                job.until(
                        () ->
                                assertThat(IOUtils.toString(topics, UTF_8))
                                        .contains("voltage_alerts"));
                try (Child terminal =
                                ManualCommand.SUBSCRIBE_TO_TERMINAL.start(
                                        folder, Map.of(), "-D", kafka);
                        Child plain = example(KafkaAlerts.class, Servers.kafka());
                        Child socket = example(WebSocketAlerts.class, address)) {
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
            ManualCommand.SUBSCRIBE_TO_FILE.run(folder, Map.of(), "-D", kafka).lines();
            assertThat(Files.readAllLines(folder.resolve("alerts.csv"))).hasSize(3);
            assertThat(server.interrupt().status()).isZero();
        }
    }
}
