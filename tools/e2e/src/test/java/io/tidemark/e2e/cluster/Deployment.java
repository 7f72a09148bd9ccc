package io.tidemark.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.FlinkCluster;
import io.tidemark.e2e.support.Project;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Stands in for the operator and the kubelet: runs a FlinkDeployment as an application cluster of
 * processes. It keeps the arguments and the configuration, and changes only where things are.
 */
final class Deployment implements AutoCloseable {
    private static final String IN_IMAGE = "/opt/tidemark/";

    private final FlinkCluster cluster;
    private final Path jar;
    private final List<String> args;
    private final List<Integer> metricPorts = List.of(Ports.free(), Ports.free());
    private Child jobManager;

    /**
     * @param addresses what stands here for the servers that the manifests name
     * @param environment what the image and the platform would supply
     */
    Deployment(
            ApiServer api,
            String name,
            Path folder,
            Map<String, String> addresses,
            Map<String, String> environment)
            throws Exception {
        JsonNode spec = api.get("flinkdeployment", name).path("spec");
        JsonNode container = spec.at("/podTemplate/spec/containers/0");
        Map<String, String> variables = new HashMap<>(environment);
        variables.put("KUBECONFIG", api.configOf(spec.path("serviceAccount").asText()).toString());
        variables.putAll(
                texts(
                        api.get("configmap", container.at("/envFrom/0/configMapRef/name").asText())
                                .path("data"),
                        addresses));
        texts(
                        api.get("secret", container.at("/envFrom/1/secretRef/name").asText())
                                .path("data"),
                        Map.of())
                .forEach(
                        (key, value) ->
                                variables.put(
                                        key, new String(Base64.getDecoder().decode(value), UTF_8)));

        Path mount =
                Files.createDirectories(
                        Path.of(folder + container.at("/volumeMounts/0/mountPath").asText()));
        for (Map.Entry<String, JsonNode> file :
                api.get("configmap", spec.at("/podTemplate/spec/volumes/0/configMap/name").asText())
                        .path("data")
                        .properties()) {
            Files.writeString(mount.resolve(file.getKey()), file.getValue().asText());
        }
        args =
                spec.at("/job/args")
                        .valueStream()
                        .map(arg -> arg.asText().replace(IN_IMAGE, folder + IN_IMAGE))
                        .toList();
        jar =
                Project.HOME.resolve(
                        spec.at("/job/jarURI")
                                .asText()
                                .replace("local://" + IN_IMAGE + "jars", "target"));

        Map<String, String> settings = texts(spec.path("flinkConfiguration"), addresses);
        settings.put(
                "metrics.reporter.prom.port",
                metricPorts.stream().map(String::valueOf).collect(joining(",")));
        settings.put("user.artifacts.base-dir", folder.resolve("artifacts").toString());
        settings.putAll(
                Map.of(
                        "kubernetes.cluster-id",
                        name,
                        "kubernetes.namespace",
                        ApiServer.NAMESPACE,
                        "pipeline.name",
                        name,
                        "parallelism.default",
                        spec.at("/job/parallelism").asText()));
        cluster = new FlinkCluster(folder, settings, variables);
        jobManager = cluster.startApplication(jar, args);
        cluster.startTaskManager();
    }

    private static Map<String, String> texts(JsonNode object, Map<String, String> replacements) {
        Map<String, String> texts = new HashMap<>();
        object.properties()
                .forEach(
                        entry ->
                                texts.put(
                                        entry.getKey(),
                                        replacements.getOrDefault(
                                                entry.getValue().asText(),
                                                entry.getValue().asText())));
        return texts;
    }

    FlinkCluster cluster() {
        return cluster;
    }

    /** A JobManager whose job cannot start ends at once, which waiting would not mend. */
    void demandAlive() throws IOException {
        if (!jobManager.isAlive()) {
            throw new IllegalStateException("The JobManager has ended:\n" + cluster.log());
        }
    }

    void replaceJobManager() throws IOException, InterruptedException {
        jobManager.kill();
        jobManager = cluster.startApplication(jar, args);
    }

    /** What Prometheus would read from its two processes. */
    String scrape() throws IOException {
        StringBuilder metrics = new StringBuilder();
        for (int port : metricPorts) {
            try (InputStream in =
                    URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
                metrics.append(new String(in.readAllBytes(), UTF_8));
            }
        }
        return metrics.toString();
    }

    @Override
    public void close() throws InterruptedException {
        cluster.close();
    }
}
