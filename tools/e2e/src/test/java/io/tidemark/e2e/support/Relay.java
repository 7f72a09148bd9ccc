package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;

/** An address on loopback that leads to one server and later to another, as a virtual IP does. */
public final class Relay implements AutoCloseable {
    private static final int NOWHERE = 0;

    private final ServerSocket listener =
            new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> clients = new HashSet<>();
    private int serverPort = NOWHERE;
    private volatile Predicate<String> swallowed = request -> false;

    public Relay() throws IOException {
        threads.execute(this::accept);
    }

    public String address() {
        return Sandbox.HOST + ":" + listener.getLocalPort();
    }

    /** Ends all connections. New ones go to this port on loopback. */
    public synchronized void leadTo(int port) {
        serverPort = port;
        IOUtils.closeAllQuietly(clients);
        clients.clear();
    }

    /** Ends all connections, and each new one at once. */
    public void cut() {
        leadTo(NOWHERE);
    }

    /** Such requests, with a character for each byte, never reach the server. */
    public void swallow(Predicate<String> requests) {
        swallowed = requests;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException closed) {
            threads.shutdown();
        }
    }

    private synchronized int admit(Socket client) {
        clients.removeIf(Socket::isClosed);
        clients.add(client);
        return serverPort;
    }

    private void serve(Socket client) {
        try (client;
                Socket server = new Socket()) {
            int port = admit(client);
            if (port != NOWHERE) {
                server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                threads.execute(() -> forwardAnswers(server, client));
                forwardRequests(client, server);
            }
        } catch (IOException ended) {
            // Both sides learn of it by their closed sockets.
        }
    }

    private void forwardRequests(Socket client, Socket server) throws IOException {
        byte[] buffer = new byte[1 << 16];
        for (int size = client.getInputStream().read(buffer);
                size > 0;
                size = client.getInputStream().read(buffer)) {
            if (!swallowed.test(new String(buffer, 0, size, ISO_8859_1))) {
                server.getOutputStream().write(buffer, 0, size);
            }
        }
    }

    private static void forwardAnswers(Socket server, Socket client) {
        try (server;
                client) {
            server.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException ended) {
            // As above.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
