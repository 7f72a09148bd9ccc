package io.tidemark.e2e.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Scripts in a folder, and the commands on them. Their jobs keep their state there too. */
final class Workshop {
    private final Path folder;
    private final String brokers;
    private final List<String> scripts = new ArrayList<>();

    Workshop(Path folder, String brokers) throws IOException {
        this.folder = Files.createDirectories(folder);
        this.brokers = brokers;
    }

    /** The statement that connects a database. */
    static String connect(String name, String connector, TestDatabase database) {
        return "CREATE DATABASE %s WITH ('connector' = '%s', 'url' = '%s', %s);\n"
                .formatted(name, connector, database.url(), database.login());
    }

    Workshop add(String job, String script) throws IOException {
        scripts.add(Files.writeString(folder.resolve(job + ".sql"), script).toString());
        return this;
    }

    String state() {
        return folder.resolve("state").toString();
    }

    private Cli begin(String command, String... more) {
        return Cli.begin(
                Stream.of(
                                Stream.of(command),
                                scripts.stream(),
                                Stream.of("-D", "tidemark.kafka=" + brokers),
                                Stream.of(more))
                        .flatMap(part -> part)
                        .toArray(String[]::new));
    }

    /** Returns once all jobs have caught up. */
    Cli run() {
        Cli jobs = begin("run", "--state", state(), "-D", "execution.checkpointing.interval=300ms");
        jobs.until(
                () ->
                        assertThat(jobs.err().lines().filter(line -> line.endsWith(": caught up")))
                                .hasSameSizeAs(scripts));
        return jobs;
    }

    Outcome call(String command, String... more) {
        try (Cli cli = begin(command, more)) {
            return cli.outcome();
        }
    }

    Outcome repair(String... more) {
        return call(
                "verify",
                Stream.concat(
                                Stream.of(
                                        "--repair",
                                        "--state",
                                        state(),
                                        "--settle",
                                        "0",
                                        "--output",
                                        "jsonl"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    Outcome remove() {
        return call("remove", "--state", state(), "--yes");
    }
}
