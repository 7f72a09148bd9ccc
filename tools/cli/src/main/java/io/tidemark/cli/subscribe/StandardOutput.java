package io.tidemark.cli.subscribe;

import io.tidemark.common.error.NonRecoverableException;
import java.io.PrintStream;
import java.nio.ByteBuffer;

/** The terminal, or a pipe. */
record StandardOutput(PrintStream out) implements Destination {
    @Override
    public void write(LineBuffer lines) {
        ByteBuffer bytes = lines.drain();
        out.write(bytes.array(), bytes.arrayOffset(), bytes.remaining());
        if (out.checkError()) {
            throw new NonRecoverableException(
                    "standard output was closed, or its disk is full. No group has been told of the"
                            + " lines that it did not take.");
        }
    }
}
