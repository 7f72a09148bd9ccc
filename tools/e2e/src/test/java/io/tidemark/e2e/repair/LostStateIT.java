package io.tidemark.e2e.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.e2e.support.TopicWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts without state and without flags, over what an earlier run has written. */
class LostStateIT {
    private static final String COLUMNS = "id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT";
    private static final String HEALED = "is healed after a start without state";

    private final TestTopic in = TestTopic.unborn();
    private final TestTopic out = TestTopic.unborn();
    private final TreeMap<Integer, Integer> source = new TreeMap<>();
    private TargetDatabase database;

    @TempDir Path folder;

    @BeforeEach
    void create() throws Exception {
        database = new TargetDatabase(DatabaseProduct.POSTGRESQL);
        in.create(2);
    }

    @AfterEach
    void close() throws Exception {
        database.close();
    }

    /** Each row lies in the minute of its id. */
    private void put(int id, int value) {
        source.put(id, value);
        in.send(id % 2, "{'id':%d,'ts':'2025-01-01 00:0%1$d:00','v':%d}".formatted(id, value));
    }

    private void delete(int id) {
        source.remove(id);
        in.send(id % 2, "{'op':'d','before':{'id':%d}}".formatted(id));
    }

    private List<String> expected(BiFunction<Integer, Integer, String> row) {
        return source.entrySet().stream()
                .map(entry -> row.apply(entry.getKey(), entry.getValue()))
                .sorted()
                .toList();
    }

    private static String reading(TestTopic topic, boolean bounded) {
        return "SET 'tidemark.kafka' = '%s'; CREATE TABLE m (%s) WITH (%s, 'bounded' = '%s');"
                .formatted(topic.brokers(), COLUMNS, topic.options(), bounded);
    }

    private static String table(
            TargetDatabase target, String name, String columns, String options) {
        return "CREATE TABLE %s (%s) WITH (%s%s);"
                .formatted(name, columns, target.options(target.url(), name), options);
    }

    private static String copy(TargetDatabase target, String name) {
        return table(target, name, MergeScript.ID_AND_V, "")
                + "INSERT INTO %s SELECT id, CAST(v AS STRING) FROM m;".formatted(name);
    }

    private String topicCopy() {
        return "CREATE TOPIC %s AS SELECT id, v FROM m;".formatted(out.name());
    }

    /** Takes a row away with no delete that a plain replay of the topic could apply. */
    private static String without(int id, String script) {
        return script.replaceFirst(
                "CREATE TABLE m (.*?;)",
                "CREATE TABLE whole $1 CREATE VIEW m AS SELECT * FROM whole WHERE id <> "
                        + id
                        + ";");
    }

    private String state() {
        return "--state=" + folder.resolve("state");
    }

