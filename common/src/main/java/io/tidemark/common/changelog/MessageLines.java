package io.tidemark.common.changelog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.Origin;
import io.tidemark.common.json.MessageReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.jspecify.annotations.Nullable;

/** A file with one message on each line. A checkpoint stores how many events it has given. */
record MessageLines(MessageReader.Format format) implements BulkFormat<Event, FileSourceSplit> {
    private static final int BATCH_SIZE = 1024;

    @Override
    public Reader<Event> createReader(Configuration config, FileSourceSplit file)
            throws IOException {
        return new LineReader(file, new MessageReader(format));
    }

    @Override
    public Reader<Event> restoreReader(Configuration config, FileSourceSplit file)
            throws IOException {
        LineReader reader = new LineReader(file, new MessageReader(format));
        reader.skip(
                file.getReaderPosition()
                        .map(CheckpointedPosition::getRecordsAfterOffset)
                        .orElse(0L));
        return reader;
    }

    @Override
    public boolean isSplittable() {
        return false;
    }

    @Override
    public TypeInformation<Event> getProducedType() {
        return EventWire.TYPE;
    }

    private static final class LineReader implements Reader<Event> {
        private final String name;
        private final MessageReader messages;
        private final BufferedReader lines;
        private long lineNumber;
        private long events;

        LineReader(FileSourceSplit file, MessageReader messages) throws IOException {
            this.name = file.path().getName();
            this.messages = messages;
            // One character for each byte, so that the JSON parser sees the bytes as they are.
            this.lines =
                    new BufferedReader(
                            new InputStreamReader(
                                    file.path().getFileSystem().open(file.path()), ISO_8859_1));
        }

        void skip(long count) throws IOException {
            for (boolean more = true; more && events < count; ) {
                more = next() != null;
            }
        }

        private @Nullable Event next() throws IOException {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                Event event =
                        messages.read(
                                line.getBytes(ISO_8859_1),
                                null,
                                new Origin(0, name, ++lineNumber, 0, System.currentTimeMillis()));
                if (event != null) {
                    events++;
                    return event;
                }
            }
            return null;
        }

        @Override
        public @Nullable RecordIterator<Event> readBatch() throws IOException {
            long before = events;
            List<Event> batch = new ArrayList<>();
            while (batch.size() < BATCH_SIZE) {
                Event event = next();
                if (event == null) {
                    break;
                }
                batch.add(event);
            }
            return batch.isEmpty()
                    ? null
                    : new IteratorResultIterator<>(
                            batch.iterator(), CheckpointedPosition.NO_OFFSET, before);
        }

        @Override
        public void close() throws IOException {
            lines.close();
        }
    }
}
