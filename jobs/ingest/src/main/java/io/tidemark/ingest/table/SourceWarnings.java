package io.tidemark.ingest.table;

import io.tidemark.common.runtime.JobWarnings;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.MetricGroup;

/** Warnings of a source's reader or enumerator, which know their job only from their metrics. */
public record SourceWarnings(CaptureSpec capture, MetricGroup metrics) implements Consumer<String> {
    @Override
    public void accept(String warning) {
        String job = metrics.getAllVariables().get("<job_id>");
        JobWarnings.raise(
                job == null ? new JobID() : JobID.fromHexString(job),
                capture.database().declaredAt() + ": " + warning);
    }
}
