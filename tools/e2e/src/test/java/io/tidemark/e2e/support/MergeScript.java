package io.tidemark.e2e.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A script that copies one table of change messages, {@code m}, into merge tables. */
public final class MergeScript {
    public static final String ID_AND_V = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";

    private final Path folder;
    private final TargetDatabase database;
    private final String columns;
    private final StringBuilder sinks = new StringBuilder();
    private String url;
    private int tables;

    public MergeScript(Path folder, TargetDatabase database, String columns) {
        this.folder = folder;
        this.database = database;
        this.columns = columns;
        this.url = database.url();
    }

    /** For the tables that follow. */
    public MergeScript through(String otherUrl) {
        url = otherUrl;
        return this;
    }

    /** Options are texts such as {@code strategy=append}. */
    public MergeScript into(String table, String... options) {
        return select("* FROM m", columns, table, options);
    }

    public MergeScript intoKeyless(String table, String... options) {
        return select("* FROM m", columns.replaceFirst(", PRIMARY KEY.*", ""), table, options);
    }

    /** One table for each strategy: {@code latest}, {@code versions} and {@code changes}. */
    public MergeScript intoEachStrategy() {
        return into("latest")
                .into("versions", "strategy=snapshot")
                .intoKeyless("changes", "updates=store");
    }

    public MergeScript select(String query, String targetColumns, String table, String... options) {
        sinks.append(
                "CREATE TABLE t%d (%s) WITH (%s%s); INSERT INTO t%1$d SELECT %s;\n"
                        .formatted(
                                tables++,
                                targetColumns,
                                database.options(url, table),
                                CaptureJob.options(options),
                                query));
        return this;
    }

    private String reading(String sourceOptions) {
        return "CREATE TABLE m (%s) WITH (%s);\n%s".formatted(columns, sourceOptions, sinks);
    }

    /** Runs it to the end of these messages, in which single quotes stand for double ones. */
    public Outcome run(String... messages) throws IOException {
        return run(List.of(), messages);
    }

    /** The same, with further arguments for the command. */
    public Outcome run(List<String> arguments, String... messages) throws IOException {
        Files.write(
                folder.resolve("m.jsonl"),
                Stream.of(messages).map(message -> message.replace('\'', '"')).toList());
        return Cli.run(
                folder,
                reading("'connector' = 'changelog', 'path' = '${DIR}/m.jsonl'"),
                Stream.concat(Stream.of("-D", "parallelism.default=2"), arguments.stream())
                        .toArray(String[]::new));
    }

    /** Of the last run. */
    public Outcome verify(String... arguments) {
        return Cli.verify(folder, arguments);
    }

    public Cli follow(TestTopic topic, String... arguments) throws IOException {
        return Cli.start(folder, reading(topic.options()), arguments);
    }
}
