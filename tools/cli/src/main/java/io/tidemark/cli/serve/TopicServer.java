package io.tidemark.cli.serve;

import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.eclipse.jetty.websocket.server.WebSocketUpgradeHandler;

/** The HTTP and WebSocket server. */
public final class TopicServer implements AutoCloseable {
    public static final String LOOPBACK = "127.0.0.1";
    public static final int DEFAULT_MAX_CONNECTIONS = 256;

    private static final String PROTOCOL = "tidemark.v1";
    private static final int MAX_FRAME_BYTES = 64 << 10;

    /** Room for the page's requests, beside the subscribers. */
    private static final int SPARE_CONNECTIONS = 128;

    /** A client that sends pings and reads nothing must not pile up their answers. */
    private static final int MAX_QUEUED_FRAMES = 32;

    /** How long a client may take no byte. Heartbeats keep any other connection busy. */
    private static final Duration STALL = Duration.ofMinutes(1);

    private final Server jetty = new Server();
    private final ServerConnector connector;
    private final Semaphore seats;
    private final int maxConnections;

    private TopicServer(
            InetSocketAddress address, Access access, ServedTopics topics, int maxConnections) {
        this.maxConnections = maxConnections;
        this.seats = new Semaphore(maxConnections);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        connector = new ServerConnector(jetty, new HttpConnectionFactory(http));
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setAcceptQueueSize(maxConnections + SPARE_CONNECTIONS);
        jetty.addConnector(connector);
        jetty.addBean(new NetworkConnectionLimit(maxConnections + SPARE_CONNECTIONS, jetty));
        ErrorHandler errors = new ErrorHandler();
        errors.setShowStacks(false);
        errors.setShowCauses(false);
        jetty.setErrorHandler(errors);
        WebSocketUpgradeHandler sockets =
                WebSocketUpgradeHandler.from(jetty, container -> configure(container, topics));
        sockets.setHandler(new Routes(topics));
        jetty.setHandler(new Gate(access, sockets));
    }

    public static TopicServer start(
            InetSocketAddress address, Access access, ServedTopics topics, int maxConnections)
            throws Exception {
        TopicServer server = new TopicServer(address, access, topics, maxConnections);
        try {
            server.jetty.start();
        } catch (IOException e) {
            server.close();
            throw new Refusal(
                    "cannot listen on "
                            + address.getHostString()
                            + ":"
                            + address.getPort()
                            + ": "
                            + Causes.describe(e)
                            + ". Give another --port or --host.");
        }
        return server;
    }

    private void configure(ServerWebSocketContainer container, ServedTopics topics) {
        container.setMaxFrameSize(MAX_FRAME_BYTES);
        container.setMaxTextMessageSize(MAX_FRAME_BYTES);
        container.setMaxBinaryMessageSize(MAX_FRAME_BYTES);
        container.setMaxOutgoingFrames(MAX_QUEUED_FRAMES);
        container.setIdleTimeout(STALL);
        container.addMapping(
                Frames.PATH,
                (request, response, callback) -> {
                    // Compression would take memory outside the heap for each connection.
                    response.setExtensions(List.of());
                    if (request.hasSubProtocol(PROTOCOL)) {
                        response.setAcceptedSubProtocol(PROTOCOL);
                    }
                    return new Peer(peer -> seat(peer, topics));
                });
    }

    private void seat(Peer peer, ServedTopics topics) {
        if (!seats.tryAcquire()) {
            peer.refuse(
                    SubscriptionException.Code.UNAVAILABLE,
                    "the server has its "
                            + maxConnections
                            + " subscribers. Try again later, or raise --max-connections.");
            return;
        }
        Thread thread =
                new Thread(
                        () -> {
                            try {
                                new Delivery(peer, topics).run();
                            } finally {
                                seats.release();
                            }
                        },
                        "tidemark-subscriber");
        thread.setDaemon(true);
        thread.start();
    }

    public String url() {
        String host = connector.getHost();
        return "http://"
                + (host.contains(":") ? "[" + host + "]" : host)
                + ":"
                + connector.getLocalPort()
                + "/";
    }

    /** Gives the subscribers a moment to store their acknowledgements and leave their groups. */
    @Override
    public void close() throws Exception {
        jetty.stop();
        var unused = seats.tryAcquire(maxConnections, 10, TimeUnit.SECONDS);
    }
}
