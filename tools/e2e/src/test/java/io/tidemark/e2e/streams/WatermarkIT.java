package io.tidemark.e2e.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams without a window, on a running Flink job. */
class WatermarkIT {
    private static final String COLUMNS =
            "(id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED)";
    private static final String TABLES =
            """
            CREATE TABLE m %1$s WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
            CREATE TABLE o %1$s WITH ('connector' = 'changelog', 'path' = '${DIR}/out');
            """
                    .formatted(COLUMNS);
    private static final String KEEP_OPEN = "SET 'tidemark.end-of-input' = 'keep-open';";

    @TempDir Path folder;

    private record Row(int id, int second, int v) {
        static Row of(JsonNode image) {
            return image.isNull()
                    ? null
                    : new Row(
                            image.get("id").asInt(),
                            (int)
                                    LocalDateTime.parse(image.get("ts").asText().replace(' ', 'T'))
                                            .toEpochSecond(ZoneOffset.UTC),
                            image.get("v").asInt());
        }

        String message(String op) {
            return "{\"op\":\"%s\",\"%s\":{\"id\":%d,\"ts\":%d,\"v\":%d}}"
                    .formatted(op, op.equals("d") ? "before" : "after", id, second * 1000L, v);
        }

        @Override
        public String toString() {
            return id + "@" + second + "=" + v;
        }
    }

    private static String put(String op, int id, int second, int v) {
        return new Row(id, second, v).message(op);
    }

    private void write(String... messages) throws IOException {
        Files.write(folder.resolve("m.jsonl"), List.of(messages));
    }

