package io.tidemark.e2e.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Passes connections on to a server, but only the start of a long request, as a frozen client does.
 */
public final class FreezingRelay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> frozen = new CompletableFuture<>();
    private final URI server;

    public FreezingRelay(String jdbcUrl, int passedBytes) throws IOException {
        server = URI.create(jdbcUrl.substring("jdbc:".length()));
        inBackground(
                () -> {
                    while (!listener.isClosed()) {
                        Socket client = listener.accept();
                        Socket onward = new Socket(server.getHost(), server.getPort());
                        Collections.addAll(sockets, client, onward);
                        inBackground(
                                () -> onward.getInputStream().transferTo(client.getOutputStream()));
                        inBackground(() -> pass(client, onward, passedBytes));
                    }
                });
    }

    private void pass(Socket client, Socket onward, int passedBytes) throws IOException {
        byte[] buffer = new byte[8_192];
        for (int passed = 0; passed < passedBytes; ) {
            int read = client.getInputStream().read(buffer);
            if (read < 0) {
                onward.close();
                return;
            }
            onward.getOutputStream().write(buffer, 0, read);
            passed += read;
        }
        frozen.complete(null);
    }

    /** Runs work that this relay will freeze, and returns once it has. */
    public void freeze(RunnableWithException work) throws Exception {
        inBackground(work);
        frozen.get(1, TimeUnit.MINUTES);
    }

    private void inBackground(RunnableWithException work) {
        var unused =
                threads.submit(
                        () -> {
                            work.run();
                            return null;
                        });
    }

    public String url() {
        return "jdbc:%s://%s:%d%s"
                .formatted(
                        server.getScheme(),
                        server.getHost(),
                        listener.getLocalPort(),
                        server.getPath());
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        IOUtils.closeAllQuietly(sockets);
        threads.shutdownNow();
    }
}
