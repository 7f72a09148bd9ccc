package io.tidemark.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that a job's subtasks report for some metrics, whatever their operator and group. */
final class JobMetrics {
    /** Flink takes a request line of at most 4,096 bytes. */
    private static final int MAX_QUERY = 3_000;

    private final Map<String, List<Double>> values = new HashMap<>();
    private boolean complete = true;

    JobMetrics(RemoteJob job, Set<String> wanted) {
        for (JsonNode vertex : job.get("").path("vertices")) {
            String path = "/vertices/" + vertex.path("id").asText() + "/metrics";
            JsonNode known = job.get(path);
            complete &= !known.isEmpty() || !vertex.path("status").asText().equals("RUNNING");
            StringJoiner query = new StringJoiner(",");
            for (JsonNode metric : known) {
                if (wanted.contains(nameOf(metric))) {
                    query.add(URLEncoder.encode(metric.path("id").asText(), UTF_8));
                }
                if (query.length() > MAX_QUERY) {
                    add(job.get(path + "?get=" + query));
                    query = new StringJoiner(",");
                }
            }
            if (query.length() > 0) {
                add(job.get(path + "?get=" + query));
            }
        }
    }

    private static String nameOf(JsonNode metric) {
        return metric.path("id").asText().replaceFirst(".*\\.", "");
    }

    private void add(JsonNode metrics) {
        for (JsonNode metric : metrics) {
            double value = metric.path("value").asDouble(Double.NaN);
            if (!Double.isNaN(value)) {
                values.computeIfAbsent(nameOf(metric), name -> new ArrayList<>()).add(value);
            }
        }
    }

    /** Whether every running task has reported. */
    boolean isComplete() {
        return complete;
    }

    /** Null if nothing reports any of them. */
    @Nullable Long reduce(LongBinaryOperator how, String... names) {
        return Stream.of(names)
                .flatMap(name -> values.getOrDefault(name, List.of()).stream())
                .map(Double::longValue)
                .reduce(how::applyAsLong)
                .orElse(null);
    }
}
