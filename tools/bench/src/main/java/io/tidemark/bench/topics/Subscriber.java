package io.tidemark.bench.topics;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Counts a topic's messages over WebSocket, and checks that each partition's offsets have no gap.
 */
final class Subscriber implements WebSocket.Listener, AutoCloseable {
    private static final String PARTITION = "{\"partition\":";
    private static final String OFFSET = ",\"offset\":";

    private final ResultTopic topic;
    private final StringBuilder frame = new StringBuilder();
    private final long[] next = new long[ResultTopic.PARTITIONS];
    private final CompletableFuture<Boolean> right = new CompletableFuture<>();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final WebSocket socket;
    private volatile boolean reading;
    private int count;

    Subscriber(HttpClient http, URI server, ResultTopic topic) {
        this.topic = topic;
        this.socket = http.newWebSocketBuilder().buildAsync(server, this).join();
    }

    /** Subscribes, and reads either all or nothing. */
    void subscribe(boolean reads) {
        reading = reads;
        socket.sendText("{\"type\":\"subscribe\",\"topic\":\"" + topic.name() + "\"}", true).join();
    }

    void awaitFirstMessage() {
        CompletableFuture.anyOf(started, right).join();
    }

    /** Waits until all has come, or the connection has ended. */
    boolean gotEachOnce() {
        return right.join();
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        frame.append(part);
        if (last) {
            check(frame.toString());
            frame.setLength(0);
        }
        if (reading) {
            from.request(1);
        }
        return null;
    }

    /** Without a parser, which would take the processors from the server. */
    private void check(String text) {
        if (text.startsWith("{\"type\":\"error\"")) {
            fail("was told " + text);
        }
        for (int at = text.indexOf(PARTITION); at >= 0; at = text.indexOf(PARTITION, at + 1)) {
            int partition = text.charAt(at + PARTITION.length()) - '0';
            int digits = at + PARTITION.length() + 1 + OFFSET.length();
            if (Long.parseLong(text, digits, text.indexOf(',', digits), 10) != next[partition]++) {
                fail("got a message out of turn in partition " + partition);
            }
            count++;
        }
        if (count > 0) {
            started.complete(true);
        }
        if (count == topic.messages()) {
            right.complete(true);
        }
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        fail("was sent away with " + status + " " + reason);
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        fail("lost its connection: " + error);
    }

    private void fail(String how) {
        if (right.complete(false) && reading) {
            System.err.println("After " + count + " messages, a subscriber " + how);
        }
    }

    @Override
    public void close() {
        socket.abort();
    }
}
