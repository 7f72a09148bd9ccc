package io.tidemark.common.changelog.file;

import io.tidemark.common.change.Event;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of one file, in order. */
interface FileRecords extends Closeable {
    /** The events of the next record, of which a blank one has none. Null after the last. */
    @Nullable List<Event> next() throws IOException;

    /** Passes over the next record. False after the last. */
    boolean skip() throws IOException;

    /** About how much of the file has been read, in bytes. */
    long bytesRead();
}
