package io.tidemark.e2e.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.e2e.support.FlinkCluster;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what anyone who can open Flink's web page can read. */
final class RestCrawl {
    private RestCrawl() {}

    /** Each answer, by its path. */
    static Map<String, String> of(FlinkCluster cluster) throws Exception {
        List<String> paths =
                new ArrayList<>(
                        List.of(
                                "/overview",
                                "/config",
                                "/jars",
                                "/jobs/overview",
                                "/taskmanagers",
                                "/datasets"));
        add(
                paths,
                "/jobmanager",
                "/config",
                "/environment",
                "/log",
                "/logs",
                "/stdout",
                "/metrics",
                "/thread-dump");
        for (JsonNode manager : cluster.json("/taskmanagers").path("taskmanagers")) {
            add(
                    paths,
                    "/taskmanagers/" + manager.path("id").asText(),
                    "",
                    "/log",
                    "/logs",
                    "/metrics",
                    "/thread-dump");
        }
        for (JsonNode listed : cluster.json("/jobs/overview").path("jobs")) {
            String job = "/jobs/" + listed.path("jid").asText();
            add(
                    paths,
                    job,
                    "",
                    "/config",
                    "/plan",
                    "/exceptions",
                    "/accumulators?includeSerializedValue=true",
                    "/metrics",
                    "/execution-result",
                    "/checkpoints",
                    "/checkpoints/config",
                    "/jobmanager/config",
                    "/jobmanager/environment");
            for (JsonNode vertex : cluster.json(job).path("vertices")) {
                add(
                        paths,
                        job + "/vertices/" + vertex.path("id").asText(),
                        "",
                        "/accumulators",
                        "/metrics",
                        "/subtasks/0",
                        "/taskmanagers");
            }
        }
        Map<String, String> answers = new LinkedHashMap<>();
        for (String path : paths) {
            answers.put(path, cluster.get(path));
        }
        return answers;
    }

    private static void add(List<String> paths, String parent, String... children) {
        Stream.of(children).map(child -> parent + child).forEach(paths::add);
    }
}
