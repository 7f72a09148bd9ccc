package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A stock Flink distribution, as separate JobManager and TaskManager processes on loopback. */
public final class FlinkCluster implements AutoCloseable {
    private static final String CLIENT = "client.cli.CliFrontend";
    private static final String REGISTERED = "Successful registration at resource manager";

    private final Path folder;
    private final Path home = home();
    private final int port = Ports.free();
    private final Map<String, String> environment;
    private final List<Child> daemons = new ArrayList<>();
    private final HttpClient http = HttpClient.newHttpClient();

    /** Starts nothing yet. The settings go on top of those for a small cluster on this machine. */
    public FlinkCluster(Path folder, Map<String, String> settings, Map<String, String> environment)
            throws IOException {
        this.folder = Files.createDirectories(folder);
        this.environment = environment;
        Map<String, String> all = new TreeMap<>();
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
        taskmanager.numberOfTaskSlots: 8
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
        heartbeat.interval: 1s
        io.tmp.dirs: %3$s
        execution.checkpointing.dir: file://%3$s/checkpoints
        execution.checkpointing.interval: 1s
        """
                .formatted(Ports.free(), port, folder)
                .lines()
                .map(line -> line.split(": ", 2))
                .forEach(pair -> all.put(pair[0], pair[1]));
        all.putAll(settings);
        Files.write(
                folder.resolve("config.yaml"),
                all.entrySet().stream()
                        .map(entry -> entry.getKey() + ": '" + entry.getValue() + "'")
                        .toList());
        Files.writeString(
                folder.resolve("log4j.properties"),
                """
                rootLogger.level = info
                rootLogger.appenderRef.file.ref = file
                appender.file.type = File
                appender.file.name = file
                appender.file.fileName = flink.log
                """);
    }

    /** Skips the test if there is no distribution, except in CI. */
    public static Path home() {
        return Installed.folder(
                "FLINK_HOME", "a Flink 2.2 distribution, or install micromamba and run bin/test");
    }

    /** Starts it in session mode, and gives its one TaskManager. */
    public Child startSession() throws IOException {
        daemon("runtime.entrypoint.StandaloneSessionClusterEntrypoint");
        Child taskManager = startTaskManager();
        awaitTaskManagers(1);
        return taskManager;
    }

    /** Starts a JobManager in application mode. */
    public Child startApplication(Path jar, List<String> args) throws IOException {
        return daemon(
                "container.entrypoint.StandaloneApplicationClusterEntryPoint",
                Stream.concat(Stream.of("--jars", "local://" + jar, "--"), args.stream())
                        .toArray(String[]::new));
    }

    public Child startTaskManager() throws IOException {
        return daemon("runtime.taskexecutor.TaskManagerRunner");
    }

    /** Until so many have registered since the start. */
    public void awaitTaskManagers(int count) {
        Eventually.holds(
                () ->
                        assertThat(log().lines().filter(line -> line.contains(REGISTERED)))
                                .hasSizeGreaterThanOrEqualTo(count));
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** The answer of the REST API, whatever its status. */
    public String get(String path) throws IOException, InterruptedException {
        return http.send(
                        HttpRequest.newBuilder(URI.create(url() + path)).build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }

    public JsonNode json(String path) throws Exception {
        return Json.parse(get(path).getBytes(UTF_8));
    }

    /** The {@code flink} command. */
    public Outcome flink(Map<String, String> variables, String... args)
            throws IOException, InterruptedException {
        try (Child client = java(CLIENT, variables, List.of(args))) {
            return client.outcome();
        }
    }

    /**
     * Runs a command of the manual that calls {@code flink}, a script that our distribution lacks.
     */
    public Outcome flink(Map<String, String> variables, ManualCommand command)
            throws IOException, InterruptedException {
        Path programs = Files.createDirectories(folder.resolve("programs"));
        Files.writeString(
                        programs.resolve("flink"),
                        "#!/bin/sh\nexec '"
                                + String.join("' '", javaCommand(CLIENT))
                                + "' \"$@\"\n")
                .toFile()
                .setExecutable(true);
        Map<String, String> all = new HashMap<>(variables);
        all.put("FLINK_CONF_DIR", folder.toString());
        all.put("PATH", programs + ":" + System.getenv("PATH"));
        return command.run(folder, all);
    }

    /** All that its daemons have logged or printed. */
    public String log() throws IOException {
        Path file = folder.resolve("flink.log");
        StringBuilder log =
                new StringBuilder(
                        Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "");
        for (Child daemon : daemons) {
            log.append(daemon.out()).append(daemon.err());
        }
        return log.toString();
    }

    private Child daemon(String main, String... args) throws IOException {
        Child daemon =
                java(
                        main,
                        environment,
                        Stream.concat(Stream.of("--configDir", folder.toString()), Stream.of(args))
                                .toList());
        daemons.add(daemon);
        return daemon;
    }

    private Child java(String main, Map<String, String> variables, List<String> args)
            throws IOException {
        Map<String, String> all = new HashMap<>(variables);
        all.put("FLINK_CONF_DIR", folder.toString());
        List<String> command = javaCommand(main);
        command.addAll(args);
        return new Child(folder, all, command);
    }

    private List<String> javaCommand(String main) {
        // Not Child.QUICK_START: no other JVM verifies the job jars against this distribution.
        return new ArrayList<>(
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + Project.HOME.resolve("bin/jvm.options"),
                        "-Xmx1g",
                        "-XX:+UseParallelGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:ReservedCodeCacheSize=128m",
                        "-XX:MetaspaceSize=256m",
                        "-Djava.io.tmpdir=" + folder,
                        "-Dlog.file=" + folder.resolve("flink.log"),
                        "-Dlog4j.configurationFile=" + folder.resolve("log4j.properties"),
                        "-cp",
                        home.resolve("lib") + "/*",
                        "org.apache.flink." + main));
    }

    @Override
    public void close() throws InterruptedException {
        for (Child daemon : daemons) {
            daemon.kill();
        }
    }
}
