package io.tidemark.common.changelog.file;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.format.message.MessageReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a file as CSV or as JSON lines, by its name. A record may give many events, and a
 * checkpoint may fall between two of them. So a position is a number of records, and a number of
 * events after those.
 *
 * @param backslashEscapes whether a TSV file has them, if the script says so
 */
public record ChangeFileFormat(MessageReader.Format format, @Nullable Boolean backslashEscapes)
        implements BulkFormat<Event, FileSourceSplit> {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeFileFormat.class);
    private static final int BATCH_EVENTS = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    /** Refuses a CSV file whose header lacks a column. */
    FileRecords open(Path file) throws IOException {
        return CsvLayout.isCsv(file)
                ? CsvRecords.open(file, format, backslashEscapes)
                : new JsonLineRecords(file, format);
    }

    @Override
    public Reader<Event> createReader(Configuration config, FileSourceSplit file)
            throws IOException {
        return new BatchReader(open(file.path()));
    }

    @Override
    public Reader<Event> restoreReader(Configuration config, FileSourceSplit file)
            throws IOException {
        BatchReader reader = new BatchReader(open(file.path()));
        CheckpointedPosition position = file.getReaderPosition().orElse(null);
        if (position != null) {
            // NO_OFFSET, which is negative, counts the events from the file's start.
            reader.skip(position.getOffset(), position.getRecordsAfterOffset());
            LOG.info(
                    "Table '{}' resumes in {} after {} records and {} more events.",
                    format.table().name(),
                    file.path().getName(),
                    reader.recordsRead,
                    reader.eventsToSkip);
        }
        return reader;
    }

    @Override
    public boolean isSplittable() {
        return false;
    }

    @Override
    public TypeInformation<Event> getProducedType() {
        return EventSerializer.TYPE;
    }

    private static final class BatchReader implements Reader<Event> {
        private final FileRecords records;
        private long recordsRead;
        private long eventsToSkip;

        BatchReader(FileRecords records) {
            this.records = records;
        }

        void skip(long recordCount, long events) throws IOException {
            while (recordsRead < recordCount && records.skip()) {
                recordsRead++;
            }
            eventsToSkip = events;
        }

        @Override
        public @Nullable RecordIterator<Event> readBatch() throws IOException {
            long recordsBefore = recordsRead;
            long bytesBefore = records.bytesRead();
            long skipped = 0;
            List<Event> batch = new ArrayList<>();
            while (batch.isEmpty()
                    || (batch.size() < BATCH_EVENTS
                            && records.bytesRead() - bytesBefore < BATCH_BYTES)) {
                List<Event> events = records.next();
                if (events == null) {
                    break;
                }
                recordsRead++;
                for (Event event : events) {
                    if (eventsToSkip > 0) {
                        eventsToSkip--;
                        skipped++;
                    } else {
                        batch.add(event);
                    }
                }
            }
            return batch.isEmpty()
                    ? null
                    : new IteratorResultIterator<>(batch.iterator(), recordsBefore, skipped);
        }

        @Override
        public void close() throws IOException {
            records.close();
        }
    }
}
