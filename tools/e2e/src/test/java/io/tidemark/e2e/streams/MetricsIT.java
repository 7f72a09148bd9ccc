package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.Metric;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The figures of each stream, against a count that the test makes itself. */
@ResourceLock(MetricProbe.LOCK)
class MetricsIT {
    private static final String TABLE =
            "CREATE TABLE m (id INT, ts TIMESTAMP(3), v INT, PRIMARY KEY (id) NOT ENFORCED) WITH"
                    + " (%s);";
    private static final String FILE =
            TABLE.formatted("'connector' = 'changelog', 'path' = '${DIR}/m.jsonl'");

    /**
     * Most keep their state, so the key index frees nothing, and no count depends on its timing.
     */
    private static final String STREAMS =
            """
            CREATE STREAM sorted TRIGGER WINDOW_CLOSE WATERMARK 3s INTO a AS SELECT id, 10 / v FROM m WHERE v >= 0;
            CREATE STREAM windows WATERMARK 3s INTO b AS SELECT sum(10 / v) n FROM m WHERE v >= 0 INTERVAL(10s);
            CREATE STREAM firsts WATERMARK 3s IGNORE UPDATE 1 INTO c AS SELECT sum(10 / v) n FROM m WHERE v >= 0 INTERVAL(10s);
            CREATE STREAM finals WATERMARK 3s IGNORE EXPIRED 1 INTO d AS SELECT sum(10 / v) n FROM m WHERE v >= 0 INTERVAL(10s);
            CREATE TABLE nowhere (n BIGINT) WITH ('connector' = 'blackhole');
            INSERT INTO nowhere SELECT id FROM a;
            INSERT INTO nowhere SELECT n FROM b;
            INSERT INTO nowhere SELECT n FROM c;
            INSERT INTO nowhere SELECT n FROM d;
            """;

    @TempDir Path folder;

    @Test
    void aLateRowIsCountedWhenNoSubtaskHearsTheWholeTablesClock() throws Exception {
        TestTopic topic = TestTopic.unborn().create(2);
        topic.send(0, "{'ts':1000}", "{'ts':120000}");
        topic.send(1, "{'ts':120000}");
        String script =
                "CREATE TABLE m (ts TIMESTAMP(3)) WITH (%s); CREATE STREAM s TRIGGER WINDOW_CLOSE INTO a AS SELECT count(*) AS n FROM m INTERVAL(10s); SELECT n FROM a;"
                        .formatted(topic.options());
        try (Cli job =
                Cli.start(folder, script, "--output", "csv", "-D", "parallelism.default=2")) {
            job.until(() -> assertThat(job.out()).contains("+I,1"));
            topic.send(0, "{'ts':2000}");
            job.until(() -> assertThat(job.out()).contains(",2"));

            assertThat(job.stop().err()).contains("1 late, 1 corrected; WATERMARK 2m");
        }
    }

    private record Row(int id, long timeMs, int v) {
        String message(String op) {
            return "{\"op\":\"%s\",\"%s\":{\"id\":%d,\"ts\":%d,\"v\":%d}}"
                    .formatted(op, op.equals("d") ? "before" : "after", id, timeMs, v);
        }
    }

    /** Counts for one stream as the manual says. */
    private static final class Tally {
        final String stream;
        final Map<String, Long> counts = new HashMap<>();
        final List<Long> lateness = new ArrayList<>();
        final Set<Integer> seen = new HashSet<>();

        Tally(String stream) {
            this.stream = stream;
        }

        void take(Row before, Row after, boolean snapshot, long clockMs) {
            add("In");
            long watermarkMs = clockMs - 3_000;
            Predicate<Row> closed =
                    row ->
                            stream.equals("sorted")
                                    ? row.timeMs() < watermarkMs
                                    : Math.floorDiv(row.timeMs(), 10_000) * 10_000 + 10_000
                                            <= watermarkMs;
            List<Row> images =
                    Stream.of(before, after).filter(row -> row != null && row.v() > 0).toList();
            if (Objects.equals(before, after)
                    || (stream.equals("firsts") && (before != null || !seen.add(after.id())))) {
                add("Skipped");
            } else if (after != null && after.v() == 0) {
                add("Malformed");
            } else if (images.isEmpty()) {
                add("Skipped");
            } else {
                boolean isFinal = stream.equals("finals");
                add(isFinal && images.stream().allMatch(closed) ? "Expired" : "Applied");
                if (images.stream().anyMatch(row -> row.timeMs() < watermarkMs)) {
                    add("Late");
                }
                if (!isFinal && images.stream().anyMatch(closed)) {
                    add("Corrected");
                }
                if (after != null && after.v() > 0 && !snapshot) {
                    lateness.add(Math.max(clockMs - after.timeMs(), 0));
                }
            }
        }

        void add(String count) {
            counts.merge(count, 1L, Long::sum);
        }

