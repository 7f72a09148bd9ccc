package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A WebSocket client that shares no code with the server, and keeps all that it is sent. */
public final class SocketClient implements WebSocket.Listener, AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final List<JsonNode> frames = new CopyOnWriteArrayList<>();
    private final StringBuilder partial = new StringBuilder();
    private final CompletableFuture<Integer> closed = new CompletableFuture<>();
    private final WebSocket socket;
    private volatile boolean reading = true;

    /** The headers are names and values in turn. */
    public SocketClient(Served server, String... headers) {
        WebSocket.Builder builder = HTTP.newWebSocketBuilder();
        for (int i = 0; i < headers.length; i += 2) {
            builder.header(headers[i], headers[i + 1]);
        }
        socket =
                builder.buildAsync(URI.create("ws://" + server.address() + "/v1/subscribe"), this)
                        .join();
    }

    /** Single quotes stand for double ones. */
    public SocketClient send(String frame) {
        socket.sendText(frame.replace('\'', '"'), true).join();
        return this;
    }

    public SocketClient subscribe(String topic, String moreFields) {
        return send("{'type':'subscribe','topic':'" + topic + "'" + moreFields + "}");
    }

    public SocketClient stopReading() {
        reading = false;
        return this;
    }

    public void readOn() {
        reading = true;
        socket.request(1);
    }

    /** The last frame of a type, once there is one. */
    public JsonNode await(String type) {
        Eventually.holds(
                () ->
                        assertThat(frames(type))
                                .as("%s in %s", type, frames.size() < 9 ? frames : "many")
                                .isNotEmpty());
        List<JsonNode> found = frames(type);
        return found.get(found.size() - 1);
    }

    public List<JsonNode> frames(String type) {
        return frames.stream().filter(frame -> frame.path("type").asText().equals(type)).toList();
    }

    public List<JsonNode> messages() {
        return frames.stream().flatMap(frame -> frame.path("messages").valueStream()).toList();
    }

    public int closeStatus() {
        return closed.orTimeout(60, TimeUnit.SECONDS).join();
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        partial.append(part);
        if (last) {
            try {
                frames.add(JSON.readTree(partial.toString()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            partial.setLength(0);
        }
        if (reading || !last) {
            from.request(1);
        }
        return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        closed.complete(status);
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        closed.completeExceptionally(error);
    }

    @Override
    public void close() {
        socket.abort();
    }
}
