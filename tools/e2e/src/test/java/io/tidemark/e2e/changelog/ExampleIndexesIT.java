package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.Project;
import java.nio.file.Path;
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
            String url = pipeline.database().url();
            try (Cli jobs =
                    Cli.begin(
                            "run",
                            Project.script("ingest"),
                            Project.script("watermark"),
                            Project.script("window"),
                            Project.script("merge"),
                            "--state",
                            folder.resolve("state").toString(),
                            "-D",
                            pipeline.kafkaSetting(),
                            "-D",
                            "DB_URL=" + url,
                            "-D",
                            "DW_URL=" + url,
                            "-D",
                            "execution.checkpointing.interval=300ms",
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
                                Stream.of("meters", "testdb.meters")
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
