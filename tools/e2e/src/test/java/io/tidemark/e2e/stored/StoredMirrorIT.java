package io.tidemark.e2e.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.TableDump;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A mirror's state, its tables and its topic open in this release. A missing sample is written
 * first.
 */
class StoredMirrorIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/mirror-v1");

    /** A line for each record, with its key, its value and its marker between tabs. */
    private static final Path RECORDS = SAMPLE.resolve("records.tsv");

    private static final String SYSTEM = "<PostgreSQL-system>";
    private static final String TOPIC_ID = "<the-id-of-this-topic>";
    private static final String MARKER = "tidemark.marker";
    private static final String ROWS =
            """
            CREATE SCHEMA shop; CREATE TABLE shop.orders (id int PRIMARY KEY, a int); CREATE TABLE shop.visits (page text);
            ALTER TABLE shop.visits REPLICA IDENTITY FULL;
            INSERT INTO shop.orders VALUES (1, 1), (2, 2); INSERT INTO shop.visits VALUES ('home'), ('home')
            """;
    private static final String WIDEN =
            "ALTER TABLE shop.orders ALTER a TYPE bigint; INSERT INTO shop.orders VALUES (3, 3)";

    @TempDir Path folder;

    private static String systemOf(TestDatabase database) throws SQLException {
        return database.rows("SELECT system_identifier FROM pg_control_system()").get(0);
    }

    /**
     * In the sample, a view has stopped the table of orders, whose third row waits in the stage.
     */
    @Test
    void oneJobGoesOnWithItsColumnsCountsAndWaitingRows() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "direct", folder);
        Path tables = SAMPLE.resolve("direct-tables.sql");
        try (PostgresServer server =
                        PostgresServer.start(folder.resolve("postgres"), Ports.free());
                TestDatabase database = new TestDatabase(server, "stored")) {
            database.execute(ROWS);
            if (stored.isMissing()) {
                try (Cli job = stored.start("URL=" + database.url())) {
                    job.until(
                            () ->
                                    assertThat(database.rows("SELECT id FROM orders, visits"))
                                            .hasSize(4));
                    database.execute("CREATE VIEW report AS SELECT a FROM orders; " + WIDEN);
                    job.until(
                            () ->
                                    assertThat(job.err())
                                            .contains("has stopped", "orders has mended"));
                }
                Files.write(tables, TableDump.ofPostgres(database));
                stored.keep(Map.of(systemOf(database), SYSTEM));
            }
            database.execute(WIDEN);
            database.execute(Files.readString(tables));
            database.execute(
                    "ALTER TABLE shop.orders RENAME a TO b; DELETE FROM shop.orders WHERE id = 2;"
                            + " DELETE FROM shop.visits WHERE ctid = '(0,1)'");
            // The tables' comments name the sample's server.
            try (Cli job =
                    stored.resume(
                            Map.of(SYSTEM, systemOf(database)),
                            "URL=" + database.url(),
                            "-D",
                            "tidemark.stale-rows=delete")) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT * FROM orders"))
                                        .containsExactly("1,1", "3,3"));
                job.until(() -> assertThat(database.rows("SELECT b FROM orders")).hasSize(2));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT page FROM visits"))
                                        .containsExactly("home"));
            }
        }
    }

    @Test
    void aTopicsWriterGoesOnInItsLineage() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "writer", folder);
        TestTopic topic = new TestTopic(Servers.kafka(), "stored_mirror_written");
        String kafka = "tidemark.kafka=" + Servers.kafka();
        try (PostgresServer server =
                        PostgresServer.start(folder.resolve("postgres"), Ports.free());
                TestDatabase database = new TestDatabase(server, "stored")) {
            database.execute(ROWS);
            if (stored.isMissing()) {
                try (Cli job = stored.start("URL=" + database.url(), "-D", kafka)) {
                    job.until(
                            () ->
                                    assertThat(linesOf(topic))
                                            .filteredOn(line -> line.contains("loaded"))
                                            .hasSize(2));
                    database.execute("ALTER TABLE shop.orders RENAME a TO b");
                    job.until(() -> assertThat(job.err()).contains("orders has mended"));
                    database.execute(
                            "DELETE FROM shop.orders WHERE id = 2; DELETE FROM shop.visits WHERE"
                                    + " ctid = '(0,1)'");
                    job.until(
                            () ->
                                    assertThat(linesOf(topic))
                                            .filteredOn(line -> line.contains("\"op\":\"d\""))
                                            .hasSize(2));
                }
                Files.write(RECORDS, linesOf(topic));
                stored.keep(Map.of(systemOf(database), SYSTEM));
            }
            String lineage =
                    StringUtils.substringBetween(Files.readString(RECORDS), "\"lineage\":", ",");
            // The topic is a new one, which only these flags fill again.
            try (Cli job =
                    stored.resume(
                            Map.of(SYSTEM, systemOf(database)),
                            "URL=" + database.url(),
                            "-D",
                            kafka,
                            "-D",
                            "tidemark.restore.behind=replay",
                            "--resnapshot",
                            "shop")) {
                job.until(
                        () ->
                                assertThat(linesOf(topic))
                                        .filteredOn(line -> line.contains(lineage + ",\"load\":1"))
                                        .hasSize(1));
            }
        }
    }

    @Test
    void aTopicsReaderGoesOnByTheDefinitionsThatItHasRead() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "reader", folder);
        Path tables = SAMPLE.resolve("reader-tables.sql");
        TestTopic topic = new TestTopic(Servers.kafka(), "stored_mirror").create(1);
        String kafka = "tidemark.kafka=" + Servers.kafka();
        List<String> lines = Files.readAllLines(RECORDS);
        List<String> beforeRename =
                lines.stream().takeWhile(line -> !line.contains("\"revision\":1")).toList();
        send(beforeRename, topic);
        try (TestDatabase database = TestDatabase.create();
                Admin admin = topic.admin()) {
            String id =
                    admin.listTopics()
                            .namesToListings()
                            .get()
                            .get(topic.name())
                            .topicId()
                            .toString();
            if (stored.isMissing()) {
                try (Cli job = stored.start("URL=" + database.url(), "-D", kafka)) {
                    job.until(
                            () ->
                                    assertThat(database.rows("SELECT id FROM orders, visits"))
                                            .hasSize(4));
                }
                Files.write(tables, TableDump.ofPostgres(database));
                stored.keep(Map.of(id, TOPIC_ID));
            }
            database.execute(Files.readString(tables));
            send(lines.subList(beforeRename.size(), lines.size()), topic);
            try (Cli job =
                    stored.resume(Map.of(TOPIC_ID, id), "URL=" + database.url(), "-D", kafka)) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT b, page FROM orders, visits"))
                                        .containsExactly("1,home"));
                assertThat(database.rows("SELECT * FROM orders")).containsExactly("1,1");
            }
        }
    }

    private static List<String> linesOf(TestTopic topic) {
        return topic.read().stream()
                .map(
                        record -> {
                            Header marker = record.headers().lastHeader(MARKER);
                            return record.key()
                                    + "\t"
                                    + record.value()
                                    + "\t"
                                    + (marker == null ? null : new String(marker.value(), UTF_8));
                        })
                .toList();
    }

    private static void send(List<String> lines, TestTopic topic) {
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(
                        Map.of("bootstrap.servers", Servers.kafka()),
                        new StringSerializer(),
                        new StringSerializer())) {
            for (String line : lines) {
                String[] fields = line.split("\t", -1);
                ProducerRecord<String, String> record =
                        new ProducerRecord<>(
                                topic.name(),
                                fields[0],
                                fields[1].equals("null") ? null : fields[1]);
                if (!fields[2].equals("null")) {
                    record.headers().add(MARKER, fields[2].getBytes(UTF_8));
                }
                var unused = producer.send(record);
            }
        }
    }
}
