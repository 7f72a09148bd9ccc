package io.tidemark.cli.serve;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.eclipse.jetty.websocket.server.WebSocketUpgradeHandler;
import org.jspecify.annotations.Nullable;

/** The HTTP and WebSocket server. */
public final class TopicServer implements AutoCloseable {
    public static final String LOOPBACK = "127.0.0.1";

    /** How many clients may subscribe at once, and how long one may stall. */
    public record Limits(int connections, Duration clientTimeout) {
        public static final Limits DEFAULT = new Limits(256, Duration.ofMinutes(1));
    }

    private static final String PROTOCOL = "tidemark.v1";
    private static final int MAX_FRAME_BYTES = 64 << 10;

    /** Room for the page's requests, beside the subscribers. */
    private static final int SPARE_CONNECTIONS = 128;

    /** A client that sends pings and reads nothing must not pile up their answers. */
    private static final int MAX_QUEUED_FRAMES = 32;

    private final Server jetty = new Server();
    private final ServerConnector connector;
    private final Semaphore connectionPermits;
    private final Limits limits;

    private TopicServer(
            InetSocketAddress address,
            Access access,
            ServedTopics topics,
            Limits limits,
            @Nullable Supplier<JsonNode> status) {
        this.limits = limits;
        this.connectionPermits = new Semaphore(limits.connections());
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        connector = new ServerConnector(jetty, new HttpConnectionFactory(http));
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setAcceptQueueSize(limits.connections() + SPARE_CONNECTIONS);
        jetty.addConnector(connector);
        jetty.addBean(new NetworkConnectionLimit(limits.connections() + SPARE_CONNECTIONS, jetty));
        ErrorHandler errors = new ErrorHandler();
        errors.setShowStacks(false);
        errors.setShowCauses(false);
        jetty.setErrorHandler(errors);
        WebSocketUpgradeHandler sockets =
                WebSocketUpgradeHandler.from(jetty, container -> configure(container, topics));
        sockets.setHandler(new Routes(topics, status));
        jetty.setHandler(new AccessHandler(access, sockets));
    }

    /**
     * Without a {@code status}, the page has no pipeline. Each open page calls it every two
     * seconds, from any thread, and shows the message of a {@link NonRecoverableException} that it
     * throws.
     */
    public static TopicServer start(
            InetSocketAddress address,
            Access access,
            ServedTopics topics,
            Limits limits,
            @Nullable Supplier<JsonNode> status)
            throws Exception {
        TopicServer server = new TopicServer(address, access, topics, limits, status);
        try {
            server.jetty.start();
        } catch (IOException e) {
            server.close();
            throw new NonRecoverableException(
                    "cannot listen on %s:%s: %s. Give another --port or --host."
                            .formatted(
                                    address.getHostString(),
                                    address.getPort(),
                                    Causes.describe(e)));
        }
        return server;
    }

    private void configure(ServerWebSocketContainer container, ServedTopics topics) {
        container.setMaxFrameSize(MAX_FRAME_BYTES);
        container.setMaxTextMessageSize(MAX_FRAME_BYTES);
        container.setMaxBinaryMessageSize(MAX_FRAME_BYTES);
        container.setMaxOutgoingFrames(MAX_QUEUED_FRAMES);
        container.setIdleTimeout(limits.clientTimeout());
        container.addMapping(
                Frames.PATH,
                (request, response, callback) -> {
                    // Compression would take memory outside the heap for each connection.
                    response.setExtensions(List.of());
                    if (request.hasSubProtocol(PROTOCOL)) {
                        response.setAcceptedSubProtocol(PROTOCOL);
                    }
                    return new WebSocketSession(client -> startSender(client, topics));
                });
    }

    private void startSender(WebSocketSession client, ServedTopics topics) {
        if (!connectionPermits.tryAcquire()) {
            client.refuse(
                    SubscriptionException.Code.UNAVAILABLE,
                    "the server has its "
                            + limits.connections()
                            + " subscribers. Try again later, or raise --max-connections.");
            return;
        }
        Runnable sender =
                () -> {
                    try {
                        new SubscriptionSender(client, topics, limits.clientTimeout()).run();
                    } finally {
                        connectionPermits.release();
                    }
                };
        Thread thread = new Thread(sender, "tidemark-subscriber");
        thread.setDaemon(true);
        thread.start();
    }

    public String url() {
        String host = connector.getHost();
        return "http://%s:%s/"
                .formatted(host.contains(":") ? "[" + host + "]" : host, connector.getLocalPort());
    }

    /** Gives the subscribers a moment to store their acknowledgements and leave their groups. */
    @Override
    public void close() throws Exception {
        jetty.stop();
        var unused = connectionPermits.tryAcquire(limits.connections(), 10, TimeUnit.SECONDS);
    }
}
