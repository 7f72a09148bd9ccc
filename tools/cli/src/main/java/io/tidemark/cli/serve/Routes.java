package io.tidemark.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** All that is served over plain HTTP: the page's files, the topics, and the jobs' status. */
final class Routes extends Handler.Abstract {
    private static final String TOPICS = "/v1/topics";
    private static final String STATUS = "/v1/status";

    /** Tells the page at once whether to ask for the status, whose first answer may take long. */
    private static final String SERVED = "/served.js";

    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> TYPES =
            Map.of(
                    "html", "text/html; charset=utf-8",
                    "css", "text/css; charset=utf-8",
                    "js", "text/javascript; charset=utf-8",
                    "svg", "image/svg+xml");
    private static final Map<String, HttpAnswer> FILES = files();
    private static final HttpAnswer NOT_FOUND =
            HttpAnswer.text(
                    HttpStatus.NOT_FOUND_404,
                    "There is nothing here. Use /, %s or %s.".formatted(TOPICS, Frames.PATH));

    private final ServedTopics topics;
    private final @Nullable Supplier<JsonNode> status;

    Routes(ServedTopics topics, @Nullable Supplier<JsonNode> status) {
        this.topics = topics;
        this.status = status;
    }

    private static Map<String, HttpAnswer> files() {
        Map<String, HttpAnswer> files = new HashMap<>();
        files.put("/", resource("page/index.html"));
        for (String name :
                List.of(
                        "address.js",
                        "app.js",
                        "change-list.js",
                        "changes.js",
                        "chart.js",
                        "colours.js",
                        "connection.js",
                        "dom.js",
                        "flow.js",
                        "icon.svg",
                        "job-card.js",
                        "legend.js",
                        "lines.js",
                        "open-topic.js",
                        "pipeline-view.js",
                        "pipeline.css",
                        "poll.js",
                        "rows.js",
                        "style.css",
                        "table-view.js",
                        "topic.css",
                        "values.js",
                        "wording.js",
                        "zoom.js")) {
            files.put("/" + name, resource("page/" + name));
        }
        files.put("/uplot.js", resource(UPLOT + "uPlot.esm.js"));
        files.put("/uplot.css", resource(UPLOT + "uPlot.min.css"));
        return Map.copyOf(files);
    }

    private static HttpAnswer resource(String name) {
        try (InputStream in = requireNonNull(Routes.class.getResourceAsStream(name), name)) {
            return file(name, in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static HttpAnswer file(String name, byte[] content) {
        String type = requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1)));
        return new HttpAnswer(HttpStatus.OK_200, type, content);
    }

    static boolean isPublic(String path) {
        return FILES.containsKey(path) || path.equals(SERVED);
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        if (!HttpMethod.GET.is(request.getMethod()) && !HttpMethod.HEAD.is(request.getMethod())) {
            response.getHeaders().put(HttpHeader.ALLOW, "GET, HEAD");
            return HttpAnswer.text(HttpStatus.METHOD_NOT_ALLOWED_405, "Use GET.")
                    .send(response, callback);
        }
        String path = Request.getPathInContext(request);
        HttpAnswer answer =
                switch (path) {
                    case TOPICS -> listTopics();
                    case STATUS -> tellStatus();
                    case SERVED ->
                            file(
                                    SERVED,
                                    "export const HAS_PIPELINE = %s;\n"
                                            .formatted(status != null)
                                            .getBytes(UTF_8));
                    case Frames.PATH ->
                            HttpAnswer.text(
                                    HttpStatus.UPGRADE_REQUIRED_426,
                                    "This is a WebSocket. Connect with ws://.");
                    default -> FILES.getOrDefault(path, NOT_FOUND);
                };
        return answer.send(response, callback);
    }

    private HttpAnswer tellStatus() {
        if (status == null) {
            return NOT_FOUND;
        }
        try {
            byte[] body = status.get().toString().getBytes(UTF_8);
            return new HttpAnswer(HttpStatus.OK_200, "application/json", body);
        } catch (NonRecoverableException e) {
            return HttpAnswer.text(
                    HttpStatus.SERVICE_UNAVAILABLE_503,
                    topics.secrets().hideIn(String.valueOf(e.getMessage())));
        }
    }

    private HttpAnswer listTopics() {
        try {
            List<TopicInfo> all = topics.all();
            byte[] body = Json.toBytes(json -> writeTopics(all, json));
            return new HttpAnswer(HttpStatus.OK_200, "application/json", body);
        } catch (SubscriptionException e) {
            return HttpAnswer.text(HttpStatus.SERVICE_UNAVAILABLE_503, topics.explain(e));
        }
    }

    private static void writeTopics(List<TopicInfo> all, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeArrayFieldStart("topics");
        for (TopicInfo topic : all) {
            json.writeStartObject();
            Frames.writeTopic(topic, json);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }
}