        long get(String count) {
            return counts.getOrDefault(count, 0L);
        }

        double coveredBy(long watermarkDelayMs) {
            return (double) lateness.stream().filter(ms -> ms <= watermarkDelayMs).count()
                    / lateness.size();
        }

        /** All rows but one are under 8 s late, and many over 5 s. */
        void assertSummarizedIn(String err) {
            assertThat(coveredBy(5_000)).isLessThan(0.999);
            assertThat(coveredBy(10_000)).isGreaterThanOrEqualTo(0.999).isLessThan(1);
            assertThat(err)
                    .contains(
                            String.format(
                                    Locale.ROOT,
                                    "job, stream '%s': %,d in, %,d applied, %,d skipped, %,d"
                                        + " expired, %,d malformed%n  %,d late, %,d corrected;"
                                        + " WATERMARK 10s would have covered 99.9%% of the rows,"
                                        + " and delayed each window as long",
                                    stream,
                                    get("In"),
                                    get("Applied"),
                                    get("Skipped"),
                                    get("Expired"),
                                    get("Malformed"),
                                    get("Late"),
                                    get("Corrected")));
        }
    }

    /** A snapshot, and then rows out of order, updates, deletes and repeats. */
    private static final class History {
        final Random random = new Random(11);
        final List<Tally> tallies =
                Stream.of("sorted", "windows", "firsts", "finals").map(Tally::new).toList();
        final Map<Integer, Row> table = new HashMap<>();
        long clockMs = Long.MIN_VALUE / 2;
        long highestMs = clockMs;
        int step;

