package io.tidemark.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.time.Deadline;

/**
 * The line that says how far a command is. On a terminal it is redrawn, and steps aside for all
 * other output. Elsewhere it is printed as a plain line now and then, if it has changed.
 */
final class ProgressLine {
    private static final Duration PLAIN_PERIOD = Duration.ofSeconds(5);
    private static final String ERASE = "\r\033[K";

    private final PrintStream err;

    /** The terminal's width, or 0 if there is none. */
    private final int columns;

    private String drawn = "";
    private List<String> printed = List.of();
    private Deadline nextPlain = Deadline.now();

    ProgressLine(PrintStream err, int columns) {
        this.err = err;
        this.columns = columns;
    }

    /** Takes one part for each thing that is in progress, and none if nothing is. */
    synchronized void show(List<String> parts) {
        if (columns > 0) {
            draw(TextWidth.cut(TextWidth.printable(String.join("; ", parts)), columns - 1));
        } else if (!parts.isEmpty() && nextPlain.isOverdue() && !parts.equals(printed)) {
            printed = parts;
            parts.forEach(part -> err.println(TextWidth.printable(part)));
            nextPlain = Deadline.fromNow(PLAIN_PERIOD);
        }
    }

    private void draw(String line) {
        if (!line.equals(drawn)) {
            drawn = line;
            err.print(ERASE + line);
            err.flush();
        }
    }

    synchronized void printAbove(String message) {
        draw("");
        err.println(message);
    }

    /** The same stream, which takes the line away before it writes. */
    PrintStream sharedWith(PrintStream out) {
        if (columns == 0) {
            return out;
        }
        OutputStream erasing =
                new OutputStream() {
                    @Override
                    public void write(int value) throws IOException {
                        write(new byte[] {(byte) value}, 0, 1);
                    }

                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        synchronized (ProgressLine.this) {
                            draw("");
                            out.write(bytes, offset, length);
                        }
                        if (out.checkError()) {
                            throw new IOException("Standard output is closed.");
                        }
                    }
                };
        return new PrintStream(erasing, false, UTF_8);
    }
}
