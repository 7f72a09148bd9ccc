package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** A {@code tidemark serve} that is ready. */
public final class Served implements AutoCloseable {
    private final Cli cli;
    private final int port;

    /** On a free port, unless the arguments name one. */
    public Served(String brokers, String... more) {
        List<String> args = new ArrayList<>(List.of("serve", "-D", "bootstrap.servers=" + brokers));
        args.addAll(List.of(more));
        if (!args.contains("--port")) {
            args.addAll(List.of("--port", "0"));
        }
        cli = Cli.begin(args.toArray(String[]::new));
        cli.until(() -> assertThat(cli.out()).startsWith("ready: http://").endsWith("/\n"));
        port = URI.create(cli.out().strip().substring("ready: ".length())).getPort();
    }

    public int port() {
        return port;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String url() {
        return "http://" + address() + "/";
    }

    /**
     * The whole answer to a GET with exactly these headers, which an HTTP client would not allow.
     */
    public String get(String path, String... headers) throws IOException {
        try (java.net.Socket socket = new java.net.Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream()
                    .write(
                            ("GET "
                                            + path
                                            + " HTTP/1.1\r\n"
                                            + String.join("\r\n", headers)
                                            + "\r\nConnection: close\r\n\r\n")
                                    .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() {
        assertThat(cli.stop().status()).as(cli.err()).isZero();
    }
}