        String[] next(int steps) {
            List<String> messages = new ArrayList<>();
            for (int end = step + steps; step < end; step++) {
                boolean snapshot = step < 100;
                boolean straggles = step == 2_000;
                Row row =
                        straggles
                                ? new Row(-1_000, -500_000, 1)
                                : new Row(
                                        snapshot ? step : step / 2 - random.nextInt(100),
                                        step * 10L - random.nextInt(8_000),
                                        random.nextInt(12) - 2);
                boolean deletes = !snapshot && !straggles && random.nextInt(10) == 0;
                for (int copies = random.nextInt(20) == 0 ? 2 : 1; copies > 0; copies--) {
                    messages.add(row.message(snapshot ? "r" : deletes ? "d" : "u"));
                    clockMs = snapshot ? clockMs : highestMs;
                    Row before = deletes ? table.remove(row.id()) : table.put(row.id(), row);
                    tallies.forEach(
                            tally -> tally.take(before, deletes ? null : row, snapshot, clockMs));
                    highestMs = deletes ? highestMs : Math.max(highestMs, row.timeMs());
                }
            }
            return messages.toArray(String[]::new);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aBoundedRunEndsWithASummary(int parallelism) throws Exception {
        History history = new History();
        Files.write(folder.resolve("m.jsonl"), List.of(history.next(6_000)));

        Outcome run = Cli.run(folder, FILE + STREAMS, "-D", "parallelism.default=" + parallelism);

        assertThat(run.lines()).isEmpty();
        List<JsonNode> rejects = Cli.rejects(folder);
        for (Tally tally : history.tallies) {
            tally.assertSummarizedIn(run.err());
            assertThat(
                            rejects.stream()
                                    .filter(
                                            reject ->
                                                    reject.get("stream")
                                                            .asText()
                                                            .equals(tally.stream))
                                    .count())
                    .isEqualTo(tally.get("Expired") + tally.get("Malformed"));
        }
    }

    @Test
    void flinksMetricsAndTheSummaryGoOnAcrossRestartsAndRescaling() throws Exception {
        History history = new History();
        TestTopic topic = TestTopic.unborn().create(1);
        for (int parallelism : List.of(3, 1, 2)) {
            topic.send(0, history.next(4_000));
            try (Cli job =
                    Cli.start(
                            folder,
                            TABLE.formatted(topic.options()) + STREAMS,
                            "--state",
                            folder.resolve("state").toString(),
                            "-D",
                            "parallelism.default=" + parallelism,
                            "-D",
                            "table.local-time-zone=UTC",
                            "-D",
                            MetricProbe.SETTING)) {
                job.until(() -> assertMetrics(history));
                String err = job.stop().err();
                history.tallies.forEach(tally -> tally.assertSummarizedIn(err));
            }
        }
    }

    private static void assertMetrics(History history) {
        for (Tally tally : history.tallies) {
            for (String count :
                    List.of(
                            "In",
                            "Applied",
                            "Skipped",
                            "Expired",
                            "Malformed",
                            "Late",
                            "Corrected")) {
                assertThat(MetricProbe.sum(tally.stream, "rows" + count))
                        .as(tally.stream + " " + count)
                        .isEqualTo(tally.get(count));
            }
            List<Histogram> lateness =
                    MetricProbe.find(tally.stream, "latenessMs").stream()
                            .map(Histogram.class::cast)
                            .toList();
            assertThat(lateness.stream().mapToLong(Histogram::getCount).sum())
                    .isEqualTo(tally.lateness.size());
            assertThat(lateness)
                    .anyMatch(part -> part.getStatistics().getMax() == 600_000)
                    .anyMatch(part -> part.getStatistics().getQuantile(0.99) == 10_000);
            for (Metric lag : MetricProbe.find(tally.stream, "clockLagMs")) {
                long beforeMs = System.currentTimeMillis();
                double lagMs = (Double) ((Gauge<?>) lag).getValue();
                assertThat(lagMs + (double) history.highestMs)
                        .isBetween((double) beforeMs, (double) System.currentTimeMillis());
            }
            assertThat(MetricProbe.find(tally.stream, "clockLagMs")).hasSameSizeAs(lateness);
        }
        long watermarkMs = history.highestMs - 3_000;
        List<Long> times =
                history.table.values().stream()
                        .filter(row -> row.v() > 0)
                        .map(Row::timeMs)
                        .toList();
        assertThat(MetricProbe.sum("sorted", "rowsHeld"))
                .isPositive()
                .isEqualTo(times.stream().filter(ms -> ms >= watermarkMs).count());
        assertThat(MetricProbe.sum("windows", "rowsHeld")).isEqualTo(times.size());
        assertThat(MetricProbe.sum("windows", "openWindows"))
                .isPositive()
                .isEqualTo(
                        times.stream()
                                .map(ms -> Math.floorDiv(ms, 10_000) * 10_000 + 10_000)
                                .filter(end -> end > watermarkMs)
                                .distinct()
                                .count());
    }

    /**
     * The key index rejects the delete of a row that it does not hold, and the stream any other.
     */
    @Test
    void theDeleteOfAFreedRowIsExpiredOnce() throws Exception {
        Files.write(
                folder.resolve("m.jsonl"),
                List.of(
                        new Row(1, 0, 1).message("c"),
                        new Row(2, 3_600_000, 1).message("c"),
                        new Row(1, 0, 1).message("d"),
                        new Row(3, 0, 1).message("d")));

        assertThat(
                        Cli.run(
                                        folder,
                                        FILE.replace("KEY (id)", "KEY (id, ts)")
                                                + "CREATE STREAM s IGNORE EXPIRED 1 INTO a AS"
                                                + " SELECT count(*) FROM m INTERVAL(1s); SELECT *"
                                                + " FROM a;")
                                .err())
                .contains(
                        "4 in, 2 applied, 0 skipped, 2 expired, 0 malformed",
                        "2 late, 0 corrected; WATERMARK 0s",
                        "rejected 2 records");
    }

    @Test
    void aJobThatIsStoppedByAnothersFailureStillReports() throws Exception {
        TestTopic late = TestTopic.unborn().create(1);
        TestTopic unreadable = TestTopic.unborn().create(1);
        late.send(0, new Row(1, 9_000, 1).message("c"), new Row(2, 0, 1).message("c"));
        Path failing =
                Files.writeString(
                        folder.resolve("failing.sql"),
                        TABLE.formatted(unreadable.options()) + "SELECT * FROM m;");

        try (Cli jobs =
                Cli.start(
                        folder,
                        TABLE.formatted(late.options())
                                + "CREATE STREAM s IGNORE EXPIRED 1 INTO a AS SELECT * FROM m;"
                                + " SELECT * FROM a;",
                        failing.toString())) {
            jobs.until(() -> assertThat(Cli.rejects(folder)).hasSize(1));
            unreadable.send(0, Collections.nCopies(1_000, "{").toArray(String[]::new));

            assertThat(jobs.outcome().error(1)).contains("none of the 1000 records");
            assertThat(jobs.outcome().err())
                    .contains("job, stream 's': 2 in", "job rejected 1 record");
        }
    }

    /** A thousand rows of which two are that late, so that the one left over does not hide them. */
    @ParameterizedTest
    @CsvSource({"200, 200a", "60001, 2m", "3600000, 1h"})
    void theSuggestedWatermarkIsRoundAndLeavesNoRowLate(long latenessMs, String watermark)
            throws Exception {
        Files.write(
                folder.resolve("m.jsonl"),
                IntStream.range(0, 1_000)
                        .mapToObj(id -> new Row(id, id < 998 ? 0 : -latenessMs, 1).message("c"))
                        .toList());

        assertThat(
                        Cli.run(
                                        folder,
                                        FILE
                                                + "CREATE STREAM s WATERMARK "
                                                + watermark
                                                + " INTO a AS SELECT * FROM m; SELECT * FROM a;")
                                .err())
                .contains(" 0 late, 0 corrected; WATERMARK " + watermark + " would");
    }
}