    @Test
    void staleRowsGoBehindCopiesStreamsJoinsAndAggregatesAndLaterStartsGoOn() throws Exception {
        String script =
                reading(in, false)
                        + topicCopy()
                        + copy(database, "latest")
                        + table(
                                database,
                                "versions",
                                "id INT PRIMARY KEY NOT ENFORCED, v INT",
                                ", 'strategy' = 'snapshot'")
                        + table(
                                database,
                                "minutes",
                                "ws TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, total BIGINT",
                                "")
                        + table(database, "sorted", COLUMNS, "")
                        + table(database, "counts", "v INT PRIMARY KEY NOT ENFORCED, n BIGINT", "")
                        + table(database, "pairs", "id INT PRIMARY KEY NOT ENFORCED, v INT", "")
                        + """
                        INSERT INTO versions SELECT id, v FROM m;
                        CREATE STREAM w TRIGGER AT_ONCE INTO minutes AS SELECT _wstart, sum(v) FROM m INTERVAL(1m);
                        CREATE STREAM s TRIGGER AT_ONCE INTO sorted AS SELECT id, ts, v FROM m;
                        INSERT INTO counts SELECT v, count(*) FROM m GROUP BY v;
                        INSERT INTO pairs SELECT a.id, b.v FROM m a JOIN m b ON a.id = b.v;
                        """;
        ThrowingRunnable follows =
                () -> {
                    List<String> rows = expected((id, v) -> id + "," + v);
                    assertThat(out.table()).isEqualTo(rows);
                    for (String copy : List.of("latest", "versions_current", "sorted")) {
                        assertThat(database.rows("SELECT id, v FROM " + copy))
                                .as(copy)
                                .isEqualTo(rows);
                    }
                    assertThat(database.rows("SELECT ws, total FROM minutes"))
                            .isEqualTo(expected((id, v) -> "2025-01-01T00:0" + id + "," + v));
                    assertThat(database.rows("SELECT v, n FROM counts"))
                            .isEqualTo(
                                    database.rows(
                                            "SELECT CAST(v AS int), count(*) FROM latest GROUP"
                                                    + " BY v"));
                    assertThat(database.rows("SELECT id, v FROM pairs"))
                            .isEqualTo(
                                    database.rows(
                                            "SELECT DISTINCT a.id, b.v FROM sorted a JOIN sorted b"
                                                    + " ON a.id = b.v"));
                };
        IntStream.rangeClosed(1, 6).forEach(id -> put(id, id));
        try (Cli job = Cli.start(folder, script)) {
            job.until(follows);
            assertThat(job.err()).doesNotContain("saved state");
        }
        String edited = without(2, script);
        source.remove(2);
        delete(3);
        put(4, 40);

        try (Cli job = Cli.start(folder, edited, state(), "-D", "parallelism.default=2")) {
            job.until(
                    () ->
                            assertThat(job.err().lines().filter(line -> line.contains(HEALED)))
                                    .hasSize(7));
            job.until(follows);
            assertThat(database.rows("SELECT count(*) FROM versions WHERE id = 1"))
                    .containsExactly("1");
            delete(5);
            job.until(follows);
        }
        put(7, 7);
        try (Cli job = Cli.start(folder, edited, state())) {
            job.until(follows);
            assertThat(job.err()).doesNotContain("warning");
        }
    }

    @Test
    void nothingGoesUnlessTheJobMadeAllRowsFromTheSameWholeSource() throws Exception {
        String script =
                reading(in, false)
                        + topicCopy()
                        + copy(database, "own")
                        + copy(database, "filled")
                        + copy(database, "shared")
                        + copy(database, "mixed");
        // Not compacted, so that it takes another producer's message without a key.
        out.create(1);
        database.execute(
                "CREATE TABLE filled (id int PRIMARY KEY, v text); INSERT INTO filled VALUES (9,"
                        + " '9')");
        put(1, 1);
        put(2, 2);
        runUntil(script, 2, "own", "filled", "shared", "mixed");
        out.send(0, "{'before':null,'after':{'id':8,'v':8},'op':'c'}");
        Cli.run(folder, reading(in, true) + copy(database, "shared"), "-D", "tidemark.name=other")
                .lines();
        TestTopic elsewhere = TestTopic.unborn().create(1);
        elsewhere.send(0, "{'id':7,'v':7}");
        assertThat(runUntil(reading(elsewhere, false) + copy(database, "mixed"), 7, "mixed"))
                .contains("sink 'mixed' holds rows from another job, source or query");

        put(3, 3);
        assertThat(runUntil(without(1, script), 3, "own", "filled", "shared", "mixed"))
                .containsOnlyOnce(HEALED);
        assertThat(database.rows("SELECT id FROM own")).containsExactly("2", "3");
        assertThat(database.rows("SELECT id FROM filled")).containsExactly("1", "2", "3", "9");
        assertThat(database.rows("SELECT id FROM shared")).containsExactly("1", "2", "3");
        assertThat(database.rows("SELECT id FROM mixed")).containsExactly("1", "2", "3", "7");
        assertThat(out.read())
                .noneMatch(record -> record.value() == null && record.key().contains("\"id\""));

        in.dropMessages();
        put(4, 4);
        assertThat(runUntil(script, 4, "own")).contains("may not give every row");
        assertThat(database.rows("SELECT id FROM own")).containsExactly("1", "2", "3", "4");
    }

