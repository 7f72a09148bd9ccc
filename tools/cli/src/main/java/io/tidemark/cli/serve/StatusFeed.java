package io.tidemark.cli.serve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.cli.status.JobReport;
import io.tidemark.cli.status.PipelineReport;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.time.Deadline;
import org.jspecify.annotations.Nullable;

/** The jobs' reports for the page. However many pages ask, the jobs are asked once a second. */
public final class StatusFeed implements Supplier<JsonNode> {
    private static final Duration FRESH = Duration.ofSeconds(1);

    private final Supplier<List<JobReport>> reports;
    private JsonNode last = MissingNode.getInstance();
    private @Nullable NonRecoverableException failure;
    private Deadline stale = Deadline.now();

    public StatusFeed(Supplier<List<JobReport>> reports) {
        this.reports = reports;
    }

    @Override
    public synchronized JsonNode get() {
        if (!stale.hasTimeLeft()) {
            try {
                last =
                        JsonNodeFactory.instance
                                .objectNode()
                                .set(
                                        "jobs",
                                        new PipelineReport(reports.get(), Instant.now())
                                                .upstreamFirst()
                                                .toJson());
                failure = null;
            } catch (RuntimeException e) {
                failure = new NonRecoverableException(Causes.describe(e));
            }
            stale = Deadline.fromNow(FRESH);
        }
        if (failure != null) {
            throw failure;
        }
        return last;
    }
}
