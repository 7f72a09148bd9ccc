package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.MetricProbe;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.metrics.Gauge;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The four scripts of sql/, which pass the rows of one table through two topics. */
@ResourceLock(MetricProbe.LOCK)
class ExampleIndexesIT {
    @TempDir Path folder;

    @Test
    void onlyIngestHoldsTheRows() throws Exception {
        try (MeterPipeline pipeline = new MeterPipeline(folder, 6)) {
            try (Cli jobs =
                    pipeline.begin(
                            List.of("ingest", "watermark", "window", "merge"),
                            folder.resolve("state"),
                            "-D",
                            MetricProbe.SETTING)) {
                pipeline.finishLoad();
                jobs.until(pipeline::assertTargetEqualsBatchAnswer);
                pipeline.database()
                        .execute(
                                "UPDATE meters SET voltage = 1, location = '上海' WHERE meter_id = 1;"
                                        + " DELETE FROM meters WHERE meter_id = 3");
                jobs.until(pipeline::assertTargetEqualsBatchAnswer);

                assertThat(
                                Stream.of("plant.meters", "topics.meters", "testdb.meters")
                                        .flatMap(
                                                table ->
                                                        MetricProbe.find(table, "keyIndexDormant")
                                                                .stream()))
                        .<Object>map(metric -> ((Gauge<?>) metric).getValue())
                        .containsExactlyInAnyOrder(0L, 1L, 1L);
            }
        }
    }
}
