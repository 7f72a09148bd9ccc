package io.tidemark.common.changelog;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.Origin;
import io.tidemark.common.json.MessageReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.jspecify.annotations.Nullable;

/**
 * A file with one message on each line. A line may give many events, and a checkpoint may fall
 * between two of them. So a position is a number of lines, and a number of events after those.
 */
record MessageLines(MessageReader.Format format) implements BulkFormat<Event, FileSourceSplit> {
    private static final int BATCH_EVENTS = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    @Override
    public Reader<Event> createReader(Configuration config, FileSourceSplit file)
            throws IOException {
        return new LineReader(file, new MessageReader(format));
    }

    @Override
    public Reader<Event> restoreReader(Configuration config, FileSourceSplit file)
            throws IOException {
        LineReader reader = new LineReader(file, new MessageReader(format));
        CheckpointedPosition position = file.getReaderPosition().orElse(null);
        if (position != null) {
            // NO_OFFSET, which is negative, counts the events from the file's start.
            reader.skip(position.getOffset(), position.getRecordsAfterOffset());
        }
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
        private final ByteLines lines;
        private long lineNumber;
        private long eventsToSkip;

        LineReader(FileSourceSplit file, MessageReader messages) throws IOException {
            this.name = file.path().getName();
            this.messages = messages;
            // One byte more than a message may have, by which a longer line shows.
            this.lines =
                    new ByteLines(
                            file.path().getFileSystem().open(file.path()),
                            MessageReader.MAX_BYTES + 1);
        }

        void skip(long lineCount, long events) throws IOException {
            while (lineNumber < lineCount && lines.next() != null) {
                lineNumber++;
            }
            eventsToSkip = events;
        }

        @Override
        public @Nullable RecordIterator<Event> readBatch() throws IOException {
            long linesBefore = lineNumber;
            long skipped = 0;
            long bytes = 0;
            List<Event> batch = new ArrayList<>();
            while (batch.size() < BATCH_EVENTS && bytes < BATCH_BYTES) {
                byte[] line = lines.next();
                if (line == null) {
                    break;
                }
                for (Event event :
                        messages.read(
                                line,
                                null,
                                new Origin(0, name, ++lineNumber, 0, System.currentTimeMillis()))) {
                    if (eventsToSkip > 0) {
                        eventsToSkip--;
                        skipped++;
                    } else {
                        batch.add(event);
                    }
                }
                bytes += batch.isEmpty() ? 0 : line.length;
            }
            return batch.isEmpty()
                    ? null
                    : new IteratorResultIterator<>(batch.iterator(), linesBefore, skipped);
        }

        @Override
        public void close() throws IOException {
            lines.close();
        }
    }
}
