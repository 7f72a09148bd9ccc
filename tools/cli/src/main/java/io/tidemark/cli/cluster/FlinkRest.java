package io.tidemark.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;

/** Calls to Flink's REST API. Flink's own client cannot run a jar, and answers in stack traces. */
final class FlinkRest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** For calls that upload a jar, or plan a script and run its preflight checks. */
    private static final Duration LONG_PATIENCE = Duration.ofMinutes(10);

    /** The cluster did not answer. It may be electing a new leader, so callers can retry. */
    static final class Unanswered extends RuntimeException {
        Unanswered(String message) {
            super(new NonRecoverableException(message));
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(Duration.ofSeconds(10))
                    .build();
    private final String address;

    FlinkRest(String url) {
        address = (url.contains("://") ? url : "http://" + url).replaceFirst("/*(#.*)?$", "");
        if (!isWellFormed(address)) {
            throw new ScriptException(
                    "--cluster must be the address of Flink's web page, such as"
                            + " http://localhost:8081, without a login.");
        }
    }

    private static boolean isWellFormed(String address) {
        try {
            URI uri = new URI(address);
            return address.matches("https?://[^@?]+")
                    && uri.getHost() != null
                    && uri.getPort() <= 0xffff;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    static ObjectNode body() {
        return JsonNodeFactory.instance.objectNode();
    }

    JsonNode get(String path) {
        return send(request(path, PATIENCE).GET());
    }

    JsonNode post(String path, JsonNode body) {
        return send(
                request(path, LONG_PATIENCE)
                        .header("Content-Type", "application/json; charset=UTF-8")
                        .POST(BodyPublishers.ofString(body.toString())));
    }

    void patch(String path) {
        send(request(path, PATIENCE).method("PATCH", BodyPublishers.noBody()));
    }

    JsonNode upload(String path, String name, Path file) throws IOException {
        String boundary = UUID.randomUUID().toString();
        BodyPublisher form =
                BodyPublishers.concat(
                        BodyPublishers.ofString(
                                "--%s\r\nContent-Disposition: form-data; name=\"jarfile\"; filename=\"%s\"\r\nContent-Type: application/x-java-archive\r\n\r\n"
                                        .formatted(boundary, name)),
                        BodyPublishers.ofFile(file),
                        BodyPublishers.ofString("\r\n--" + boundary + "--\r\n"));
        return send(
                request(path, LONG_PATIENCE)
                        .header("Content-Type", "multipart/form-data; boundary=" + boundary)
                        .POST(form));
    }

    private HttpRequest.Builder request(String path, Duration patience) {
        return HttpRequest.newBuilder(URI.create(address + path)).timeout(patience);
    }

    private JsonNode send(HttpRequest.Builder request) {
        HttpResponse<byte[]> response;
        try {
            response = client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException e) {
            String cause =
                    e instanceof HttpTimeoutException
                            ? "it did not answer in time"
                            : e instanceof ConnectException ? "no connection" : Causes.describe(e);
            throw new Unanswered(
                    "cannot reach Flink at %s: %s. Check --cluster, and that the cluster runs."
                            .formatted(address, cause));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        JsonNode answer = parse(response.body());
        if (response.statusCode() / 100 == 2 && answer.isContainerNode()) {
            return answer;
        } else if (response.statusCode() > 501) {
            throw new Unanswered(
                    "Flink at %s is not ready (HTTP %s). Try again when it has started."
                            .formatted(address, response.statusCode()));
        } else if (answer.path("errors").isArray()) {
            StringBuilder trace = new StringBuilder();
            answer.path("errors").forEach(error -> trace.append(error.asText()).append('\n'));
            throw RemoteFailure.of(trace.toString()).toThrow();
        }
        throw notFlink("HTTP " + response.statusCode());
    }

    NonRecoverableException notFlink(String sign) {
        return new NonRecoverableException(
                "%s does not answer as Flink does (%s). Give --cluster the address of Flink's web page."
                        .formatted(address, sign));
    }

    static JsonNode parse(byte[] body) {
        try {
            return Json.parse(body);
        } catch (MalformedException e) {
            return MissingNode.getInstance();
        }
    }

    @Override
    public String toString() {
        return address;
    }
}
