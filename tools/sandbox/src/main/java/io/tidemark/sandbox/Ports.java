package io.tidemark.sandbox;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds ports on loopback. */
public final class Ports {
    private Ports() {}

    public static int free() throws IOException {
        return bind(0);
    }

    /** The wanted port, or a free one for 0. Says which flag to change if it is taken. */
    static int claim(int wanted, String flag) throws IOException {
        try {
            return bind(wanted);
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
