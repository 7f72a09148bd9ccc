package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A job that takes a checkpoint only when it is told to. Its savepoints commit nothing, so each
 * leaves what a crash right after a checkpoint does.
 */
public final class SteppedJob implements AutoCloseable {
    private final int port = Ports.free();
    private final Cli job;

    public SteppedJob(Path folder, String script, String... more) throws IOException {
        job =
                Cli.start(
                        folder,
                        script,
                        Stream.concat(
                                        Stream.of(
                                                "-D",
                                                "rest.port=" + port,
                                                "-D",
                                                "execution.checkpointing.interval=1000d"),
                                        Stream.of(more))
                                .toArray(String[]::new));
    }

    public Cli cli() {
        return job;
    }

    /** Flink refuses a checkpoint while any task still starts. */
    private String awaitPath() throws Exception {
        job.until(
                () -> {
                    JsonNode tasks = rest("GET", "/jobs/overview", "").at("/jobs/0/tasks");
                    assertThat(tasks.path("running").asInt())
                            .isPositive()
                            .isEqualTo(tasks.path("total").asInt());
                });
        return "/jobs/" + rest("GET", "/jobs", "").at("/jobs/0/id").asText();
    }

    /** Puts it where {@code --state} with this folder finds it. */
    public void savepoint(Path state) throws Exception {
        await(
                "/savepoints",
                "{\"target-directory\":\"file://" + state.resolve("job/savepoints") + "\"}",
                "/operation/location");
    }

    public void checkpoint() throws Exception {
        await("/checkpoints", "{}", "/operation/checkpointId");
    }

    private void await(String operation, String body, String result) throws Exception {
        String path = awaitPath() + operation;
        String request = rest("POST", path, body).get("request-id").asText();
        job.until(
                () ->
                        assertThat(rest("GET", path + "/" + request, "").at(result).asText())
                                .isNotEmpty());
    }

    /** Ends it without a savepoint. */
    public void cancel() throws Exception {
        rest("PATCH", awaitPath(), "");
        job.outcome();
    }

    private JsonNode rest(String method, String path, String body) throws Exception {
        return Json.parse(
                HttpClient.newHttpClient()
                        .send(
                                HttpRequest.newBuilder(
                                                URI.create("http://127.0.0.1:" + port + path))
                                        .version(HttpClient.Version.HTTP_1_1)
                                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                                        .build(),
                                HttpResponse.BodyHandlers.ofByteArray())
                        .body());
    }

    @Override
    public void close() {
        job.close();
    }
}
