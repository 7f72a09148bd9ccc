package io.tidemark.e2e.changelog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One job copies a keyed table to an exact topic, and another sums it by the hour. Each test takes
 * away one reason for the second job's key index to stay dormant.
 */
@ParameterizedClass
@ValueSource(ints = {1, 2})
@ResourceLock(MetricProbe.LOCK)
class ExactTopicsIT {
    private static final String COLUMNS =
            "(id INT, ts TIMESTAMP(3), v INT, note STRING, PRIMARY KEY (id) NOT ENFORCED)";
    private static final String STREAM =
            """
            CREATE TABLE %1$s (hour_start TIMESTAMP(3), n BIGINT, total BIGINT, PRIMARY KEY (hour_start) NOT ENFORCED) WITH (%2$s);
            CREATE STREAM into_%1$s TRIGGER AT_ONCE INTO %1$s AS SELECT _wstart, count(*), sum(v) FROM exact INTERVAL(1h);
            """;
    private static final int ROWS = 40;
    private static final long WEEK_MS = Duration.ofDays(7).toMillis();
    private static final int MOST_MESSAGE_BYTES = 100_000;

    private final TestTopic source = TestTopic.unborn();
    private final TestTopic exact = TestTopic.unborn();
    private final TestTopic sums = TestTopic.unborn();

    /** The value of each id. Its hour is its remainder by three. */
    private final Map<Integer, Integer> table = new TreeMap<>();

    @Parameter int parallelism;
    @TempDir Path folder;
    @AutoClose Cli writer;

    @BeforeEach
    void writeRowsUpdatesAndDeletes() throws Exception {
        source.create(1);
        exact.create(
                3,
                Map.of(
                        "retention.ms",
                        "-1",
                        "max.message.bytes",
                        String.valueOf(MOST_MESSAGE_BYTES)));
        change(0, ROWS, 1);
        change(0, ROWS / 2, 2);
        change(0, 5, null);
        writer =
                start(
                        "writer",
                        "CREATE TABLE given %1$s WITH (%2$s); CREATE TABLE copied %1$s WITH (%3$s); INSERT INTO copied SELECT * FROM given;"
                                .formatted(COLUMNS, source.options(), exact.options()));
        writer.until(() -> assertThat(exact.table()).hasSameSizeAs(table.keySet()));
    }

    private static String rowOf(int id, int value, String note) {
        return "{'id':%s,'ts':'2025-01-01 0%s:30:00','v':%s,'note':'%s'}"
                .formatted(id, id % 3, value, note);
    }

    /** Sends messages without old images. Null deletes. */
    private void change(int fromId, int toId, Integer value) {
        List<String> messages = new ArrayList<>();
        for (int id = fromId; id < toId; id++) {
            table.compute(id, (unused, old) -> value);
            messages.add(
                    value == null
                            ? "{'op':'d','before':{'id':" + id + "}}"
                            : "{'op':'u','after':" + rowOf(id, value, "") + "}");
        }
        source.send(0, messages.toArray(String[]::new));
    }

    private Cli start(String name, String script, String... flags) throws IOException {
        return Cli.start(
                folder.resolve(name),
                "SET 'tidemark.name' = '%s-%s';\n%s".formatted(name, exact.name(), script),
                Stream.concat(
                                Stream.of(
                                        "--state",
                                        folder.resolve("state").toString(),
                                        "-D",
                                        "parallelism.default=" + parallelism,
                                        "-D",
                                        MetricProbe.SETTING),
                                Stream.of(flags))
                        .toArray(String[]::new));
    }

    private void restartWriter(String... flags) throws IOException {
        writer.stop().lines();
        writer =
                start(
                        "writer",
                        Files.readString(folder.resolve("writer/job.sql")).split("\n", 2)[1],
                        flags);
    }

    private Cli read(TestTopic topic, String moreStatements) throws IOException {
        return start(
                "reader",
                "CREATE TABLE exact %s WITH (%s);\n".formatted(COLUMNS, topic.options())
                        + STREAM.formatted("sums", sums.options())
                        + moreStatements);
    }

    private void awaitSums(Cli reader, TestTopic results, boolean dormant) {
        List<String> expected = new ArrayList<>();
        for (int hour = 0; hour < 3; hour++) {
            int own = hour;
            IntSummaryStatistics values =
                    table.keySet().stream()
                            .filter(id -> id % 3 == own)
                            .mapToInt(table::get)
                            .summaryStatistics();
            expected.add(
                    "2025-01-01 0%s:00:00,%s,%s"
                            .formatted(hour, values.getCount(), values.getSum()));
        }
        reader.until(
                () -> {
                    results.assertTable(expected);
                    assertThat(MetricProbe.sum("exact", "keyIndexDormant"))
                            .isEqualTo(dormant ? parallelism : 0);
                });
    }

