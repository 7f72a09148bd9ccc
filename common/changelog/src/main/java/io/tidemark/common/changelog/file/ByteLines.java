package io.tidemark.common.changelog.file;

import io.tidemark.common.codec.ByteWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into lines at LF, CRLF or CR, and keeps no more of a line than a limit. */
final class ByteLines implements Closeable {
    private final InputStream in;
    private final int keptBytes;
    private final byte[] buffer = new byte[1 << 16];
    private int at;
    private int end;
    private boolean afterCarriageReturn;

    ByteLines(InputStream in, int keptBytes) {
        this.in = in;
        this.keptBytes = keptBytes;
    }

    /** The next line without its end, or null after the last. */
    byte @Nullable [] next() throws IOException {
        if (afterCarriageReturn && fill() && buffer[at] == '\n') {
            at++;
        }
        afterCarriageReturn = false;
        if (!fill()) {
            return null;
        }
        ByteWriter line = new ByteWriter();
        do {
            int start = at;
            while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
                at++;
            }
            line.append(buffer, start, start + Math.min(at - start, keptBytes - line.size()));
            if (at < end) {
                afterCarriageReturn = buffer[at++] == '\r';
                break;
            }
        } while (fill());
        return line.toArray();
    }

    private boolean fill() throws IOException {
        if (at == end) {
            at = 0;
            end = Math.max(0, in.read(buffer));
        }
        return at < end;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
