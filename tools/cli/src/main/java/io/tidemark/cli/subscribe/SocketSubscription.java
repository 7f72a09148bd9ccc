package io.tidemark.cli.subscribe;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.topics.ClientSettings;
import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.cli.topics.Positions;
import io.tidemark.cli.topics.Subscription;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.SubscriptionException.Code;
import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.format.MalformedException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.jspecify.annotations.Nullable;

/** Reads a topic through {@code serve}. After a lost connection it goes on where it was. */
final class SocketSubscription implements Subscription {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration HEARTBEAT_TIMEOUT = Frames.HEARTBEAT.multipliedBy(6);

    private static final int MAX_EARLY_FRAMES = 2_000;

    private final HttpClient http = HttpClient.newHttpClient();
    private final URI address;
    private final @Nullable String token;
    private final SubscriptionRequest request;
    private final Terminal terminal;
    private final TopicInfo topic;
    private final Map<Integer, Long> reached;
    private @Nullable ServerConnection connection;
    private Deadline heartbeatDeadline = Deadline.fromNow(HEARTBEAT_TIMEOUT);
    private Map<Integer, Long> owned = Map.of();
    private @Nullable Map<Integer, Long> firstEnd;
    private boolean ended;

    /** Frames that came while an answer was awaited. */
    private final Deque<Frames.Frame> early = new ArrayDeque<>();

    SocketSubscription(ClientSettings settings, SubscriptionRequest request, Terminal terminal)
            throws InterruptedException {
        this.address = parse(settings.address(Frames.DEFAULT_PORT));
        String given = settings.password().orElse("").strip();
        String fromEnvironment = System.getenv().getOrDefault(Frames.TOKEN_VARIABLE, "");
        this.token =
                Stream.of(given, fromEnvironment)
                        .filter(text -> text.matches("[!-~]+"))
                        .findFirst()
                        .orElse(null);
        this.request = request;
        this.terminal = terminal;
        this.reached = new HashMap<>(request.position());
        this.topic = connect(request);
    }

    private static URI parse(String server) {
        try {
            URI given =
                    new URI(
                            server.contains("://")
                                    ? server.replaceFirst("^http", "ws")
                                    : "ws://" + server);
            if (given.getHost() != null
                    && given.getUserInfo() == null
                    && given.getPort() <= 65_535
                    && given.getScheme().matches("wss?")) {
                String path = given.getRawPath().replaceFirst("/$", "") + Frames.PATH;
                return URI.create(given.getScheme() + "://" + given.getRawAuthority() + path);
            }
        } catch (URISyntaxException e) {
            // Refused below.
        }
        throw new ScriptException(
                "with 'td.connect.type' = 'ws', 'bootstrap.servers' is the address of one 'tidemark"
                        + " serve'. Write host:port, or a ws:// or wss:// URL.");
    }

    private TopicInfo connect(SubscriptionRequest asked) throws InterruptedException {
        ServerConnection opened = new ServerConnection(http, address, token);
        try {
            opened.send(Frames.subscribe(asked));
            Frames.Frame answer = opened.receive(HEARTBEAT_TIMEOUT).orElseThrow(opened::lost);
            if (!answer.type().equals("subscribed")) {
                throw opened.wrongProtocol();
            }
            if (request.untilEnd() && firstEnd == null) {
                firstEnd = positionIn(answer, "end", opened);
            }
            connection = opened;
            heartbeatDeadline = Deadline.fromNow(HEARTBEAT_TIMEOUT);
            return Frames.parseTopic(answer.fields());
        } catch (SubscriptionException e) {
            opened.close();
            throw e;
        }
    }

    @Override
    public TopicInfo topic() {
        return topic;
    }

    @Override
    public MessageBatch poll(Runnable beforeRebalance) throws InterruptedException {
        try {
            if (connection == null) {
                if (!terminal.awaitStop(RETRY)) {
                    connect(request.resumedAt(reached, topic.id()));
                    terminal.progress("Connected again.");
                }
                return new MessageBatch(List.of(), Map.of());
            }
            ServerConnection open = connection;
            Frames.Frame frame =
                    early.isEmpty() ? open.receive(POLL_TIMEOUT).orElse(null) : early.remove();
            if (frame == null && heartbeatDeadline.isOverdue()) {
                throw open.lost();
            } else if (frame != null) {
                heartbeatDeadline = Deadline.fromNow(HEARTBEAT_TIMEOUT);
                return take(frame, open, beforeRebalance);
            }
        } catch (SubscriptionException e) {
            disconnect(e);
        }
        return new MessageBatch(List.of(), owned);
    }

    private MessageBatch take(Frames.Frame frame, ServerConnection open, Runnable beforeRebalance) {
        if (frame.type().equals("messages")) {
            owned = positionIn(frame, "position", open);
            owned.replaceAll(this::withinLimit);
            reached.putAll(owned);
        } else if (frame.type().equals("rebalance")) {
            beforeRebalance.run();
        }
        ended |= frame.type().equals("end");
        return new MessageBatch(
                frame.messages().stream()
                        .filter(message -> message.offset() < limit(message.partition()))
                        .toList(),
                owned);
    }

    /** For --until-end: the end offset at the first connection, which a reconnect must not move. */
    private long limit(int partition) {
        return firstEnd == null ? Long.MAX_VALUE : firstEnd.getOrDefault(partition, 0L);
    }

    private long withinLimit(int partition, long offset) {
        return Math.min(offset, Math.max(limit(partition), reached.getOrDefault(partition, 0L)));
    }

    private static Map<Integer, Long> positionIn(
            Frames.Frame frame, String field, ServerConnection from) {
        try {
            return Positions.parse(frame.fields().path(field));
        } catch (MalformedException e) {
            throw from.wrongProtocol();
        }
    }

    private void disconnect(SubscriptionException cause) {
        if (cause.code() != Code.UNAVAILABLE) {
            throw cause;
        } else if (connection != null) {
            terminal.warn(cause.getMessage() + " Trying again ...");
            close();
        }
    }

    /** Waits for the server's answer, so that the offsets are stored when the command ends. */
    @Override
    public boolean commit(Map<Integer, Long> position) {
        ServerConnection open = connection;
        if (open == null) {
            return false;
        }
        open.send(Frames.withPosition("ack", position));
        try {
            for (Deadline deadline = Deadline.fromNow(HEARTBEAT_TIMEOUT);
                    deadline.hasTimeLeft(); ) {
                Frames.Frame frame = open.receive(HEARTBEAT_TIMEOUT).orElseThrow(open::lost);
                if (frame.type().equals("acked")) {
                    return true;
                }
                early.add(frame);
                if (early.size() > MAX_EARLY_FRAMES) {
                    return false;
                }
            }
            throw open.lost();
        } catch (SubscriptionException e) {
            disconnect(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
            early.clear();
        }
    }
}
