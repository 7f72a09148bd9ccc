package io.tidemark.e2e.debezium;

import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.Servers;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A standalone Kafka Connect worker with Debezium's connectors, in a JVM of its own. */
final class KafkaConnect implements AutoCloseable {
    private static final String WORKER =
            """
            bootstrap.servers=%s
            listeners=http://127.0.0.1:%d
            offset.storage.file.filename=offsets
            key.converter=org.apache.kafka.connect.json.JsonConverter
            value.converter=org.apache.kafka.connect.json.JsonConverter
            plugin.discovery=service_load
            """;

    private final Path log;
    private final Process process;

    /** Each connector is the text of its properties file. */
    KafkaConnect(Path folder, List<String> connectors) throws IOException {
        Path jars =
                Installed.folder("DEBEZIUM_HOME", "a folder with Connect's and Debezium's jars");
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-Xmx1g",
                                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                                "-cp",
                                jars + "/*",
                                "org.apache.kafka.connect.cli.ConnectStandalone"));
        command.add(save(folder, WORKER.formatted(Servers.kafka(), Ports.free())));
        for (String connector : connectors) {
            command.add(save(folder, connector));
        }
        log = folder.resolve("connect.log");
        process =
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
    }

    private static String save(Path folder, String properties) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "", ".properties"), properties)
                .toString();
    }

    void assertRunning() throws IOException {
        String errors = Files.readString(log);
        if (!process.isAlive() || errors.contains("unrecoverable")) {
            throw new IllegalStateException("Kafka Connect failed: " + errors);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
