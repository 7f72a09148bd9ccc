package io.tidemark.e2e.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.e2e.support.TopicWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Event time on a real topic of two partitions, read by more subtasks than it has partitions.
 * Closed windows are final here, so a clock that ran ahead would reject rows. The rules that need
 * no broker are in WindowClosingTest.
 */
@Order(1)
class ClockIT {
    private static final String SHORT_TIMEOUT = "SET 'tidemark.idle-timeout' = '1 s';";

    @TempDir Path folder;

    private final TestTopic readings;
    private final TestTopic counts = TestTopic.unborn();
    private int lastId;

    ClockIT() throws Exception {
        this.readings = TestTopic.unborn().create(2);
    }

    int parallelism() {
        return 3;
    }

    private String row(long second) {
        return "{'id':" + ++lastId + ",'ts':" + second * 1000 + "}";
    }

    private String table(String options) {
        return "SET 'tidemark.kafka' = '%s'; SET 'parallelism.default' = '%d'; CREATE TABLE m (id INT, ts TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED) WITH (%s%s);"
                .formatted(readings.brokers(), parallelism(), readings.options(), options);
    }

    /** Counts rows by 10 seconds into a topic, and prints the id of each row that it has read. */
    private Cli count(String settings, String moreStatements) throws IOException {
        return Cli.start(
                folder,
                """
                %s %s
                %s
                CREATE STREAM s IGNORE EXPIRED 1 INTO c AS SELECT _wend, count(*) FROM m INTERVAL(10s);
                CREATE TOPIC %s AS SELECT * FROM c;
                SELECT id FROM m;\
                """
                        .formatted(settings, table(""), moreStatements, counts.name()),
                "--output",
                "csv",
                "--state",
                folder.resolve("state").toString());
    }

    /** Each closed window as its end in seconds, a colon, and its count. */
    private static List<String> closed(TestTopic counts) throws Exception {
        return counts.table().stream()
                .map(row -> row.split(",", -1))
                .map(
                        row ->
                                Instant.parse(row[0].replace(' ', 'T') + "Z").getEpochSecond()
                                        + ":"
                                        + row[1])
                .toList();
    }

    private void awaitClosed(Cli job, String... windows) {
        job.until(() -> assertThat(closed(counts)).containsExactlyInAnyOrder(windows));
    }

    private void awaitLastRow(Cli job) {
        job.until(() -> assertThat(job.out()).contains("+I," + lastId + "\n"));
    }

