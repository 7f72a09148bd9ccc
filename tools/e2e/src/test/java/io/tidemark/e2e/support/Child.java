package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** A process that a test has started. Closing it ends it. */
public final class Child implements AutoCloseable {
    /**
     * No test runs long enough to earn back the time that the optimizing compiler takes, and the
     * tests' own JVM verifies the same classes.
     */
    public static final String QUICK_START =
            "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions"
                    + " -XX:-BytecodeVerificationRemote";

    private final Process process;
    private final Path out;
    private final Path err;

    /** Runs in the folder, where its output is kept too. */
    public Child(Path folder, Map<String, String> environment, List<String> command)
            throws IOException {
        out = Files.createTempFile(folder, "out", ".txt");
        err = Files.createTempFile(folder, "err", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile());
        builder.environment().put("JAVA_OPTS", QUICK_START);
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** For a quick start, with the folder's {@code tmp} for temporary files. */
    public static String javaOptionsIn(Path folder) throws IOException {
        return QUICK_START + " -Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp"));
    }

    /** Starts {@code bin/tidemark}. */
    public static Child tidemark(Path folder, Map<String, String> environment, String... args)
            throws IOException {
        Map<String, String> all = new HashMap<>(environment);
        all.put("JAVA_OPTS", javaOptionsIn(folder));
        return new Child(
                folder,
                all,
                Stream.concat(
                                Stream.of(Project.HOME.resolve("bin/tidemark").toString()),
                                Stream.of(args))
                        .toList());
    }

    /** PostgreSQL detaches from its parent, but its command line names its folder. */
    public static void assertNothingIsLeftOf(Path folder) throws IOException {
        assertThat(
                        ProcessHandle.allProcesses()
                                .flatMap(process -> process.info().commandLine().stream()))
                .noneMatch(command -> command.contains(folder.toString()));
        try (Stream<Path> left = Files.list(folder.resolve("tmp"))) {
            assertThat(left.map(file -> file.getFileName().toString()))
                    .noneMatch(name -> name.matches("tidemark-\\d+.*"));
        }
    }

    public String out() throws IOException {
        return Files.readString(out);
    }

    public String err() throws IOException {
        return Files.readString(err);
    }

    /** The addresses of its listening TCP sockets, as Linux spells them. */
    public List<String> listeners() throws IOException {
        Path self = Path.of("/proc", String.valueOf(process.pid()));
        Set<String> files = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(self.resolve("fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    files.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // So it was no listener.
                }
            }
        }
        List<String> addresses = new ArrayList<>();
        for (String table : List.of("net/tcp", "net/tcp6")) {
            for (String line :
                    Files.exists(self.resolve(table))
                            ? Files.readAllLines(self.resolve(table))
                            : List.<String>of()) {
                String[] cells = line.strip().split(" +", -1);
                if (cells[3].equals("0A") && files.contains("socket:[" + cells[9] + "]")) {
                    addresses.add(cells[1]);
                }
            }
        }
        return addresses;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for an assertion, and gives up at once if the process has ended. */
    public void until(ThrowingRunnable assertion) {
        Eventually.holds(
                () -> {
                    if (!isAlive()) {
                        throw new IllegalStateException("The process ended: " + outcome());
                    }
                    assertion.run();
                });
    }

    public Outcome outcome() throws IOException, InterruptedException {
        assertThat(process.waitFor(8, TimeUnit.MINUTES)).as("it ends: " + err()).isTrue();
        return new Outcome(process.exitValue(), out(), err());
    }

    /** SIGTERM, which is handled as Ctrl-C is. A background test run would ignore SIGINT. */
    public Outcome interrupt() throws IOException, InterruptedException {
        process.destroy();
        return outcome();
    }

    public void pause() throws IOException, InterruptedException {
        signal("STOP");
    }

    public void wake() throws IOException, InterruptedException {
        signal("CONT");
    }

    private void signal(String name) throws IOException, InterruptedException {
        assertThat(
                        new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                                .start()
                                .waitFor())
                .isZero();
    }

    /** SIGKILL. */
    public void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    @Override
    public void close() throws InterruptedException {
        process.destroy();
        if (!process.waitFor(30, TimeUnit.SECONDS)) {
            kill();
        }
    }
}
