package io.tidemark.cli.serve;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.operate.PlaceOption;
import io.tidemark.cli.topics.Brokers;
import io.tidemark.cli.topics.ClientOptions;
import io.tidemark.cli.topics.Frames;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.error.ScriptException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark serve}. */
@Command(
        name = "serve",
        description = {
            "Serves the topics of CREATE TOPIC over WebSocket, and as a live page, until Ctrl-C.",
            "With --state or --cluster, the page also shows the jobs, and Kafka is optional."
        })
public final class ServeCommand implements Callable<Integer> {
    private static final int LAST_PORT = 65_535;

    private final Terminal terminal;

    @Mixin private final ClientOptions client = new ClientOptions();
    @Mixin private final PlaceOption where = new PlaceOption();

    @Option(names = "--port", paramLabel = "N", description = "Default 8420; 0 picks a free one.")
    private int port = Frames.DEFAULT_PORT;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description =
                    "Where to listen. Default 127.0.0.1; any address but loopback needs a token.")
    private String host = TopicServer.LOOPBACK;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description =
                    "Holds the token that clients must show. Default: the variable TIDEMARK_TOKEN.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            split = ",",
            description = "A further topic to serve, which CREATE TOPIC did not make.")
    private Set<String> topics = new HashSet<>();

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            description = "A name by which clients reach this server.")
    private Set<String> hosts = new HashSet<>();

    @Option(
            names = "--allow-origin",
            paramLabel = "URL",
            description = "A site whose pages may subscribe, as in https://example.com.")
    private Set<String> origins = new HashSet<>();

    @Option(
            names = "--max-connections",
            paramLabel = "N",
            description = "How many may subscribe at once. Default 256.")
    private int maxConnections = TopicServer.Limits.DEFAULT.connections();

    @Option(
            names = "--client-timeout",
            paramLabel = "SECONDS",
            description = "After how long a client that has stalled is disconnected. Default 60.")
    private int clientTimeoutSeconds = (int) TopicServer.Limits.DEFAULT.clientTimeout().toSeconds();

    public ServeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        if (port < 0 || port > LAST_PORT) {
            throw new ScriptException("--port must lie between 0 and " + LAST_PORT + ".");
        } else if (maxConnections < 1 || maxConnections > LAST_PORT) {
            throw new ScriptException(
                    "--max-connections must lie between 1 and " + LAST_PORT + ".");
        } else if (clientTimeoutSeconds < 1) {
            throw new ScriptException("--client-timeout must be at least 1 second.");
        }
        InetAddress address = resolve();
        String token = token();
        if (token == null && !address.isLoopbackAddress()) {
            throw new ScriptException(
                    "--host %s lets other machines in, so it needs a token. Put a long random text in %s, or in a --token-file."
                            .formatted(host, Frames.TOKEN_VARIABLE));
        }
        hosts.add(host);
        Access access = new Access(token, hosts, origins);
        StatusFeed status =
                where.find()
                        .map(
                                place ->
                                        new StatusFeed(
                                                () ->
                                                        place.names().stream()
                                                                .map(place::report)
                                                                .toList()))
                        .orElse(null);
        if (status != null) {
            // A wrong folder or address is refused now.
            var unused = status.get();
        }
        try (Brokers brokers = new Brokers(client.read(terminal).kafka())) {
            ServedTopics served = new ServedTopics(brokers, topics, terminal.secrets());
            List<String> found =
                    status != null && topics.isEmpty()
                            ? List.of()
                            : served.all().stream().map(TopicInfo::name).toList();
            for (String name : new TreeSet<>(topics)) {
                if (!found.contains(name)) {
                    terminal.warn(
                            "topic '" + name + "' does not exist. It is served once it does.");
                }
            }
            var limits =
                    new TopicServer.Limits(
                            maxConnections, Duration.ofSeconds(clientTimeoutSeconds));
            try (TopicServer server =
                    TopicServer.start(
                            new InetSocketAddress(address, port), access, served, limits, status)) {
                terminal.out().println("ready: " + server.url());
                terminal.awaitStop();
            }
        } catch (SubscriptionException e) {
            throw e.forTerminal();
        }
        return 0;
    }

    @SuppressWarnings("AddressSelection") // It listens on one address.
    private InetAddress resolve() {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new ScriptException(
                    "--host "
                            + host
                            + " is no address. Give one of this machine, or 0.0.0.0 for all.");
        }
    }

    private @Nullable String token() {
        String token;
        try {
            token =
                    tokenFile == null
                            ? System.getenv(Frames.TOKEN_VARIABLE)
                            : StringUtils.removeStart(
                                    Files.readString(tokenFile), ByteOrderMark.UTF_BOM);
        } catch (IOException e) {
            throw new ScriptException(
                    tokenFile
                            + ": cannot be read. Give --token-file a text file that this user may"
                            + " read.");
        }
        if (token == null) {
            return null;
        } else if (!token.strip().matches("[!-~]{16,1024}")) {
            throw new ScriptException(
                    requireNonNullElse(tokenFile, Frames.TOKEN_VARIABLE)
                            + ": a token has 16 to 1,024 ASCII characters, and no space. Use a long"
                            + " random text.");
        }
        terminal.secrets().note("token", token.strip());
        return token.strip();
    }
}
