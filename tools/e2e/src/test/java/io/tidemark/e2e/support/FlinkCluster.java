package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;

/** A stock Flink distribution, as separate JobManager and TaskManager processes on loopback. */
public final class FlinkCluster implements AutoCloseable {
    private final Path folder;
    private final Path home;
    private final List<Child> daemons = new ArrayList<>();

    public FlinkCluster(Path folder) throws Exception {
        this.folder = Files.createDirectories(folder);
        this.home = home();
        Files.writeString(
                folder.resolve("config.yaml"),
                """
                jobmanager.rpc.address: 127.0.0.1
                jobmanager.rpc.port: %d
                jobmanager.bind-host: 127.0.0.1
                jobmanager.memory.process.size: 1g
                rest.address: 127.0.0.1
                rest.bind-address: 127.0.0.1
                rest.port: %d
                taskmanager.host: 127.0.0.1
                taskmanager.bind-host: 127.0.0.1
                taskmanager.numberOfTaskSlots: 5
                taskmanager.cpu.cores: 2
                taskmanager.memory.task.heap.size: 512m
                taskmanager.memory.task.off-heap.size: 0m
                taskmanager.memory.framework.heap.size: 128m
                taskmanager.memory.framework.off-heap.size: 128m
                taskmanager.memory.managed.size: 512m
                taskmanager.memory.network.min: 64m
                taskmanager.memory.network.max: 64m
                taskmanager.memory.jvm-metaspace.size: 256m
                taskmanager.memory.jvm-overhead.min: 192m
                taskmanager.memory.jvm-overhead.max: 192m
                io.tmp.dirs: %3$s
                execution.checkpointing.dir: file://%3$s/checkpoints
                execution.checkpointing.interval: 1s
                """
                        .formatted(Ports.free(), Ports.free(), folder));
        Files.writeString(
                folder.resolve("log4j.properties"),
                """
                rootLogger.level = info
                rootLogger.appenderRef.file.ref = file
                appender.file.type = File
                appender.file.name = file
                appender.file.fileName = flink.log
                """);
        for (String main :
                List.of(
                        "runtime.entrypoint.StandaloneSessionClusterEntrypoint",
                        "runtime.taskexecutor.TaskManagerRunner")) {
            daemons.add(java(main, Map.of(), "--configDir", folder.toString()));
        }
        Eventually.holds(
                () -> assertThat(log()).contains("Successful registration at resource manager"));
    }

    /** Skips the test if there is no distribution, except in CI. */
    public static Path home() {
        String home = System.getenv("FLINK_HOME");
        String missing =
                "Set FLINK_HOME to a Flink 2.2 distribution, or install micromamba and run"
                        + " bin/test.";
        if (System.getenv("CI") == null) {
            Assumptions.assumeTrue(home != null, missing);
        }
        return Path.of(requireNonNull(home, missing));
    }

    /** The {@code flink} command. */
    public Outcome flink(Map<String, String> environment, String... args)
            throws IOException, InterruptedException {
        try (Child client = java("client.cli.CliFrontend", environment, args)) {
            return client.outcome();
        }
    }

    public String log() throws IOException {
        return Files.exists(folder.resolve("flink.log"))
                ? new String(Files.readAllBytes(folder.resolve("flink.log")), UTF_8)
                : "";
    }

    private Child java(String main, Map<String, String> environment, String... args)
            throws IOException {
        Map<String, String> all = new HashMap<>(environment);
        all.put("FLINK_CONF_DIR", folder.toString());
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "@" + Project.HOME.resolve("bin/jvm.options"),
                                "-Xmx1g",
                                "-XX:TieredStopAtLevel=1",
                                "-Djava.io.tmpdir=" + folder,
                                "-Dlog4j.configurationFile=" + folder.resolve("log4j.properties"),
                                "-cp",
                                home.resolve("lib") + "/*",
                                "org.apache.flink." + main));
        command.addAll(List.of(args));
        return new Child(folder, all, command);
    }

    @Override
    public void close() throws InterruptedException {
        for (Child daemon : daemons) {
            daemon.kill();
        }
    }
}
