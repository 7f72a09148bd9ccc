package io.tidemark.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A server that runs as a child of this process, with its output in a file. */
public final class ServerProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final ProcessBuilder command;
    private final Path log;
    private final BooleanSupplier answers;
    private @Nullable Process process;

    public ServerProcess(ProcessBuilder command, Path log, BooleanSupplier answers) {
        this.command =
                command.redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        this.log = log;
        this.answers = answers;
    }

    /** A Debian package that is only unpacked has its libraries in and beside its {@code usr}. */
    public static void useUnpackedLibraries(ProcessBuilder command, Path usr) {
        String libraries =
                "lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";
        command.environment()
                .put(
                        "LD_LIBRARY_PATH",
                        usr.resolve(libraries) + ":" + usr.resolveSibling(libraries));
    }

    /** Returns when the server answers. */
    public void start() throws IOException, InterruptedException {
        Process started = command.start();
        process = started;
        long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
        while (!answers.getAsBoolean()) {
            if (started.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() > deadlineNs) {
                close();
                throw new IOException(
                        command.command().get(0) + " does not start: " + Files.readString(log));
            }
        }
    }

    /** Kills it. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
