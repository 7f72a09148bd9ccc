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
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that a job's subtasks report for some metrics. */
final class JobMetrics {
    /** Flink takes a request line of at most 4,096 bytes. */
    private static final int MAX_QUERY = 3_000;

    private final Map<String, List<Double>> values = new HashMap<>();

    /**
     * By the id of their group, which is the subtask, the operator and its groups, joined by dots.
     */
    private final Map<String, Map<String, String>> texts = new TreeMap<>();

    private boolean complete = true;

    JobMetrics(RemoteJob job, Set<String> wanted) {
        for (JsonNode vertex : job.get("").path("vertices")) {
            String id = vertex.path("id").asText();
            String path = "/vertices/" + id + "/metrics";
            JsonNode known = job.get(path);
            complete &= !known.isEmpty() || !vertex.path("status").asText().equals("RUNNING");
            StringJoiner query = new StringJoiner(",");
            for (JsonNode metric : known) {
                if (wanted.contains(nameOf(metric))) {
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

    private static String nameOf(JsonNode metric) {
        return metric.path("id").asText().replaceFirst(".*\\.", "");
    }

    private void add(String vertex, JsonNode metrics) {
        for (JsonNode metric : metrics) {
            texts.computeIfAbsent(
                            vertex + "." + metric.path("id").asText().replaceFirst("\\.[^.]*$", ""),
                            group -> new HashMap<>())
                    .put(nameOf(metric), metric.path("value").asText());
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

    /**
     * For each value of a group such as {@code table}, the metrics of each operator that has it.
     */
    Map<String, List<Map<String, String>>> byValueOf(String group) {
        Pattern member = Pattern.compile(".*\\." + group + "\\.([^.]+)");
        Map<String, List<Map<String, String>>> all = new TreeMap<>();
        texts.forEach(
                (id, metrics) -> {
                    Matcher match = member.matcher(id);
                    if (match.matches()) {
                        all.computeIfAbsent(match.group(1), value -> new ArrayList<>())
                                .add(metrics);
                    }
                });
        return all;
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
