package io.tidemark.cli.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection to {@code serve}. It reads one frame ahead, and no further. */
final class ServerConnection implements WebSocket.Listener, AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final URI address;
    private final StringBuilder partial = new StringBuilder();

    /** An empty frame says that the connection has ended. */
    private final BlockingQueue<String> frames = new LinkedBlockingQueue<>();

    private final WebSocket socket;

    ServerConnection(HttpClient http, URI address, @Nullable String token) {
        this.address = address;
        WebSocket.Builder builder = http.newWebSocketBuilder().connectTimeout(TIMEOUT);
        if (token != null) {
            builder.header("Authorization", "Bearer " + token);
        }
        try {
            this.socket = builder.buildAsync(address, this).join();
        } catch (CompletionException e) {
            int status =
                    e.getCause() instanceof WebSocketHandshakeException refused
                            ? refused.getResponse().statusCode()
                            : 0;
            throw switch (status) {
                case 401 ->
                        new SubscriptionException(
                                Code.BAD_REQUEST,
                                "%s demands its token. Give it in 'td.connect.pass' or %s."
                                        .formatted(address, Frames.TOKEN_VARIABLE));
                case 403 ->
                        new SubscriptionException(
                                Code.BAD_REQUEST,
                                address
                                        + " does not answer to this name. Use its IP address, or"
                                        + " start it with --allow-host.");
                default ->
                        new SubscriptionException(
                                Code.UNAVAILABLE,
                                "no 'tidemark serve' answers at %s. With 'td.connect.type' = 'ws', give its address as 'bootstrap.servers'."
                                        .formatted(address));
            };
        }
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        partial.append(part);
        if (last) {
            frames.add(partial.toString());
            partial.setLength(0);
        } else {
            from.request(1);
        }
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        frames.add("");
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        frames.add("");
    }

    /** A failure shows in the next {@link #receive}. */
    void send(String frame) {
        try {
            socket.sendText(frame, true)
                    .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            frames.add("");
        }
    }

    /** Empty if no frame came in that time. An error frame is thrown. */
    Optional<Frames.Frame> receive(Duration timeout) throws InterruptedException {
        String text = frames.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
        if (text == null) {
            return Optional.empty();
        } else if (text.isEmpty()) {
            throw lost();
        }
        socket.request(1);
        try {
            Frames.Frame frame = Frames.parse(text.getBytes(UTF_8));
            if (frame.type().equals("error")) {
                throw Frames.parseError(frame.fields());
            }
            return Optional.of(frame);
        } catch (IOException | MalformedException e) {
            throw wrongProtocol();
        }
    }

    SubscriptionException lost() {
        return new SubscriptionException(
                Code.UNAVAILABLE, "the connection to " + address + " was lost.");
    }

    SubscriptionException wrongProtocol() {
        return new SubscriptionException(
                Code.BAD_REQUEST,
                address + " does not speak the protocol of 'tidemark serve'. Check the address.");
    }

    @Override
    public void close() {
        socket.abort();
    }
}