    /** The messages that a script writes to table o, as "u 1@5=0 1@5=9". */
    private List<String> output(String script) throws Exception {
        assertThat(Cli.run(folder, TABLES + script).lines()).isEmpty();
        List<String> messages = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder.resolve("out"))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                for (String line : Files.readAllLines(file)) {
                    JsonNode message = Json.parse(line.getBytes(UTF_8));
                    messages.add(
                            message.get("op").asText()
                                    + Stream.of("before", "after")
                                            .map(image -> Row.of(message.get(image)))
                                            .filter(Objects::nonNull)
                                            .map(row -> " " + row)
                                            .collect(joining()));
                }
            }
        }
        return messages;
    }

    private List<String> select(String script) throws IOException {
        return Cli.run(folder, script, "--output", "csv").lines();
    }

    @Test
    void heldRowsAreSortedAndCoalescedAndLateChangesPass() throws Exception {
        write(
                put("c", 2, 12, 0),
                put("c", 1, 12, 0),
                put("c", 3, 10, 0),
                put("c", 4, 11, 0),
                put("u", 3, 10, 1),
                put("d", 4, 11, 0),
                put("c", 5, 20, 0),
                put("c", 6, 2, 0),
                put("u", 1, 12, 7),
                put("u", 2, 16, 0),
                put("u", 5, 3, 0),
                put("d", 3, 10, 1),
                put("c", 7, 30, 0));

        assertThat(output(KEEP_OPEN + "CREATE STREAM s WATERMARK 5s INTO o AS SELECT * FROM m;"))
                .containsExactly(
                        "c 3@10=1",
                        "c 1@12=0",
                        "c 2@12=0",
                        "c 6@2=0",
                        "u 1@12=0 1@12=7",
                        "d 2@12=0",
                        "c 5@3=0",
                        "d 3@10=1",
                        "c 2@16=0");
    }

    @Test
    void expiredChangesAreRejectedAndAKeyThatComesBackIsSentAnew() throws Exception {
        write(
                put("c", 1, 10, 0),
                put("c", 2, 200, 0),
                put("c", 3, 5, 0),
                put("u", 1, 10, 1),
                put("u", 1, 201, 2),
                put("u", 3, 202, 3));

        assertThat(output("CREATE STREAM s IGNORE EXPIRED 1 INTO o AS SELECT * FROM m;"))
                .containsExactly("c 1@10=0", "c 2@200=0", "c 1@201=2", "c 3@202=3");
        assertThat(Cli.rejects(folder))
                .extracting(
                        reject ->
                                reject.get("reason").asText()
                                        + " "
                                        + reject.get("position").asText())
                .containsExactlyInAnyOrder("expired m.jsonl:3", "expired m.jsonl:4");
    }

    @ParameterizedTest
    @CsvSource({
        "'', r 2@5=0|r 3@20=0|c 4@25=0|d 2@5=0|r 1@30=0",
        "FILL_HISTORY 0, c 4@25=0",
        "TRIGGER AT_ONCE, r 1@30=0|r 2@5=0|r 3@20=0|c 4@25=0|d 2@5=0"
    })
    void aSnapshotComesOutInTimeOrderAndStaysASnapshot(String options, String expected)
            throws Exception {
        write(
                put("r", 1, 30, 0),
                put("r", 2, 5, 0),
                put("r", 3, 20, 0),
                put("c", 4, 25, 0),
                put("d", 2, 5, 0));

        assertThat(output("CREATE STREAM s " + options + " INTO o AS SELECT m.* FROM m;"))
                .containsExactly(expected.split("\\|"));
    }

    @Test
    void deleteMarkLetsOnlyRecentChangesPass() throws Exception {
        write(
                put("c", 1, 10, 0),
                put("c", 2, 30, 0),
                put("c", 3, 35, 0),
                put("u", 1, 10, 1),
                put("u", 2, 30, 1));

        assertThat(output("CREATE STREAM s DELETE_MARK 10s INTO o AS SELECT * FROM m;"))
                .containsExactly("c 1@10=0", "c 2@30=0", "u 2@30=0 2@30=1", "c 3@35=0");
        assertThat(Cli.rejects(folder)).hasSize(1);
    }

    @Test
    void theKeyIsAppendedAlsoBehindAViewAndAWindowFollowsTheWatermark() throws Exception {
        write(
                put("c", 1, 8, 1),
                put("c", 2, 3, 2),
                put("c", 3, 4, -1),
                put("u", 1, 8, 3),
                put("c", 4, 16, 4),
                put("c", 5, 24, 5));
        String script =
                TABLES
                        + KEEP_OPEN
                        + """
                        CREATE VIEW renamed AS SELECT v, id AS meter, ts AS seen FROM m;
                        CREATE STREAM s WATERMARK 5s INTO a AS SELECT v * 10 AS tens FROM renamed WHERE v > 0;
                        """;

        assertThat(select(script + "SELECT * FROM a;"))
                .containsExactlyInAnyOrder("tens,meter", "20,2", "30,1", "40,4");
        assertThat(
                        select(
                                script
                                        + """
                                        CREATE STREAM again INTO b AS SELECT tens FROM a;
                                        CREATE STREAM w INTO c AS SELECT sum(tens) AS total, count(meter) AS n FROM b INTERVAL(10s);
                                        SELECT total, n FROM c;
                                        """))
                .containsExactly("total,n", "50,2");
    }

    @Test
    void aSourceWithoutAKeyKeepsItsDuplicates() throws Exception {
        write(
                put("c", 1, 9, 0),
                put("c", 1, 9, 0),
                put("c", 1, 9, 0),
                put("c", 2, 8, 0),
                put("d", 1, 9, 0));

        assertThat(
                        output(
                                """
                                CREATE TABLE um LIKE m (EXCLUDING CONSTRAINTS);
                                CREATE TABLE uo LIKE o (EXCLUDING CONSTRAINTS);
                                CREATE STREAM s WATERMARK 5s INTO uo AS SELECT * FROM um;
                                """))
                .containsExactly("c 2@8=0", "c 1@9=0", "c 1@9=0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MAX_DELAY 1s", "FORCE_WINDOW_CLOSE"})
    void theWallClockShowsARowThatNoOtherRowWillClose(String trigger) throws Exception {
        TestTopic in = TestTopic.unborn().create(1);
        in.send(0, put("c", 1, 9, 7));
        String script =
                "CREATE TABLE m %s WITH (%s);".formatted(COLUMNS, in.options())
                        + "CREATE STREAM s TRIGGER "
                        + trigger
                        + " INTO a AS SELECT id, v FROM m; SELECT * FROM a;";

        try (Cli job = Cli.start(folder, script, "--output", "csv")) {
            job.until(() -> assertThat(job.out()).contains("+I,1,7"));
        }
    }

    @Test
    void aStreamThatWasAddedWithoutHistoryTakesBackOnlyWhatItSent() throws Exception {
        TestTopic in = TestTopic.unborn().create(1);
        TestTopic out = TestTopic.unborn().create(1);
        String first =
                "CREATE TABLE m %s WITH (%s, 'deduplicate' = 'false');"
                                .formatted(COLUMNS, in.options())
                        + "CREATE STREAM s INTO a AS SELECT id, v FROM m; SELECT * FROM a;";
        String added =
                "CREATE TABLE o %s WITH (%s);".formatted(COLUMNS, out.options())
                        + "CREATE STREAM t TRIGGER WINDOW_CLOSE INTO o AS SELECT * FROM m;";
        String[] options = {"--output", "csv", "--state", folder.resolve("state").toString()};
        in.send(0, put("c", 1, 1, 0), put("c", 2, 2, 0), put("c", 3, 3, 0));
        try (Cli job = Cli.start(folder, first, options)) {
            job.until(() -> assertThat(job.out()).contains("+I,2,0"));
        }

        in.send(
                0,
                put("c", 4, 10, 0),
                put("d", 1, 1, 0),
                "{'op':'u','before':{'id':2,'ts':2000,'v':0},'after':{'id':2,'ts':2000,'v':5}}",
                put("c", 5, 11, 0));
        try (Cli job =
                Cli.start(
                        folder,
                        first + added,
                        Stream.concat(Stream.of(options), Stream.of("--from-now", "t"))
                                .toArray(String[]::new))) {
            job.until(() -> assertThat(out.table()).hasSize(2));
        }
        assertThat(inserts(out).get(0)).containsExactly(new Row(2, 2, 5), new Row(4, 10, 0));
    }

    /** No change is late, so that nothing may be out of order. */
    @Test
    void eachPartitionIsInTimeOrderAcrossARescaling() throws Exception {
        TestTopic in = TestTopic.unborn().create(3);
        TestTopic out = TestTopic.unborn().create(4);
        String script =
                """
                CREATE TABLE m %1$s WITH (%2$s);
                CREATE TABLE o %1$s WITH (%3$s);
                CREATE STREAM s TRIGGER WINDOW_CLOSE WATERMARK 200s INTO o AS SELECT * FROM m;
                """
                        .formatted(COLUMNS, in.options(), out.options());
        String state = folder.resolve("state").toString();
        Random random = new Random(3);
        Map<Integer, Row> source = new HashMap<>();
        int id = 0;
        for (int parallelism : List.of(3, 2)) {
            List<List<String>> partitions =
                    List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            for (int end = id + 3_000; id < end; id++) {
                Row row =
                        new Row(
                                id - random.nextInt(20),
                                id - random.nextInt(100),
                                random.nextInt(9));
                boolean deletes = random.nextInt(10) == 0;
                source.compute(row.id(), (key, old) -> deletes ? null : row);
                partitions.get(Math.floorMod(row.id(), 3)).add(row.message(deletes ? "d" : "u"));
            }
            for (int partition = 0; partition < 3; partition++) {
                // A row in each partition, which leaves the clock at a known time.
                Row last = new Row(-300 + partition, id, 0);
                source.put(last.id(), last);
                partitions.get(partition).add(last.message("u"));
                in.send(partition, partitions.get(partition).toArray(String[]::new));
            }
            int watermark = id - 200;
            Set<Row> closed =
                    source.values().stream()
                            .filter(row -> row.second() < watermark)
                            .collect(Collectors.toSet());

            try (Cli job =
                    Cli.start(
                            folder,
                            script,
                            "--state",
                            state,
                            "-D",
                            "parallelism.default=" + parallelism)) {
                job.until(
                        () ->
                                assertThat(
                                                inserts(out).values().stream()
                                                        .flatMap(List::stream)
                                                        .filter(row -> row.id() > -100)
                                                        .collect(Collectors.toSet()))
                                        .isEqualTo(closed));
                assertThat(job.stop().err()).contains("stopped with savepoint");
            }
        }
        assertThat(out.table()).hasSizeGreaterThan(3_000);
        assertThat(inserts(out).values())
                .hasSize(4)
                .allSatisfy(
                        rows ->
                                assertThat(rows)
                                        .isSortedAccordingTo(
                                                Comparator.comparingInt(Row::second)
                                                        .thenComparingInt(Row::id)));

        assertThat(
                        Cli.run(
                                        folder,
                                        script.replace("FROM m", "FROM m WHERE v > 0"),
                                        "--state",
                                        state)
                                .error(1))
                .contains("stream 's'", "WHERE");
    }

    private static Map<Integer, List<Row>> inserts(TestTopic topic) throws MalformedException {
        Map<Integer, List<Row>> byPartition = new HashMap<>();
        for (ConsumerRecord<String, String> record : topic.read()) {
            JsonNode message =
                    record.value() == null ? null : Json.parse(record.value().getBytes(UTF_8));
            if (message != null && message.get("op").asText().equals("c")) {
                byPartition
                        .computeIfAbsent(record.partition(), unused -> new ArrayList<>())
                        .add(Row.of(message.get("after")));
            }
        }
        return byPartition;
    }

    /** The § stands where the error must point. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    INTO a AS SELECT 1 + §avg(v) FROM m | an aggregate needs a window
                    INTO a AS SELECT §last(v) FROM m PARTITION BY id | an aggregate needs a window
                    INTO a AS SELECT v FROM m WHERE §max(v) > 1 | cannot stand in WHERE
                    INTO a AS SELECT v FROM m PARTITION BY §id | PARTITION BY needs a window
                    INTO a AS SELECT §_wstart, v FROM m | use the row's own time
                    INTO a AS SELECT §DISTINCT v FROM m | a stream has no DISTINCT
                    INTO a AS SELECT *, §v FROM m | two columns are called 'v'
                    INTO a AS SELECT §volts FROM m | unknown column 'volts'
                    INTO §o AS SELECT v, ts, id FROM m | that of the stream's source. Declare PRIMARY KEY (v)
                    INTO §o AS SELECT * FROM unkeyed | remove the PRIMARY KEY
                    """)
    void aMistakeIsNamedAtItsPlace(String rest, String message) throws IOException {
        String line = "CREATE STREAM s " + rest;
        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        TABLES
                                + "CREATE TABLE unkeyed LIKE m (EXCLUDING CONSTRAINTS);\n"
                                + line.replace("§", ""));

        assertThat(Cli.call("check", script.toString(), "-D", "DIR=" + folder).error(2))
                .contains("job.sql:4:" + (line.indexOf('§') + 1) + ":", message);
    }
}
