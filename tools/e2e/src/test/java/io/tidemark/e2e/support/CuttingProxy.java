package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** Stands between a job and its database, and on request breaks the next commit. */
public final class CuttingProxy implements AutoCloseable {
    /** How a commit is broken. */
    public enum Cut {
        /** The rows are merged, and the connection ends before the ledger gets its row. */
        BEFORE_THE_LEDGER,
        /** The commit is done, and the connection ends before the answer. */
        BEFORE_THE_ANSWER,
        /** The ledger's row gets neither through nor any answer. */
        SILENCE
    }

    private record Order(Cut cut, CompletableFuture<Void> done) {}

    private static final Pattern LEDGER_ROW = Pattern.compile("INSERT INTO \\S*tidemark_commits");
    private static final Pattern COMMIT = Pattern.compile("(?i)commit(\0|$)");

    private final TargetDatabase database;
    private final URI server;
    private final ServerSocket listener =
            new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicReference<Order> order = new AtomicReference<>();

    public CuttingProxy(TargetDatabase database) throws IOException {
        this.database = database;
        this.server = URI.create(database.url().substring("jdbc:".length()));
        threads.execute(this::accept);
    }

    /** Without TLS, which would hide the statements. */
    public String url() {
        return database.url()
                        .replace(":" + server.getPort() + "/", ":" + listener.getLocalPort() + "/")
                + database.pick("?sslmode=disable", "?sslMode=DISABLED", "?ssl=false");
    }

    /** Completes when that has happened. */
    public CompletableFuture<Void> breakNextCommit(Cut cut) {
        Order next = new Order(cut, new CompletableFuture<>());
        order.set(next);
        return next.done;
    }

    private void accept() {
        try {
            while (true) {
                Link link = new Link(listener.accept());
                threads.execute(link::forwardRequests);
            }
        } catch (IOException closed) {
            threads.shutdown();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    /** One connection. When either side ends, so does the other. */
    private final class Link {
        private final Socket client;
        private final Socket upstream = new Socket();
        private volatile Order awaitsAnswer;

        Link(Socket client) {
            this.client = client;
        }

        void forwardRequests() {
            try (client;
                    upstream) {
                upstream.connect(
                        new java.net.InetSocketAddress(server.getHost(), server.getPort()));
                upstream.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                threads.execute(this::forwardAnswers);
                forwardUntilCut(client.getInputStream());
            } catch (IOException ended) {
                // The job learns of it by the closed socket.
            }
        }

        private void forwardUntilCut(InputStream requests) throws IOException {
            byte[] buffer = new byte[1 << 16];
            Order taken = null;
            for (int size = requests.read(buffer); size > 0; size = requests.read(buffer)) {
                String text = new String(buffer, 0, size, ISO_8859_1);
                if (taken == null && order.get() != null && LEDGER_ROW.matcher(text).find()) {
                    taken = order.getAndSet(null);
                }
                if (taken != null && taken.cut != Cut.BEFORE_THE_ANSWER) {
                    if (taken.cut == Cut.SILENCE) {
                        requests.transferTo(OutputStream.nullOutputStream());
                    }
                    taken.done.complete(null);
                    return;
                } else if (taken != null
                        && (database.product() == DatabaseProduct.CLICKHOUSE
                                || COMMIT.matcher(text).find())) {
                    awaitsAnswer = taken;
                }
                upstream.getOutputStream().write(buffer, 0, size);
            }
        }

        private void forwardAnswers() {
            byte[] buffer = new byte[1 << 16];
            try (client;
                    upstream) {
                InputStream answers = upstream.getInputStream();
                for (int size = answers.read(buffer); size > 0; size = answers.read(buffer)) {
                    if (awaitsAnswer != null) {
                        awaitsAnswer.done.complete(null);
                        return;
                    }
                    client.getOutputStream().write(buffer, 0, size);
                }
            } catch (IOException ended) {
                // As above.
            }
        }
    }
}