    private void assertNothingRejected(Cli job) throws Exception {
        assertThat(job.stop().err()).contains("stopped with savepoint");
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    @Test
    void windowsCloseDespiteASilentPartitionAndStayClosedAfterARestore() throws Exception {
        try (TopicWriter writer = TopicWriter.to(readings);
                TopicWriter committed = TopicWriter.inTransaction(readings);
                TopicWriter aborted = TopicWriter.inTransaction(readings)) {
            committed.send(1, row(1)).commit();
            aborted.send(1, row(2), row(3)).abort();
            writer.send(0, row(4), row(15));
            try (Cli job = count(SHORT_TIMEOUT, "")) {
                job.until(
                        () -> {
                            writer.send(0, row(25));
                            assertThat(closed(counts)).containsExactly("10:2", "20:1");
                        });
                assertNothingRejected(job);
            }

            writer.send(1, row(16));
            try (Cli job = count("", "")) {
                job.until(() -> assertThat(Cli.rejects(folder)).isNotEmpty());
            }
            assertThat(closed(counts)).containsExactly("10:2", "20:1");
            assertThat(Cli.rejects(folder))
                    .singleElement()
                    .satisfies(
                            reject ->
                                    assertThat(reject.get("reason").asText()).isEqualTo("expired"));
        }
    }

    /** A second topic, with an empty partition in its place, shows when the timeout has passed. */
    @Test
    void aPartitionWithAnOpenTransactionIsNeitherIdleNorCaughtUp() throws Exception {
        TestTopic control = TestTopic.unborn().create(2);
        TestTopic controlCounts = TestTopic.unborn();
        TestTopic forcedCounts = TestTopic.unborn();
        String more =
                """
                CREATE TABLE control (id INT, ts TIMESTAMP(3)) WITH (%s);
                CREATE STREAM idle IGNORE EXPIRED 1 INTO i AS SELECT _wend, count(*) FROM control INTERVAL(10s);
                CREATE TOPIC %s AS SELECT * FROM i;
                CREATE STREAM forced TRIGGER FORCE_WINDOW_CLOSE IGNORE EXPIRED 1 INTO f AS SELECT _wend, count(*) FROM m WHERE id <= 4 INTERVAL(10s);
                CREATE TOPIC %s AS SELECT * FROM f;
                """
                        .formatted(control.options(), controlCounts.name(), forcedCounts.name());
        try (TopicWriter writer = TopicWriter.to(readings);
                TopicWriter controlWriter = TopicWriter.to(control);
                TopicWriter slow = TopicWriter.inTransaction(readings)) {
            slow.send(1, row(1), row(15));
            writer.send(0, row(2), row(19));
            try (Cli job = count(SHORT_TIMEOUT, more)) {
                awaitLastRow(job);
                controlWriter.send(0, row(2));
                job.until(
                        () -> {
                            writer.send(0, row(19));
                            controlWriter.send(0, row(19));
                            assertThat(closed(controlCounts)).containsExactly("10:1");
                        });
                slow.commit();

                awaitClosed(job, "10:2");
                job.until(() -> assertThat(closed(forcedCounts)).containsExactly("10:2", "20:2"));
                assertNothingRejected(job);
            }
        }
    }

    @Test
    void ifMostRowsAreAheadTheUserIsToldOfTheTimeZone() throws Exception {
        long nowInUtc = Instant.now().getEpochSecond();
        readings.send(0, row(1));
        readings.send(1, row(nowInUtc), row(nowInUtc));
        try (Cli job = count("SET 'table.local-time-zone' = 'America/Denver';", "")) {
            job.until(
                    () ->
                            assertThat(job.err())
                                    .contains(
                                            "warning: job: most rows of stream 's'",
                                            "in zone America/Denver",
                                            "'table.local-time-zone'"));
        }
    }

    @Test
    void theWallClockClosesTheLastWindowOfAStockConnectorOnceItFallsSilent() throws Exception {
        readings.send(0, "{'ts':'1970-01-01 00:00:01'}", "{'ts':'1970-01-01 00:00:12'}");
        String script =
"""
%s SET 'tidemark.kafka' = '%s'; SET 'parallelism.default' = '%d';
CREATE TABLE m (ts TIMESTAMP(3)) WITH ('connector' = 'kafka', 'topic' = '%s', 'format' = 'json',
  'properties.bootstrap.servers' = '%2$s', 'scan.startup.mode' = 'earliest-offset');
CREATE STREAM s TRIGGER FORCE_WINDOW_CLOSE INTO c AS SELECT _wend, count(*) FROM m INTERVAL(10s);
CREATE TOPIC %s AS SELECT * FROM c;
"""
                        .formatted(
                                SHORT_TIMEOUT,
                                readings.brokers(),
                                parallelism(),
                                readings.name(),
                                counts.name());
        try (Cli job = Cli.start(folder, script)) {
            awaitClosed(job, "10:1", "20:1");
        }
    }

    @Test
    void aBoundedReadResumesWithOnePartitionFinishedAndOneUnread() throws Exception {
        readings.send(0, row(1));
        String script =
                table(", 'bounded' = 'true'")
                        +
"""
CREATE STREAM s TRIGGER AT_ONCE INTO c AS SELECT _wend, count(*) FROM m INTERVAL(10s);
CREATE TOPIC %s AS SELECT * FROM c;
"""
                                .formatted(counts.name());
        String[] state = {"--state", folder.resolve("state").toString()};
        // The open transaction keeps the first run from ending.
        try (TopicWriter slow = TopicWriter.inTransaction(readings)) {
            slow.send(1, row(11), row(12));
            try (Cli job = Cli.start(folder, script, state)) {
                awaitClosed(job, "10:1");
                assertThat(job.stop().err()).contains("stopped with savepoint");
            }
            slow.commit();
        }
        Outcome resumed = Cli.run(folder, script, state);

        assertThat(resumed.lines()).isEmpty();
        assertThat(resumed.err()).contains("resuming from");
        Eventually.holds(() -> assertThat(closed(counts)).containsExactly("10:1", "20:2"));
    }

    @Test
    void aStreamPublishesItsWatermarkAndTheNextJobFollowsIt() throws Exception {
        TestTopic raw = TestTopic.unborn().create(1);
        raw.send(0, row(55), row(56), row(57), row(58), row(59), row(60));
        String upstream =
"""
%s CREATE TABLE source (id INT, ts TIMESTAMP(3)) WITH (%s);
CREATE STREAM seconds TRIGGER AT_ONCE WATERMARK 1m INTO m AS SELECT id, _wstart FROM source PARTITION BY id INTERVAL(1s);
"""
                        .formatted(table("").replace("KEY (id)", "KEY (id, ts)"), raw.options());
        try (Cli first =
                        Cli.start(
                                folder.resolve("first"),
                                "SET 'tidemark.name' = 'first';" + upstream);
                Cli second = count("", "")) {
            awaitLastRow(second);
            raw.send(0, row(1), row(2), row(12), row(21), row(80));

            awaitClosed(second, "10:2", "20:1");
            assertNothingRejected(second);
            first.until(
                    () -> {
                        for (int partition = 0; partition < 2; partition++) {
                            assertThat(watermarks(partition))
                                    .isSorted()
                                    .doesNotHaveDuplicates()
                                    .endsWith(20_000L);
                        }
                    });
        }
    }

    private List<Long> watermarks(int partition) throws Exception {
        List<Long> watermarks = new ArrayList<>();
        for (ConsumerRecord<String, String> record : readings.read()) {
            if (record.partition() == partition
                    && "{\"__tidemark\":\"mark\"}".equals(record.key())) {
                assertThat(record.value()).isNull();
                watermarks.add(
                        Json.parse(record.headers().lastHeader("tidemark.marker").value())
                                .get("time")
                                .asLong());
            }
        }
        return watermarks;
    }

    @Test
    void aPartitionThatRunsAheadWaitsForTheOtherAndNoRowExpires() throws Exception {
        int rows = 400_000;
        try (TopicWriter writer = TopicWriter.to(readings)) {
            // Partition 0 is in its second hour throughout, and partition 1 in its first.
            for (int i = 0; i < 2 * rows; i++) {
                writer.add(i % 2, row((i % 2 == 0 ? 3600 : 0) + i * 1800L / rows));
            }
        }
        List<String> lines =
                Cli.run(
                                folder,
                                table(", 'bounded' = 'true', 'deduplicate' = 'false'")
                                        + """
                                        CREATE STREAM s IGNORE EXPIRED 1 INTO c AS SELECT _wend, count(*) FROM m INTERVAL(1h);
                                        CREATE TOPIC %s AS SELECT * FROM c;
                                        CREATE TABLE arrivals (part INT) WITH ('connector' = 'changelog', 'path' = '${DIR}/arrivals');
                                        INSERT INTO arrivals SELECT MOD(id - 1, 2) FROM m WHERE MOD(id - 1, 2000) < 2;\
                                        """
                                                .formatted(counts.name()))
                        .lines();

        assertThat(lines).isEmpty();
        Eventually.holds(
                () -> assertThat(closed(counts)).containsExactly("3600:" + rows, "7200:" + rows));
        assertThat(Cli.rejects(folder)).isEmpty();
        long slowOneEndedMs = readTimes(1).max().orElseThrow();
        assertThat(readTimes(0).filter(readMs -> readMs < slowOneEndedMs).count())
                .as("thousands of rows that were read ahead")
                .isLessThan(250);
    }

    /** When the job read every thousandth row of a partition. */
    private LongStream readTimes(int partition) throws Exception {
        LongStream.Builder times = LongStream.builder();
        try (Stream<Path> files = Files.walk(folder.resolve("arrivals"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                for (String line : Files.readAllLines(file)) {
                    JsonNode message = Json.parse(line.getBytes(UTF_8));
                    if (message.at("/after/part").asInt() == partition) {
                        times.add(message.get("ts_ms").asLong());
                    }
                }
            }
        }
        return times.build();
    }

    @Test
    void rowsMoveTheClockAgainOnceTheirNewWriterHasSentNoWatermarkForAWhile() throws Exception {
        try (TopicWriter writer = TopicWriter.to(readings);
                Cli job = count(SHORT_TIMEOUT, "")) {
            writer.sendWithHeader(0, row(1), "tidemark.marked", "");
            watermark(writer, 10);
            awaitClosed(job, "10:1");

            writer.send(0, row(12), row(25)).send(1, row(25));
            awaitClosed(job, "10:1", "20:1");
        }
    }

    @Test
    void aReaderFollowsWatermarksAndNotRowsAlsoAfterARestore() throws Exception {
        try (TopicWriter writer = TopicWriter.to(readings)) {
            for (int partition = 0; partition < 2; partition++) {
                writer.sendWithHeader(partition, row(55), "tidemark.marked", "");
            }
            try (Cli job = count("", "")) {
                awaitLastRow(job);
                writer.send(0, row(1), row(12));
                watermark(writer, 10);
                awaitClosed(job, "10:1");
            }
            writer.send(0, row(75)).send(1, row(75));
            try (Cli job = count("", "")) {
                awaitLastRow(job);
                writer.send(1, row(13), row(21));
                watermark(writer, 20);
                awaitClosed(job, "10:1", "20:2");
                assertNothingRejected(job);
            }
        }
    }

    private static void watermark(TopicWriter writer, long second) {
        for (int partition = 0; partition < 2; partition++) {
            writer.sendWithHeader(
                    partition,
                    null,
                    "tidemark.marker",
                    "{'version':1,'type':'mark','table':'m','time':" + second * 1000 + "}");
        }
    }
}
