package io.tidemark.sandbox;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds ports on loopback. */
public final class Ports {
    // Below the ports that the system gives out, one of which it might give out again before the
    // server binds it.
    private static final int FIRST = 20_000;
    private static final int COUNT = 12_000;
    private static final AtomicInteger NEXT = new AtomicInteger(new Random().nextInt(COUNT));

    private Ports() {}

    public static int free() throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return bind(FIRST + NEXT.getAndIncrement() % COUNT);
            } catch (BindException taken) {
                if (attempt == COUNT) {
                    throw taken;
                }
            }
        }
    }

    /** The wanted port, or a free one for 0. Says which flag to change if it is taken. */
    static int claim(int wanted, String flag) throws IOException {
        try {
            return wanted == 0 ? free() : bind(wanted);
        } catch (BindException e) {
            throw new BindException(
                    "port %s is in use or not allowed. Pick another with %s, or 0 for any free one."
                            .formatted(wanted, flag));
        }
    }

    private static int bind(int port) throws IOException {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