    /** A healing would have sent its deletes before this row. Returns the job's messages. */
    private String runUntil(String script, int id, String... tables) throws IOException {
        try (Cli job = Cli.start(folder, script)) {
            for (String table : tables) {
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id FROM " + table))
                                        .contains("" + id));
            }
            return job.stop().err();
        }
    }

    @Test
    void boundedRunsOfDifferentQueriesAddUpAndOneThatIsRepeatedChangesNothing() throws Exception {
        try (TargetDatabase mysql = new TargetDatabase(DatabaseProduct.MYSQL);
                TargetDatabase clickHouse = new TargetDatabase(DatabaseProduct.CLICKHOUSE)) {
            String script = reading(in, true) + copy(mysql, "a") + copy(clickHouse, "b");
            put(1, 1);
            put(2, 2);
            Cli.run(folder, without(1, script)).lines();

            assertThat(Cli.run(folder, without(1, script)).err().lines())
                    .filteredOn(line -> line.contains(HEALED + ": 0 rows deleted, 0 changed"))
                    .hasSize(2);
            assertThat(Cli.run(folder, without(2, script)).err()).doesNotContain(HEALED);
            assertThat(mysql.rows("SELECT id FROM a")).containsExactly("1", "2");
            assertThat(clickHouse.rows("SELECT id FROM b FINAL")).containsExactly("1", "2");
        }
    }

    @Test
    void rowsThatCompactionMayHaveTakenFromTheSourceAreNotDeleted() throws Exception {
        TestTopic compacted = TestTopic.unborn().create(1, Map.of("cleanup.policy", "compact"));
        try (TopicWriter writer = TopicWriter.to(compacted)) {
            writer.sendWithKey("{'v':0}", "{'id':1,'v':0}")
                    .sendWithKey("{'v':1}", "{'id':2,'v':1}");
        }
        String script = reading(compacted, false) + copy(database, "own");
        runUntil(script, 2, "own");
        assertThat(Cli.run(folder, without(1, script)).error(1))
                .contains("the compaction of topic", "none was deleted");
        assertThat(database.rows("SELECT id FROM own")).containsExactly("1", "2");
    }

    @Test
    void runsThatLoadDifferentFilesAddUp() throws Exception {
        Path file = folder.resolve("rows.jsonl");
        String script =
                "SET 'tidemark.kafka' = '%s'; CREATE TABLE m (%s) WITH ('connector' = 'changelog', 'path' = '%s');"
                                .formatted(out.brokers(), COLUMNS, file)
                        + topicCopy()
                        + copy(database, "loaded");
        for (int id = 1; id <= 2; id++) {
            Files.writeString(file, "{\"id\":%d,\"v\":0}\n".formatted(id));
            Cli.run(folder, script).lines();
        }

        assertThat(database.rows("SELECT id FROM loaded")).containsExactly("1", "2");
        assertThat(out.table()).containsExactly("1,0", "2,0");
    }

    @Test
    void rowsThatAnOptionMayHaveKeptStopTheJobAndEitherAdviceWorksFromItsState() throws Exception {
        String script =
                reading(in, false)
                        + table(
                                database,
                                "minutes",
                                "ws TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, total BIGINT",
                                "")
                        + "CREATE STREAM w TRIGGER AT_ONCE IGNORE DELETE AFTER 1m INTO minutes AS"
                        + " SELECT _wstart, sum(v) FROM m INTERVAL(1m);";
        put(1, 1);
        put(2, 2);
        try (Cli job = Cli.start(folder, script)) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT total FROM minutes"))
                                    .containsExactly("1", "2"));
        }
        put(3, 3);
        // The table remembers the option.
        String edited = without(1, script).replace("IGNORE DELETE AFTER 1m", "");

        assertThat(Cli.run(folder, edited, state()).error(1))
                .contains(
                        "none was deleted",
                        "-D tidemark.stale-rows=keep",
                        "-D tidemark.stale-rows=delete");
        assertThat(database.rows("SELECT total FROM minutes")).containsExactly("1", "2");
        try (Cli job = Cli.start(folder, edited, state(), "-D", "tidemark.stale-rows=keep")) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT total FROM minutes"))
                                    .containsExactly("1", "2", "3"));
            assertThat(job.err()).contains("resuming from");
        }
        try (Cli job = Cli.start(folder, edited, "-D", "tidemark.stale-rows=delete")) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT total FROM minutes"))
                                    .containsExactly("2", "3"));
        }
    }

    @Test
    void aBoundedReaderThatHasReadAllIsNotTakenForOvertaken() throws Exception {
        out.create(1, Map.of("cleanup.policy", "compact", "delete.retention.ms", "1"));
        put(1, 1);
        Cli.run(folder.resolve("writer"), reading(in, true) + topicCopy()).lines();
        String reader = reading(out, true).replace("ts TIMESTAMP(3), ", "") + copy(database, "own");
        for (int run = 0; run < 2; run++) {
            Outcome outcome = Cli.run(folder, reader, state(), "-D", "tidemark.preflight=false");
            assertThat(outcome.status()).as(outcome.err()).isZero();
        }
    }

    @Test
    void aReaderThatCompactionHasOvertakenMendsItselfOrStops() throws Exception {
        out.create(
                1,
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "segment.ms",
                        "1",
                        "delete.retention.ms",
                        "1",
                        "min.cleanable.dirty.ratio",
                        "0"));
        try (Admin admin = out.admin()) {
            admin.incrementalAlterConfigs(
                            Map.of(
                                    new ConfigResource(ConfigResource.Type.BROKER, ""),
                                    List.of(
                                            new AlterConfigOp(
                                                    new ConfigEntry(
                                                            "log.cleaner.backoff.ms", "500"),
                                                    AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
        }
        String reader =
                reading(out, false).replace("ts TIMESTAMP(3), ", "") + copy(database, "own");
        put(1, 1);
        put(2, 2);
        try (Cli writer = Cli.start(folder.resolve("writer"), reading(in, false) + topicCopy())) {
            try (Cli job = Cli.start(folder, reader, state())) {
                job.until(() -> assertThat(database.rows("SELECT id FROM own")).hasSize(2));
            }
            delete(1);
            AtomicInteger value = new AtomicInteger(2);
            writer.until(
                    () -> {
                        // Only a segment that another follows is compacted.
                        put(2, value.incrementAndGet());
                        assertThat(out.read())
                                .noneMatch(record -> record.key().contains("\"id\":1"));
                    });
        }

        assertThat(Cli.run(folder, reader, state(), "-D", "tidemark.preflight=false").error(1))
                .contains("compaction may have removed deletes", "--resnapshot m");
        try (Cli job = Cli.start(folder, reader, state())) {
            job.until(() -> assertThat(database.rows("SELECT id FROM own")).containsExactly("2"));
        }
    }

    @Test
    void aReaderThatHasMissedMessagesMendsItselfOnceItsTopicIsWholeAgain() throws Exception {
        String writer = reading(in, false) + topicCopy();
        String reader =
                reading(out, false).replace("ts TIMESTAMP(3), ", "") + copy(database, "own");
        // Nothing shows where this table's rows came from, so its job needs the flag.
        String unsure = reader.replace("own", "filled");
        database.execute(
                "CREATE TABLE filled (id int PRIMARY KEY, v text); INSERT INTO filled VALUES (9,"
                        + " '9')");
        String[] readerState = {state(), "-D", "tidemark.name=reader"};
        String[] unsureState = {state(), "-D", "tidemark.name=unsure"};
        put(1, 1);
        put(2, 2);
        try (Cli job = Cli.start(folder.resolve("writer"), writer, state())) {
            try (Cli first = Cli.start(folder.resolve("reader"), reader, readerState);
                    Cli second = Cli.start(folder.resolve("unsure"), unsure, unsureState)) {
                first.until(() -> assertThat(database.rows("SELECT id FROM own")).hasSize(2));
                second.until(() -> assertThat(database.rows("SELECT id FROM filled")).hasSize(3));
            }
            delete(1);
            put(3, 3);
            job.until(() -> assertThat(out.table()).containsExactly("2,2", "3,3"));
        }
        out.dropMessages();
        try (Cli job = Cli.start(folder.resolve("writer"), writer, state(), "--resnapshot", "m")) {
            job.until(() -> assertThat(out.table()).containsExactly("2,2", "3,3"));
        }

        try (Cli job = Cli.start(folder, reader, readerState)) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT id FROM own"))
                                    .containsExactly("2", "3"));
            assertThat(job.err()).contains("but can give the whole table");
        }
        assertThat(Cli.run(folder, unsure, unsureState).error(1))
                .endsWith("so start this job with --resnapshot m.");
        try (Cli job =
                Cli.start(
                        folder,
                        unsure,
                        state(),
                        "-D",
                        "tidemark.name=unsure",
                        "--resnapshot",
                        "m")) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT id FROM filled"))
                                    .containsExactly("2", "3"));
        }
    }
}