    private Cli dormantReader() throws IOException {
        Cli reader = read(exact, "");
        awaitSums(reader, sums, true);
        return reader;
    }

    /** Only an index that holds every row can follow changes that have no old image. */
    private void assertHoldsEveryRow(Cli reader, TestTopic topic) {
        awaitSums(reader, sums, false);
        table.replaceAll((id, value) -> value + 100);
        topic.send(
                0,
                table.entrySet().stream()
                        .map(
                                row ->
                                        "{'op':'u','after':"
                                                + rowOf(row.getKey(), row.getValue(), "")
                                                + "}")
                        .toArray(String[]::new));
        awaitSums(reader, sums, false);
    }

    private static void resend(Collection<ConsumerRecord<String, String>> records, TestTopic to) {
        resend(records, to, Duration.ZERO);
    }

    private static void resend(
            Collection<ConsumerRecord<String, String>> records, TestTopic to, Duration age) {
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(
                        Map.<String, Object>of("bootstrap.servers", to.brokers()),
                        new StringSerializer(),
                        new StringSerializer())) {
            for (ConsumerRecord<String, String> record : records) {
                var unused =
                        producer.send(
                                new ProducerRecord<>(
                                        to.name(),
                                        record.partition(),
                                        record.timestamp() - age.toMillis(),
                                        record.key(),
                                        record.value(),
                                        record.headers()));
            }
        }
    }

    private List<ConsumerRecord<String, String>> writtenAfter(
            List<ConsumerRecord<String, String>> earlier) {
        Set<String> sent =
                earlier.stream()
                        .map(record -> record.partition() + "/" + record.offset())
                        .collect(toSet());
        return exact.read().stream()
                .filter(record -> !sent.contains(record.partition() + "/" + record.offset()))
                .toList();
    }

    private static TestTopic topicCompactedAfterAWeek() throws Exception {
        return TestTopic.unborn()
                .create(
                        3,
                        Map.of(
                                "cleanup.policy",
                                "compact",
                                "min.compaction.lag.ms",
                                String.valueOf(WEEK_MS),
                                "segment.ms",
                                "1"));
    }

    /** A copy of the exact topic, which the broker has compacted behind a dormant reader. */
    private TestTopic topicCompactedBehindItsReader() throws Exception {
        TestTopic compacted = topicCompactedAfterAWeek();
        List<ConsumerRecord<String, String>> first = exact.read();
        resend(first, compacted);
        // Later messages close the segments, as compaction needs.
        change(10, ROWS - 5, null);
        writer.until(() -> assertThat(exact.table()).hasSameSizeAs(table.keySet()));
        resend(writtenAfter(first), compacted);
        try (Cli reader = read(compacted, "")) {
            awaitSums(reader, sums, true);
            reader.stop().lines();
        }
        long rows = rowMessagesIn(compacted);
        compacted.configure("min.compaction.lag.ms", 0);
        Eventually.holds(() -> assertThat(rowMessagesIn(compacted)).isLessThan(rows));
        compacted.configure("min.compaction.lag.ms", WEEK_MS);
        return compacted;
    }

    private static long rowMessagesIn(TestTopic topic) {
        return topic.read().stream()
                .filter(record -> record.value() != null && record.value().contains("\"after\":{"))
                .count();
    }

    @Test
    void anIndexWakesWholeFromWhatCompactionHasLeft() throws Exception {
        TestTopic compacted = topicCompactedBehindItsReader();

        TestTopic added = TestTopic.unborn();
        try (Cli reader = read(compacted, STREAM.formatted("added", added.options()))) {
            awaitSums(reader, added, false);
            // A compacted topic refuses messages without a key.
            compacted.configure("cleanup.policy", "delete");
            assertHoldsEveryRow(reader, compacted);
        }
    }

    @Test
    void anIndexDoesNotWakeFromATopicWhoseTombstonesMayGoMeanwhile() throws Exception {
        TestTopic compacted = topicCompactedBehindItsReader();

        try (Cli reader = read(compacted, "")) {
            awaitSums(reader, sums, true);
            compacted.configure("delete.retention.ms", 0);
            resend(exact.read(), compacted);

            assertThat(reader.outcome().err())
                    .contains("compaction has removed some of them", "--resnapshot exact");
        }
    }

    @Test
    void aTopicThatWasCompactedBeforeItsFirstReadWakesTheIndex() throws Exception {
        Map<String, ConsumerRecord<String, String>> newest = new LinkedHashMap<>();
        for (ConsumerRecord<String, String> record : exact.read()) {
            newest.remove(record.key());
            newest.put(record.key(), record);
        }
        TestTopic compacted = TestTopic.unborn().create(3, Map.of("retention.ms", "-1"));
        resend(newest.values(), compacted);

        try (Cli reader = read(compacted, "")) {
            assertHoldsEveryRow(reader, compacted);
        }
    }

    @Test
    void anUpdateTooLargeForItsOldImageWakesTheIndex() throws Exception {
        try (Cli reader = dormantReader()) {
            // The broker judges a compressed batch.
            String note =
                    new Random(1)
                            .ints(MOST_MESSAGE_BYTES * 6 / 10, 'a', 'z')
                            .mapToObj(Character::toString)
                            .collect(joining());
            for (int value : List.of(7, 8)) {
                table.put(30, value);
                source.send(0, "{'op':'u','after':" + rowOf(30, value, note) + "}");
            }

            assertHoldsEveryRow(reader, exact);
        }
    }

    @Test
    void aReplayWakesTheIndex() throws Exception {
        try (Cli reader = dormantReader()) {
            resend(exact.read(), exact);
            change(10, 30, 3);

            assertHoldsEveryRow(reader, exact);
        }
    }

    @Test
    void aForeignMessageWakesTheIndex() throws Exception {
        try (Cli reader = dormantReader()) {
            table.put(30, 9);
            exact.send(1, "{'op':'c','after':" + rowOf(30, 9, "") + "}");

            assertHoldsEveryRow(reader, exact);
        }
    }

    @Test
    void aRestartLeavesTheIndexDormantAndAnAddedStatementWakesIt() throws Exception {
        dormantReader().stop().lines();
        restartWriter();
        change(10, 30, 3);
        dormantReader().stop().lines();

        TestTopic added = TestTopic.unborn();
        try (Cli reader = read(exact, STREAM.formatted("added", added.options()))) {
            awaitSums(reader, added, false);
            assertHoldsEveryRow(reader, exact);
            awaitSums(reader, added, false);
        }
    }

    @Test
    void aTombstoneWhoseDeleteWasCompactedAwayStillDeletes() throws Exception {
        change(5, 10, null);
        writer.until(() -> assertThat(exact.table()).hasSameSizeAs(table.keySet()));
        TestTopic compacted = TestTopic.unborn().create(3, Map.of("retention.ms", "-1"));
        resend(
                exact.read().stream()
                        .filter(
                                record ->
                                        record.value() == null
                                                || !record.value().contains("\"after\":null"))
                        .toList(),
                compacted);

        try (Cli reader = read(compacted, "")) {
            assertHoldsEveryRow(reader, compacted);
        }
    }

    @Test
    void aDormantReaderGoesOnIfOnlyMessagesThatItHasReadAreGone() throws Exception {
        dormantReader().stop().lines();
        exact.dropMessagesBefore(1);
        change(10, 30, 3);

        dormantReader().stop().lines();
    }

    @Test
    void aDormantReaderThatHasMissedMessagesHealsWithNoFlag() throws Exception {
        dormantReader().stop().lines();
        change(5, 15, null);
        change(15, 20, 4);
        writer.until(() -> assertThat(exact.table()).hasSameSizeAs(table.keySet()));
        exact.dropMessages();
        restartWriter("--resnapshot", "given");
        writer.until(
                () ->
                        assertThat(exact.read())
                                .filteredOn(message -> message.key().contains("whole"))
                                .hasSize(3));

        try (Cli reader = read(exact, "")) {
            assertHoldsEveryRow(reader, exact);
        }
    }

    @Test
    void aDormantReaderThatIsAWeekBehindACompactedTopicHealsWithNoFlag() throws Exception {
        TestTopic compacted = topicCompactedAfterAWeek();
        List<ConsumerRecord<String, String>> first = exact.read();
        resend(first, compacted);
        try (Cli reader = read(compacted, "")) {
            awaitSums(reader, sums, true);
            reader.stop().lines();
        }
        change(5, 15, null);
        writer.until(() -> assertThat(exact.table()).hasSameSizeAs(table.keySet()));
        resend(writtenAfter(first), compacted, Duration.ofDays(8));

        try (Cli reader = read(compacted, "")) {
            awaitSums(reader, sums, false);
            assertThat(reader.stop().err()).contains("can give the whole table");
        }
    }
}
