package io.tidemark.e2e.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.util.function.SupplierWithException;

/** A script that copies captured tables, each into a topic of its own. */
public final class CaptureJob {
    public static final String ID_AND_V = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";

    /** For a job with many topics, each of which costs a Kafka transaction at every checkpoint. */
    public static final String FEWER_CHECKPOINTS = "-Dexecution.checkpointing.interval=1s";

    private final Path folder;
    private final String name = Servers.freshName("capture");
    private final StringBuilder statements = new StringBuilder();
    private final Map<TestTopic, SupplierWithException<List<String>, SQLException>> expected =
            new LinkedHashMap<>();

    public CaptureJob(Path folder) {
        this.folder = folder.resolve(name);
    }

    /** Options from texts such as {@code method=id}. */
    public static String options(String... pairs) {
        return Stream.of(pairs)
                .map(pair -> ", '" + pair.replaceFirst("=", "' = '") + "'")
                .collect(joining());
    }

    /**
     * Captures the id and v of a table, which {@link #assertCopies} compares with the table's own.
     */
    public TestTopic copy(TestDatabase database, String table, String... options) {
        return copy(database, table, ID_AND_V, "SELECT id, v FROM " + table, options);
    }

    public TestTopic copy(
            TestDatabase database, String table, String columns, String query, String[] options) {
        return add(
                columns,
                database.options("capture", table) + options(options),
                () -> database.rows(query));
    }

    public TestTopic add(
            String columns,
            String options,
            SupplierWithException<List<String>, SQLException> rows) {
        TestTopic topic = TestTopic.unborn();
        statements.append(
                "CREATE TABLE t%d (%s) WITH (%s, 'poll-interval' = '200 ms');\nCREATE TOPIC %s AS SELECT * FROM t%1$d;\n"
                        .formatted(expected.size(), columns, options, topic.name()));
        expected.put(topic, rows);
        return topic;
    }

    public void append(String sql) {
        statements.append(sql).append('\n');
    }

    /** Edits the script for the next start. */
    public void replace(String text, String replacement) {
        String edited = statements.toString().replace(text, replacement);
        statements.replace(0, statements.length(), edited);
    }

    public String script() {
        return "SET 'tidemark.name' = '%s'; SET 'tidemark.kafka' = '%s';\n%s"
                .formatted(name, Servers.kafka(), statements);
    }

    public Path save() throws IOException {
        return Files.writeString(Files.createDirectories(folder).resolve("job.sql"), script());
    }

    public Path state() {
        return folder.resolve("state");
    }

    /** Starts the job, or resumes it. */
    public Cli start(String... more) throws IOException {
        return Cli.start(
                folder,
                script(),
                Stream.concat(Stream.of("--state", state().toString()), Stream.of(more))
                        .toArray(String[]::new));
    }

    /** Starts the job, and waits until the snapshots have ended and all copies are right. */
    public Cli startAndCatchUp(String... more) throws IOException {
        Cli job = start(more);
        try {
            awaitSnapshots(job);
            job.until(this::assertCopies);
            return job;
        } catch (RuntimeException e) {
            job.close();
            throw e;
        }
    }

    /** The one error of a job that must refuse. */
    public String refusal() throws IOException {
        try (Cli job = start()) {
            return job.outcome().error(1);
        }
    }

    public List<JsonNode> rejects() throws IOException, MalformedException {
        return Cli.rejects(folder);
    }

    /** Each topic also fails this if one of its messages is a repeat, or follows a lost one. */
    public void assertCopies() throws SQLException, MalformedException {
        int table = 0;
        for (var copy : expected.entrySet()) {
            try {
                copy.getKey().assertTable(copy.getValue().get());
            } catch (AssertionError e) {
                throw new AssertionError("t" + table + ": " + e.getMessage(), e);
            }
            table++;
        }
    }

    /** Runs the job until all copies are right, and stops it with a savepoint. */
    public void catchUp() throws IOException {
        try (Cli job = start()) {
            job.until(this::assertCopies);
        }
    }

    /** Waits until every topic has the marker of its snapshot's end. */
    public void awaitSnapshots(Cli job) {
        job.until(
                () ->
                        assertThat(expected.keySet())
                                .allMatch(
                                        topic ->
                                                topic.read().stream()
                                                        .anyMatch(
                                                                message ->
                                                                        message.key()
                                                                                .contains(
                                                                                        "snapshot-end"))));
    }
}
