package io.tidemark.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.status.JobFigures;
import io.tidemark.cli.status.JobMetrics;
import io.tidemark.common.metrics.CaptureMetrics;
import io.tidemark.common.metrics.ProgressMetrics;
import java.net.URLEncoder;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Reads a job's metrics through Flink's REST API, which gathers them at most every 10 s. */
final class RestMetrics {
    /** Flink takes a request line of at most 4,096 bytes. */
    private static final int MAX_QUERY = 3_000;

    /** The subtask, the operator and its groups, and the metric, joined by dots. */
    private static final Pattern ID =
            Pattern.compile(
                    "(?<group>.*?(\\."
                            + CaptureMetrics.GROUP
                            + "\\.(?<table>[^.]+))?)\\.(?<name>[^.]+)");

    /** Flink keeps the last values of a task that has finished. */
    private static final Set<String> OF_RUNNING_TASKS =
            Set.of(ProgressMetrics.READ_UP_TO, ProgressMetrics.CATCHING_UP, CaptureMetrics.RUNNING);

    private final JobMetrics metrics = new JobMetrics();
    private boolean complete = true;

    RestMetrics(RemoteJob job, Set<String> wanted) {
        for (JsonNode vertex : job.get("").path("vertices")) {
            String id = vertex.path("id").asText();
            String path = "/vertices/" + id + "/metrics";
            JsonNode known = job.get(path);
            complete &= !known.isEmpty() || !vertex.path("status").asText().equals("RUNNING");
            boolean finished = vertex.path("status").asText().equals("FINISHED");
            StringJoiner query = new StringJoiner(",");
            for (JsonNode metric : known) {
                String name = StringUtils.substringAfterLast(metric.path("id").asText(), ".");
                if (wanted.contains(name) && !(finished && OF_RUNNING_TASKS.contains(name))) {
                    query.add(URLEncoder.encode(metric.path("id").asText(), UTF_8));
                }
                if (query.length() > MAX_QUERY) {
                    add(id, job.get(path + "?get=" + query));
                    query = new StringJoiner(",");
                }
            }
            if (query.length() > 0) {
                add(id, job.get(path + "?get=" + query));
            }
        }
    }

    private void add(String vertex, JsonNode values) {
        for (JsonNode metric : values) {
            Matcher id = ID.matcher(metric.path("id").asText());
            if (id.matches()) {
                metrics.add(
                        vertex + "." + id.group("group"),
                        id.group("table"),
                        id.group("name"),
                        metric.path("value").asText());
            }
        }
    }

    /** Whether every running task has reported. */
    boolean isComplete() {
        return complete;
    }

    JobFigures figures() {
        return metrics.figures();
    }
}
