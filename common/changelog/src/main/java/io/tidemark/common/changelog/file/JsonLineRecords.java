package io.tidemark.common.changelog.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.message.MessageReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** A file with one message on each line. */
final class JsonLineRecords implements FileRecords {
    private final String name;
    private final MessageReader messages;
    private final ByteLines lines;
    private long lineNumber;
    private long bytesRead;

    JsonLineRecords(Path file, MessageReader.Format format) throws IOException {
        this.name = file.getName();
        this.messages = new MessageReader(format);
        InputStream bytes = file.getFileSystem().open(file);
        InputStream withoutBom = BOMInputStream.builder().setInputStream(bytes).get();
        // One byte more than a message may have, by which a longer line shows.
        this.lines = new ByteLines(withoutBom, MessageReader.MAX_BYTES + 1);
    }

    @Override
    public @Nullable List<Event> next() throws IOException {
        byte[] line = lines.next();
        if (line == null) {
            return null;
        }
        bytesRead += line.length;
        if (lineNumber == 0 && new String(line, UTF_8).strip().matches("[\\[{]")) {
            throw new NonRecoverableException(
                    "%s:1: this JSON is spread over lines, and each message must have one line. Convert it, as jq -c '.[]' does for an array and jq -c . for objects."
                            .formatted(name));
        }
        return messages.read(
                line, null, new Origin(0, name, ++lineNumber, 0, System.currentTimeMillis()));
    }

    @Override
    public boolean skip() throws IOException {
        lineNumber++;
        return lines.next() != null;
    }

    @Override
    public long bytesRead() {
        return bytesRead;
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
