package io.tidemark.e2e.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StoredSavepoint;
import io.tidemark.e2e.support.TableDump;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release has stored opens in this one. The release itself wrote each sample. */
class StoredFormatsIT {
    private static final Path SAMPLES = Project.HOME.resolve("tools/e2e/src/test/resources/stored");
    private static final String WINDOWS =
            "SELECT ws, row_count, mean, total, high, earliest FROM windows";

    @TempDir Path folder;

    private static Cli start(Path folder, String version, TestDatabase database)
            throws IOException {
        return Cli.start(
                folder,
                Files.readString(SAMPLES.resolve(version + "/job.sql")),
                "--state",
                folder.resolve("state").toString(),
                "-D",
                "VERSION=" + version,
                // The topic that the sample wrote to is gone.
                "-D",
                "tidemark.restore.behind=replay",
                "-D",
                "URL=" + database.url(),
                "-D",
                "tidemark.kafka=" + Servers.kafka());
    }

    @ParameterizedTest
    @ValueSource(strings = "v1")
    void aSavepointResumesOnItsTablesAndMessages(String version) throws Exception {
        Path sample = SAMPLES.resolve(version);
        TestTopic readings =
                new TestTopic(Servers.kafka(), "stored_" + version + "_readings").create(1);
        TestTopic copy = new TestTopic(Servers.kafka(), "stored_" + version + "_copy");
        readings.send(
                0, Files.readAllLines(sample.resolve("messages.jsonl")).toArray(String[]::new));
        // A new server, whose slot can still start before the saved position.
        try (Sandbox servers = Sandbox.start(folder.resolve("servers"), 0, 0);
                TestDatabase database = new TestDatabase(servers, "stored")) {
            if (!Files.exists(sample.resolve("savepoint"))) {
                record(version, database, copy);
            }
            database.execute(Files.readString(sample.resolve("tables.sql")));
            StoredSavepoint.recreateSlot(
                    ResourceNames.of("stored-" + version, "captured"), "captured", database);
            StoredSavepoint.moveLogPast("0/8000000", database);
            Path savepoint = folder.resolve("state/stored-" + version + "/savepoints/sample");
            FileUtils.copyDirectory(sample.resolve("savepoint").toFile(), savepoint.toFile());
            pointAt(readings, savepoint.resolve("_metadata"));

            try (Cli job = start(folder, version, database)) {
                database.execute("UPDATE captured SET v = 'new'");
                readings.send(
                        0,
                        "{'op':'d','before':{'id':1}}",
                        "{'id':5,'ts':'2025-01-01 00:00:20','city':'x'}");

                job.until(
                        () ->
                                assertThat(database.rows(WINDOWS))
                                        .containsExactly(
                                                "2025-01-01 00:00:00,2,3,2,3.5,2.5",
                                                "2025-01-01 00:00:10,1,4.5,4,4.5,4.5",
                                                "2025-01-01 00:00:20,1,null,null,null,null"));
                job.until(
                        () ->
                                assertThat(copy.read())
                                        .filteredOn(message -> message.value() != null)
                                        .singleElement()
                                        .satisfies(
                                                message ->
                                                        assertThat(message.value())
                                                                .startsWith(
                                                                        "{\"before\":{\"id\":1,\"v\":\"old\"},\"after\":{\"id\":1,\"v\":\"new\"}")));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT ws, row_count FROM visits"))
                                        .containsExactly("2025-01-01 00:00:01,5"));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id FROM ordered"))
                                        .containsExactly("2", "3", "4"));
                assertThat(job.stop().err()).contains("resuming from", "stream 's': 6 in");
            }
            assertThat(database.rows("SELECT target FROM tidemark_commits WHERE changes = 0"))
                    .as("no table needed a replay")
                    .isEmpty();
        }
    }

    /** Kafka gives each new topic another id, so the saved one is replaced by this topic's. */
    private static void pointAt(TestTopic topic, Path metadata) throws Exception {
        try (Admin admin = topic.admin()) {
            Uuid id = admin.listTopics().namesToListings().get().get(topic.name()).topicId();
            // The state 'topic id' is version 1 and a text of 22 characters.
            String stored = Files.readString(metadata, ISO_8859_1);
            Files.writeString(
                    metadata,
                    stored.replaceAll("(?<=\\x81\\x01\\x02)[\\w-]{22}(?=\\x00)", id.toString()),
                    ISO_8859_1);
        }
    }

    /** Writes the sample of a new version, which has only its script and its messages so far. */
    private void record(String version, TestDatabase database, TestTopic copy) throws Exception {
        StoredSavepoint.moveLogPast("0/4000000", database);
        database.execute(
                "CREATE TABLE captured (id int PRIMARY KEY, v text); ALTER TABLE captured REPLICA"
                        + " IDENTITY FULL; INSERT INTO captured VALUES (1, 'old')");
        try (Cli job = start(folder, version, database)) {
            job.until(() -> assertThat(database.rows(WINDOWS)).hasSize(2));
            job.until(
                    () ->
                            assertThat(database.rows("SELECT row_count FROM visits"))
                                    .containsExactly("4"));
            job.until(() -> assertThat(copy.read()).as("a row between two markers").hasSize(3));
        }
        StoredSavepoint.keep(
                folder.resolve("state/stored-" + version),
                folder,
                SAMPLES.resolve(version + "/savepoint"));
        Files.write(SAMPLES.resolve(version + "/tables.sql"), TableDump.ofPostgres(database));
        throw new AssertionError(
                "The sample "
                        + version
                        + " was missing and has been written. Commit it, and run again.");
    }

    @Test
    void theListOfFormatsHasEachWithItsVersion() throws IOException {
        String list = Files.readString(SAMPLES.resolve("formats.txt"));
        Pattern declaration =
                Pattern.compile("new StoredFormat\\(\"([^\"]+)\",(?: \\d,)? (\\d)\\)");
        List<MatchResult> formats = new ArrayList<>();
        for (String module : List.of("common", "jobs", "tools")) {
            try (Stream<Path> files = Files.walk(Project.HOME.resolve(module))) {
                for (Path file :
                        files.filter(f -> f.toString().matches(".*/src/main/.*\\.java")).toList()) {
                    declaration.matcher(Files.readString(file)).results().forEach(formats::add);
                }
            }
        }

        assertThat(formats)
                .hasSizeGreaterThan(40)
                .allSatisfy(
                        format ->
                                assertThat(list)
                                        .containsPattern(
                                                "(?m)^%s \\| [\\d, ]*%s[\\d, ]*\\|"
                                                        .formatted(
                                                                format.group(1), format.group(2))));
    }

    @Test
    void todaysWriterGivesTheNewestMessagesByteForByte() throws IOException {
        TableShape table =
                new TableShape(
                        "readings",
                        (RowType)
                                LogicalTypeParser.parse(
                                        "ROW<id INT, ts TIMESTAMP(3), v DOUBLE, n BIGINT, city"
                                                + " STRING>",
                                        getClass().getClassLoader()),
                        List.of(0));
        MessageReader reader =
                new MessageReader(
                        new MessageReader.Format(table, MessageReader.Envelope.AUTO, true, null));

        assertThat(Files.readAllLines(SAMPLES.resolve("v1/messages.jsonl")))
                .hasSize(4)
                .allSatisfy(
                        message ->
                                assertThat(
                                                new MessageWriter(table)
                                                        .toText(
                                                                (Change)
                                                                        reader.read(
                                                                                        message
                                                                                                .getBytes(
                                                                                                        UTF_8),
                                                                                        null,
                                                                                        Origin
                                                                                                .computed())
                                                                                .get(0)))
                                        .isEqualTo(message));
    }
}
