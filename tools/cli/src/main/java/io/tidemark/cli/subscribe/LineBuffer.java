package io.tidemark.cli.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The lines of one batch, in UTF-8. Unlike a stream it takes no lock for each write. */
final class LineBuffer {
    private byte[] bytes = new byte[1 << 16];
    private int length;

    LineBuffer add(char ascii) {
        makeRoom(1);
        bytes[length++] = (byte) ascii;
        return this;
    }

    LineBuffer add(String text) {
        return add(text.getBytes(UTF_8));
    }

    LineBuffer add(byte[] text) {
        makeRoom(text.length);
        System.arraycopy(text, 0, bytes, length, text.length);
        length += text.length;
        return this;
    }

    private void makeRoom(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * bytes.length));
        }
    }

    /** Empties it. The result is valid until the next line is added. */
    ByteBuffer drain() {
        ByteBuffer lines = ByteBuffer.wrap(bytes, 0, length);
        length = 0;
        return lines;
    }
}
