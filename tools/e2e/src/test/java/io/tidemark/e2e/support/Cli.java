package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.Tidemark;
import io.tidemark.cli.console.Terminal;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tidemark command, running in a thread of the test's own JVM, which starts much sooner. */
public final class Cli implements AutoCloseable {
    private static final Pattern PROGRESS =
            Pattern.compile("(?m)^.*(: scanning '|: [\\d,]+ changes? read| compared so far).*\\n");

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Terminal terminal =
            new Terminal(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    private final CompletableFuture<Integer> status;

    private Cli(String... args) {
        status =
                CompletableFuture.supplyAsync(
                        () -> Tidemark.execute(terminal, args),
                        command -> new Thread(command).start());
    }

    public static Cli begin(String... args) {
        return new Cli(args);
    }

    public static Outcome call(String... args) {
        try (Cli cli = new Cli(args)) {
            return cli.outcome();
        }
    }

    /** Saves a script as job.sql in a folder, and starts it with that folder for its rejects. */
    public static Cli start(Path folder, String script, String... more) throws IOException {
        Path file = Files.writeString(Files.createDirectories(folder).resolve("job.sql"), script);
        return new Cli(
                Stream.concat(
                                Stream.of(
                                        "run",
                                        file.toString(),
                                        "-D",
                                        "tidemark.rejects.path=" + folder.resolve("rejects"),
                                        "-D",
                                        "execution.checkpointing.interval=300ms",
                                        "-D",
                                        "DIR=" + folder),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    public static Outcome run(Path folder, String script, String... more) throws IOException {
        try (Cli cli = start(folder, script, more)) {
            return cli.outcome();
        }
    }

    /** Verifies the script that was last started in a folder, by one look unless told otherwise. */
    public static Outcome verify(Path folder, String... more) {
        return call(
                Stream.concat(
                                Stream.of(
                                        "verify",
                                        folder.resolve("job.sql").toString(),
                                        "-D",
                                        "DIR=" + folder),
                                Stream.of(
                                        more.length == 0
                                                ? new String[] {
                                                    "--settle", "0", "--output", "jsonl"
                                                }
                                                : more))
                        .toArray(String[]::new));
    }

    public static List<JsonNode> rejects(Path folder) throws IOException, MalformedException {
        List<JsonNode> rejects = new ArrayList<>();
        try (Stream<Path> files =
                Files.find(
                        folder,
                        4,
                        (file, attributes) ->
                                file.getParent().endsWith("rejects")
                                        && file.getFileName().toString().startsWith("part-"))) {
            for (Path file : files.sorted().toList()) {
                for (String line : Files.readAllLines(file)) {
                    rejects.add(Json.parse(line.getBytes(UTF_8)));
                }
            }
        }
        return rejects;
    }

    public String out() {
        return out.toString(UTF_8);
    }

    /** Without the progress of jobs, which comes or not by the speed of the machine. */
    public String err() {
        return PROGRESS.matcher(err.toString(UTF_8)).replaceAll("");
    }

    /** Waits for an assertion, and gives up at once if the command has ended. */
    public void until(org.awaitility.core.ThrowingRunnable assertion) {
        Eventually.holds(
                () -> {
                    if (status.isDone()) {
                        throw new IllegalStateException("The command ended: " + outcome());
                    }
                    try {
                        assertion.run();
                    } catch (AssertionError e) {
                        throw new AssertionError(e.getMessage() + "\n" + err.toString(UTF_8), e);
                    }
                });
    }

    public Outcome outcome() {
        return new Outcome(
                status.copy()
                        .orTimeout(Eventually.PATIENCE.toSeconds() * 5 / 2, TimeUnit.SECONDS)
                        .join(),
                out(),
                err());
    }

    /** As Ctrl-C does. */
    public Outcome stop() {
        terminal.requestStop();
        return outcome();
    }

    @Override
    public void close() {
        stop();
    }
}
