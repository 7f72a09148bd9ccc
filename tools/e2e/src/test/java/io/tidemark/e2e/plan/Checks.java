package io.tidemark.e2e.plan;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs scripts that need no server. */
final class Checks {
    private Checks() {}

    static Outcome check(Path folder, String script, String... more) throws IOException {
        Path file = Files.writeString(folder.resolve("job.sql"), script);
        return Cli.call(
                Stream.concat(Stream.of("check", file.toString()), Stream.of(more))
                        .toArray(String[]::new));
    }

    /** Writes m.jsonl. Single quotes stand for double ones. */
    static void write(Path folder, String... messages) throws IOException {
        Files.writeString(
                folder.resolve("m.jsonl"), String.join("\n", messages).replace('\'', '"'));
    }

    /** The rows of the script's SELECT, as CSV. */
    static List<String> select(Path folder, String script) throws IOException {
        return Cli.run(folder, script, "--output", "csv").lines().stream().skip(1).toList();
    }
}
