package io.tidemark.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.cli.status.JobFigures;
import io.tidemark.cli.status.JobMetrics;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.launch.JobLabels;
import io.tidemark.common.launch.Submission;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a job on a cluster. */
final class RemoteJob {
    private static final Set<String> ENDED = Set.of("FINISHED", "CANCELED", "FAILED");
    private static final Duration END_PATIENCE = Duration.ofMinutes(4);

    /** A completed checkpoint or savepoint. */
    record Saved(long id, Instant time, String path) {
        static Saved of(JsonNode json) {
            return new Saved(
                    json.path("id").asLong(),
                    Instant.ofEpochMilli(json.path("latest_ack_timestamp").asLong()),
                    json.path("external_path").asText());
        }
    }

    private final FlinkRest rest;
    private final JsonNode listed;
    private @Nullable JsonNode labels;

    RemoteJob(FlinkRest rest, JsonNode listed) {
        this.rest = rest;
        this.listed = listed;
    }

    String id() {
        return listed.path("jid").asText();
    }

    /** Its {@code tidemark.name}. A job that is still initializing shows only Flink's name. */
    String name() {
        return label(JobLabels.NAME).orElse(listed.path("name").asText());
    }

    boolean isOurs() {
        return label(JobLabels.NAME).isPresent()
                || listed.path("state").asText().equals("INITIALIZING");
    }

    Optional<String> label(String key) {
        if (labels == null || labels.isMissingNode()) {
            labels = get("/config").at("/execution-config/user-config");
        }
        return Optional.ofNullable(labels.path(key).textValue());
    }

    Instant started() {
        return Instant.ofEpochMilli(listed.path("start-time").asLong());
    }

    /** Whether it had ended when it was listed. {@link #hasEnded} asks the cluster again. */
    boolean hadEnded() {
        return ENDED.contains(listed.path("state").asText());
    }

    String state() {
        return get("/status").path("status").asText();
    }

    boolean hasEnded() {
        return ENDED.contains(state());
    }

    /** Also the number of slots that the job takes, since all its operators share them. */
    int parallelism() {
        return get("").path("vertices")
                .valueStream()
                .mapToInt(vertex -> vertex.path("parallelism").asInt())
                .max()
                .orElse(0);
    }

    Duration checkpointInterval() {
        return Duration.ofMillis(get("/checkpoints/config").path("interval").asLong());
    }

    Optional<Saved> lastSaved() {
        JsonNode latest = latest();
        return Stream.of(latest.path("completed"), latest.path("savepoint"))
                .filter(JsonNode::isObject)
                .map(Saved::of)
                .max(Comparator.comparingLong(Saved::id));
    }

    /**
     * The last checkpoint or savepoint of a job that has ended. Waits until Flink's REST cache,
     * which may lack it, has expired.
     */
    Optional<Saved> finallySaved() {
        Waiting.pause(Duration.ofMillis(rest.get("/config").path("refresh-interval").asLong()));
        return lastSaved();
    }

    /**
     * The latest checkpoints. Flink answers with an error for a job that has not set them up yet.
     */
    private JsonNode latest() {
        try {
            return get("/checkpoints").path("latest");
        } catch (NonRecoverableException e) {
            if (String.valueOf(e.getMessage()).contains("Checkpointing has not been enabled")) {
                return MissingNode.getInstance();
            }
            throw e;
        }
    }

    /** The causes of its failures, the newest first. Flink keeps the last 16. */
    List<String> failures() {
        if (state().equals("FAILED")) {
            // The history lacks a failure before the first task, and may lag.
            JsonNode trace =
                    get("/execution-result").at("/job-execution-result/failure-cause/stack-trace");
            if (trace.isTextual()) {
                return List.of(RemoteFailure.of(trace.asText()).message());
            }
        }
        return get("/exceptions")
                .at("/exceptionHistory/entries")
                .valueStream()
                .map(entry -> RemoteFailure.of(entry.path("stacktrace").asText()).message())
                .toList();
    }

    /** Those that Flink has gathered so far. */
    JobFigures figures() {
        return new RestMetrics(this, JobMetrics.NAMES).figures();
    }

    JobReport report() {
        // The metrics of a new job may take as long as Flink waits between two gatherings.
        Waiting.until(Duration.ofSeconds(12), () -> new RestMetrics(this, Set.of()).isComplete());
        return new JobReport(
                name(),
                id(),
                state(),
                parallelism(),
                lastSaved()
                        .map(
                                saved ->
                                        new JobReport.Checkpoint(
                                                saved.id, saved.time.toEpochMilli(), saved.path))
                        .orElse(null),
                failures().stream().findFirst().orElse(null),
                links(JobLabels.READS),
                links(JobLabels.WRITES),
                label(JobLabels.REJECTS).orElse(null),
                hadEnded() ? JobFigures.NONE : figures());
    }

    /** None for a job that an earlier release started. */
    private List<JobReport.Link> links(String key) {
        return JobReport.Link.allIn(FlinkRest.parse(label(key).orElse("[]").getBytes(UTF_8)));
    }

    Submission submission() {
        return Submission.fromJson(
                label(JobLabels.SUBMISSION)
                        .orElseThrow(
                                () ->
                                        new NonRecoverableException(
                                                "job '%s' was not started by 'tidemark submit', so there is no script to go back to. Use 'tidemark stop', and then 'tidemark submit' with --from-savepoint."
                                                        .formatted(name()))));
    }

    /** What a command prints once it has started the job. */
    String startLine() {
        return name() + ": " + state() + " as " + id();
    }

    void cancel() {
        if (!hasEnded()) {
            rest.patch("/jobs/" + id() + "?mode=cancel");
        }
        awaitEnd();
    }

    void awaitEnd() {
        if (!Waiting.until(END_PATIENCE, this::hasEnded)) {
            throw new NonRecoverableException(
                    "job '%s' is still %s. See Flink's web page at %s."
                            .formatted(name(), state(), rest));
        }
    }

    JsonNode get(String path) {
        return rest.get("/jobs/" + id() + path);
    }

    JsonNode post(String path, JsonNode body) {
        return rest.post("/jobs/" + id() + path, body);
    }
}
