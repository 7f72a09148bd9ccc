package io.tidemark.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.Positions;
import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's WebSocket. Jetty's threads store the client's request and acknowledgements here
 * without blocking, and its {@link SubscriptionSender} takes them. Public for Jetty's reflection.
 */
public final class WebSocketSession implements Session.Listener.AutoDemanding {
    private static final Logger LOG = LoggerFactory.getLogger(WebSocketSession.class);
    private final Consumer<WebSocketSession> whenOpen;
    private final CompletableFuture<SubscriptionRequest> request = new CompletableFuture<>();
    private volatile @Nullable Session session;
    private volatile boolean open = true;
    private volatile long heardNs = System.nanoTime();

    /** The highest acknowledged offset of each partition that the sender has not yet taken. */
    private @Nullable Map<Integer, Long> acknowledged;

    WebSocketSession(Consumer<WebSocketSession> whenOpen) {
        this.whenOpen = whenOpen;
    }

    @Override
    public void onWebSocketOpen(Session opened) {
        session = opened;
        whenOpen.accept(this);
    }

    @Override
    public void onWebSocketText(String text) {
        heardNs = System.nanoTime();
        try {
            JsonNode frame = Json.parse(text.getBytes(UTF_8));
            String type = frame.path("type").asText();
            if (type.equals("subscribe") && !request.isDone()) {
                request.complete(Frames.parseSubscribe(frame));
            } else if (type.equals("ack") && request.isDone() && open) {
                if (request.join().group() == null) {
                    throw new MalformedException(
                            "only a group keeps acknowledgements. Subscribe with a 'group'");
                }
                acknowledge(Positions.parse(frame.path("position")));
            } else {
                throw new MalformedException(
                        "its 'type' must be subscribe in the first frame, and ack in all others");
            }
        } catch (MalformedException e) {
            refuse(Code.BAD_REQUEST, "wrong frame: " + e.detail() + ".");
        }
    }

    @Override
    public void onWebSocketPong(ByteBuffer payload) {
        heardNs = System.nanoTime();
    }

    @Override
    public void onWebSocketBinary(ByteBuffer payload, Callback callback) {
        callback.succeed();
        refuse(Code.BAD_REQUEST, "wrong frame: it is binary. Send JSON as text.");
    }

    @Override
    public void onWebSocketClose(int status, String reason, Callback callback) {
        end();
        callback.succeed();
    }

    @Override
    public void onWebSocketError(Throwable cause) {
        end();
    }

    private void end() {
        open = false;
        request.cancel(false);
    }

    void ping() {
        requireNonNull(session).sendPing(ByteBuffer.allocate(0), Callback.NOOP);
    }

    /** The time since the last frame or pong from the client. */
    Duration silence() {
        return Duration.ofNanos(System.nanoTime() - heardNs);
    }

    String address() {
        return String.valueOf(requireNonNull(session).getRemoteSocketAddress());
    }

    boolean isOpen() {
        return open;
    }

    /** Empty if the client disconnects, or sends no request in time. */
    Optional<SubscriptionRequest> awaitRequest(Duration timeout) throws InterruptedException {
        try {
            return Optional.of(request.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            refuse(
                    Code.BAD_REQUEST,
                    "no frame came in "
                            + timeout.toSeconds()
                            + " s. Start with a subscribe frame.");
            return Optional.empty();
        } catch (ExecutionException | CancellationException gone) {
            return Optional.empty();
        }
    }

    synchronized void acknowledge(Map<Integer, Long> position) {
        Map<Integer, Long> all = requireNonNullElse(acknowledged, new HashMap<>());
        position.forEach((partition, offset) -> all.merge(partition, offset, Math::max));
        acknowledged = all;
    }

    synchronized Optional<Map<Integer, Long>> takeAcknowledged() {
        Optional<Map<Integer, Long>> taken = Optional.ofNullable(acknowledged);
        acknowledged = null;
        return taken;
    }

    /** Never waits. The result completes when the network has taken the frame, or cannot. */
    CompletableFuture<Boolean> send(String frame) {
        CompletableFuture<Boolean> sent = new CompletableFuture<>();
        requireNonNull(session)
                .sendText(
                        frame,
                        Callback.from(
                                () -> sent.complete(true),
                                failure -> {
                                    end();
                                    requireNonNull(session).disconnect();
                                    sent.complete(false);
                                }));
        return sent;
    }

    /** Tells the client why, and closes. */
    void refuse(Code code, String message) {
        if (open) {
            // The message of a bad request may quote what the client sent.
            LOG.info(
                    "Closing the connection of {} with {}{}",
                    address(),
                    code,
                    code == Code.BAD_REQUEST ? "." : ": " + StringUtils.normalizeSpace(message));
            end();
            int status =
                    code == Code.UNAVAILABLE
                            ? StatusCode.TRY_AGAIN_LATER
                            : StatusCode.POLICY_VIOLATION;
            Runnable close =
                    () -> requireNonNull(session).close(status, code.toString(), Callback.NOOP);
            var unused = send(Frames.error(code, message)).thenRun(close);
        }
    }
}
