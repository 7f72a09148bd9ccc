package io.tidemark.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.cli.console.Terminal;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.launch.JobLabels;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.execution.SavepointFormatType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a job's savepoints.
 *
 * @param folder null for the job's own
 */
record Savepoints(
        RemoteJob job, @Nullable String folder, SavepointFormatType format, Terminal terminal) {
    private static final Logger LOG = LoggerFactory.getLogger(Savepoints.class);

    /** Flink gives up by itself, after {@code execution.checkpointing.timeout}. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    /** Flink's error for a job that failed while stopping, after its savepoint was complete. */
    private static final Pattern FAILED_AFTER_SAVEPOINT =
            Pattern.compile("A savepoint has been created at: (.+?), but the corresponding job");

    /** Returns the savepoint's path. The job runs on. */
    String take() {
        return pathOf(resultOf("/savepoints", FlinkRest.body().put("target-directory", target())));
    }

    /**
     * Returns the savepoint's path once the job has ended. It never drains, which would close every
     * window.
     */
    String takeAndStop() {
        JsonNode result =
                resultOf(
                        "/stop",
                        FlinkRest.body().put("targetDirectory", target()).put("drain", false));
        Matcher failedAfter = FAILED_AFTER_SAVEPOINT.matcher(traceOf(result));
        String path;
        if (failedAfter.find()) {
            path = failedAfter.group(1);
            terminal.warn(
                    "job '%s' failed after its savepoint. Its last writes show when it resumes."
                            .formatted(job.name()));
        } else {
            path = pathOf(result);
        }
        try {
            job.awaitEnd();
        } catch (NonRecoverableException | FlinkRest.Unanswered e) {
            throw new NonRecoverableException(Causes.describe(e) + " Its savepoint is " + path);
        }
        return path;
    }

    private String target() {
        Optional<String> target =
                Optional.ofNullable(folder).or(() -> job.label(JobLabels.SAVEPOINTS));
        if (target.isEmpty()) {
            throw new ScriptException(
                    "job '%s' has no folder for savepoints. Give --savepoint-dir one that all machines of the cluster share."
                            .formatted(job.name()));
        }
        return target.get();
    }

    private JsonNode resultOf(String route, ObjectNode request) {
        JsonNode answer = job.post(route, request.put("formatType", format.name()));
        String status = "/savepoints/" + answer.path("request-id").asText();
        Waiting.until(
                PATIENCE, () -> job.get(status).at("/status/id").asText().equals("COMPLETED"));
        return job.get(status).path("operation");
    }

    private static String traceOf(JsonNode result) {
        return result.at("/failure-cause/stack-trace").asText();
    }

    private String pathOf(JsonNode result) {
        if (!result.has("location")) {
            String cause = RemoteFailure.of(traceOf(result)).message().replaceFirst("\\.$", "");
            throw new NonRecoverableException(
                    "job '%s' took no savepoint, and is %s: %s. Check that it runs well, and that the cluster can write to %s. If it keeps restarting, cancel it in Flink, and submit it with --from-savepoint and the checkpoint that 'status --output json' names."
                            .formatted(job.name(), job.state(), cause, target()));
        }
        String path = result.path("location").asText();
        LOG.info("Job '{}' took savepoint {}", job.name(), path);
        return path;
    }
}
