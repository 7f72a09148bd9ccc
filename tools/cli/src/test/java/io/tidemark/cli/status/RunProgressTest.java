package io.tidemark.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.cli.console.Terminal;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.metrics.ProgressMetrics;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunProgressTest {
    private static final List<JobReport.Link> TOPIC = List.of(new JobReport.Link("topic", "t"));

    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final PrintStream stream = new PrintStream(err, true, UTF_8);
    private final RunProgress progress = new RunProgress(new Terminal(stream, stream), 0);

    private static JobReport job(
            String name, long checkpoint, long readUpToMs, boolean catchingUp) {
        JobMetrics metrics = new JobMetrics();
        metrics.add("source", null, ProgressMetrics.READ_UP_TO, String.valueOf(readUpToMs));
        metrics.add("sink", null, ProgressMetrics.CATCHING_UP, catchingUp ? "1" : "0");
        return new JobReport(
                name,
                name,
                JobReport.RUNNING,
                1,
                new JobReport.Checkpoint(checkpoint, 0, ""),
                null,
                name.equals("reader") ? TOPIC : List.of(new JobReport.Link("table", "orders")),
                name.equals("writer") ? TOPIC : List.of(),
                null,
                metrics.figures());
    }

    private static JobFigures scanning(long read, long expected) {
        JobMetrics metrics = new JobMetrics();
        Map.of(
                        CaptureMetrics.RUNNING,
                        1L,
                        CaptureMetrics.SCANNED,
                        read,
                        CaptureMetrics.EXPECTED,
                        expected)
                .forEach(
                        (name, value) ->
                                metrics.add("scan", "orders", name, String.valueOf(value)));
        return metrics.figures();
    }

    @Test
    void aScanShowsItsRowsItsRateAndTheTimeLeftUnlessTheEstimateWasTooLow() {
        Activities activities = new Activities();

        assertThat(activities.scans("shop", scanning(0, 100_000), 0)).isEmpty();
        assertThat(activities.scans("shop", scanning(20_500, 100_000), 2_000))
                .containsExactly(
                        "shop: scanning 'orders': 20,500 rows of about 100,000, 10,250/s, 8 s"
                                + " left");
        assertThat(activities.scans("shop", scanning(120_000, 100_000), 10_000))
                .containsExactly("shop: scanning 'orders': 120,000 rows, 12,000/s");
    }

    @Test
    void aJobHasCaughtUpOnceAllThatItReadIsCommittedAndSaysSoOnce() {
        progress.show(List.of(job("shop", 1, 0, false)), 1);
        progress.show(List.of(job("shop", 5, 2, true)), 2);
        progress.show(List.of(job("shop", 9, 3, false)), 3);
        progress.show(List.of(job("shop", 11, 4, false)), 4);
        assertThat(err.toString(UTF_8)).isEmpty();

        progress.show(List.of(job("shop", 12, 5, false)), 5);
        progress.show(List.of(job("shop", 13, 6, false)), 6);
        assertThat(err.toString(UTF_8).lines()).containsExactly("shop: caught up");
    }

    @Test
    void aReaderOfAnEmptyTopicWaitsUntilItHasReadWhatItsWriterCaughtUpWith() {
        for (long checkpoint = 1; checkpoint <= 9; checkpoint++) {
            progress.show(
                    List.of(
                            job("reader", checkpoint, 3, false),
                            job("writer", checkpoint, checkpoint, false)),
                    checkpoint);
        }
        assertThat(err.toString(UTF_8).lines()).containsExactly("writer: caught up");

        progress.show(List.of(job("reader", 10, 10, false), job("writer", 10, 10, false)), 10);
        progress.show(List.of(job("reader", 13, 13, false), job("writer", 13, 13, false)), 13);
        assertThat(err.toString(UTF_8).lines()).endsWith("reader: caught up");
    }

    @Test
    void aPipelineIsShownFromItsSourceOn() {
        PipelineReport pipeline =
                new PipelineReport(
                        List.of(job("reader", 1, 0, false), job("writer", 1, 0, false)),
                        Instant.EPOCH);

        assertThat(pipeline.upstreamFirst().toJson())
                .map(job -> job.path("job").asText() + job.path("stage"))
                .containsExactly("writer0", "reader1");
    }
}
