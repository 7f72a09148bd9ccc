package io.tidemark.examples;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Follows the alerts of sql/alerts.sql through {@code serve}. Its argument is its host and port.
 */
public final class WebSocketAlerts implements WebSocket.Listener {
    private final ObjectMapper json = new ObjectMapper();
    private final StringBuilder frame = new StringBuilder();
    private final CompletableFuture<String> closed = new CompletableFuture<>();

    public static void main(String[] args) {
        WebSocketAlerts alerts = new WebSocketAlerts();
        HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://" + args[0] + "/v1/subscribe"), alerts)
                .join()
                .sendText(
                        """
                        {"type": "subscribe", "topic": "voltage_alerts", "group": "websocket-example"}
                        """,
                        true)
                .join();
        System.err.println("closed: " + alerts.closed.join());
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
        frame.append(part);
        CompletableFuture<?> done = CompletableFuture.completedFuture(null);
        if (last) {
            done = take(read(), socket);
        }
        return done.thenRun(() -> socket.request(1));
    }

    private CompletableFuture<?> take(JsonNode received, WebSocket socket) {
        if (received.path("type").asText().equals("error")) {
            System.err.println(received.path("message").asText());
        }
        for (JsonNode message : received.path("messages")) {
            JsonNode after = message.path("value").path("after");
            System.out.println(
                    after.isNull() ? "withdrawn " + message.path("key") : "alert " + after);
        }
        // Only now, so that a crash repeats messages rather than loses them.
        return received.has("messages")
                ? socket.sendText(
                        "{\"type\": \"ack\", \"position\": " + received.path("position") + "}",
                        true)
                : CompletableFuture.completedFuture(null);
    }

    private JsonNode read() {
        try {
            return json.readTree(frame.toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            frame.setLength(0);
        }
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
        closed.complete(status + " " + reason);
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
        closed.complete(error.toString());
    }
}
