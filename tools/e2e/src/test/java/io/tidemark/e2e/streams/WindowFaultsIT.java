package io.tidemark.e2e.streams;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Faults of windows over changing rows that involve the key index or the planner. Those of the
 * window operator alone are in WindowOperatorTest.
 */
class WindowFaultsIT {
    private static final String READINGS =
            "CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, city STRING, PRIMARY KEY (id) NOT"
                    + " ENFORCED) WITH (%s);\n";

    @TempDir Path folder;

    private static String put(int id, int second, int v, String city) {
        return "{'id':%d,'ts':%d,'v':%d,'city':'%s'}".formatted(id, second * 1000L, v, city);
    }

    private static String delete(int id) {
        return "{'op':'d','before':{'id':%d}}".formatted(id);
    }

    /** A stream whose result has a city, the second at which a window starts, and some numbers. */
    private static String stream(String name, String options, String numbers, String rest) {
        return """
        CREATE STREAM %1$s %2$s INTO %1$s AS SELECT city, %3$s AS numbers FROM m %4$s;
        CREATE TABLE %1$s_out (city STRING, start_s INT, numbers STRING, PRIMARY KEY (city, start_s) NOT ENFORCED)
        WITH ('connector' = 'changelog', 'path' = '${DIR}/%1$s');
        INSERT INTO %1$s_out SELECT city, TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', _wstart), numbers FROM %1$s;
        """
                .formatted(
                        name,
                        options.contains("TRIGGER") ? options : "TRIGGER WINDOW_CLOSE " + options,
                        Arrays.stream(numbers.split(" "))
                                .map(number -> "CAST(" + number + " AS STRING)")
                                .collect(joining(" || ' ' || ")),
                        rest);
    }

    private Cli start(TestTopic topic, int parallelism, String streams) throws IOException {
        return Cli.start(
                folder,
                READINGS.formatted(topic.options()) + streams,
                "--state",
                folder.resolve("state").toString(),
                "-D",
                "parallelism.default=" + parallelism);
    }

    private void await(Cli job, String stream, String... rows) {
        job.until(
                () ->
                        assertThat(ChangeFiles.lines(folder.resolve(stream), "city", "start_s"))
                                .as(stream)
                                .containsExactlyInAnyOrder(rows));
    }

    private void awaitExpired(Cli job, String... streamsAndIds) {
        job.until(
                () ->
                        assertThat(Cli.rejects(folder))
                                .extracting(
                                        reject ->
                                                reject.get("reason").asText()
                                                        + " "
                                                        + reject.get("stream").asText()
                                                        + " "
                                                        + reject.get("record")
                                                                .asText()
                                                                .replaceAll(
                                                                        ".*?\"id\":(\\d+).*", "$1"))
                                .containsExactlyInAnyOrderElementsOf(
                                        Arrays.stream(streamsAndIds)
                                                .map(text -> "expired " + text)
                                                .toList()));
    }

    @Test
    void theKeyIndexForgetsFreedRowsAndRejectsTheirChanges() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        String streams =
                stream("tens", "IGNORE EXPIRED 1", "count(*)", "PARTITION BY city INTERVAL(10s)");
        topic.send(
                0,
                put(1, 1, 0, "a"),
                put(2, 2, 0, "a"),
                put(3, 3, 0, "a"),
                delete(77),
                put(9, 600, 0, "a"));
        try (Cli job = start(topic, 3, streams)) {
            await(job, "tens", "a,0,3");
        }

        // A repeat of a row that the index still held would be skipped.
        topic.send(
                0,
                put(1, 1, 0, "a"),
                delete(2),
                "{'op':'d','before':" + put(3, 3, 0, "a") + "}",
                "{'op':'d','before':" + put(78, 605, 0, "a") + "}",
                put(9, 600, 0, "a"),
                put(10, 610, 0, "a"));
        try (Cli job = start(topic, 1, streams)) {
            await(job, "tens", "a,0,3", "a,600,1");
            awaitExpired(job, "tens 1", "tens 2", "tens 3");
        }

        topic.send(0, delete(4));
        try (Cli job = start(topic, 3, streams.replace("IGNORE EXPIRED 1", ""))) {
            awaitExpired(job, "tens 1", "tens 2", "tens 3", "tens 4");
        }
    }

    @Test
    void anEditOfAComputedColumnIsRefusedIfTheStreamReadsIt() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        topic.send(0, put(1, 1, 1, "a"));
        String streams =
                "CREATE TABLE c (x AS v * 2, unread AS v * 3) LIKE m;"
                        + stream(
                                        "tens",
                                        "TRIGGER AT_ONCE",
                                        "sum(x)",
                                        "PARTITION BY city INTERVAL(10s)")
                                .replace("FROM m", "FROM c");
        try (Cli job = start(topic, 1, streams)) {
            await(job, "tens", "a,0,2");
        }

        try (Cli job = start(topic, 1, streams.replace("v * 2", "v * 2000"))) {
            assertThat(job.outcome().error(1)).contains("stream 'tens'", "the computed columns");
        }
        topic.send(0, put(2, 2, 2, "a"));
        try (Cli job = start(topic, 1, streams.replace("v * 3", "v * 3000"))) {
            await(job, "tens", "a,0,6");
        }
    }

    @Test
    void aRowThatCouldNotBeTakenBackIsRefusedUnlessItsValueIsStored() throws Exception {
        int parallelism = 3;
        TestTopic topic = TestTopic.unborn().create(1);
        try (Cli job =
                start(
                        topic,
                        parallelism,
                        "CREATE VIEW noisy AS SELECT ts, v + RAND() AS v FROM m; CREATE STREAM s"
                                + " INTO r AS SELECT max(v) FROM noisy INTERVAL(10s); SELECT * FROM"
                                + " r;")) {
            assertThat(job.outcome().error(2)).contains("depends on RAND", "Store that value");
        }

        // The remedy: a copy holds the value, and its reader takes back by key what was added.
        TestTopic stored = TestTopic.unborn().create(1);
        topic.send(
                0,
                put(1, 1, 0, "a"),
                put(2, 2, 0, "a"),
                put(2, 3, 0, "a"),
                delete(1),
                put(9, 99, 0, "z"),
                delete(2),
                put(3, 11, 0, "a"));
        try (Cli copy =
                        Cli.start(
                                folder.resolve("copy"),
                                "SET 'tidemark.name' = 'copy'; "
                                        + READINGS.formatted(topic.options())
                                        + READINGS.replace(" m ", " o ").formatted(stored.options())
                                        + "INSERT INTO o SELECT id, ts, RAND_INTEGER(1000000), city"
                                        + " FROM m;",
                                "-D",
                                "parallelism.default=" + parallelism);
                Cli job =
                        start(
                                stored,
                                parallelism,
                                stream(
                                        "tens",
                                        "",
                                        "count(*) max(v)-min(v)",
                                        "PARTITION BY city INTERVAL(10s)"))) {
            await(job, "tens", "a,10,1 0");
            assertThat(copy.stop().status()).isZero();
        }
    }
}
