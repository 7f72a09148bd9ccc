package io.tidemark.ingest.cdc;

import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.pipeline.DataChangeEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Puts our notes into Debezium's queue, from the thread that fills it, and bounds the queue by
 * bytes. Debezium's own bound measures each record by reflection.
 */
public final class LogQueue {
    private static final long MOST_BYTES = 8 << 20;
    private static final long BYTES_PER_NOTE = 64 << 10;
    private static final Schema SCHEMA = SchemaBuilder.struct().name("tidemark.Note").build();

    /** Flink CDC passes it on, since it is no change. */
    static final class Noted extends SourceRecord {
        final LogNote note;

        Noted(LogNote note) {
            super(Map.of(), Map.of(), "", SCHEMA, new Struct(SCHEMA));
            this.note = note;
        }
    }

    private final Supplier<ChangeEventQueue<DataChangeEvent>> queue;
    private long unnoted;
    private long queued;
    private boolean closed;

    public LogQueue(Supplier<ChangeEventQueue<DataChangeEvent>> queue) {
        this.queue = queue;
    }

    public void note(LogNote note) {
        try {
            queue.get().enqueue(new DataChangeEvent(new Noted(note)));
        } catch (InterruptedException e) {
            throw closing();
        }
    }

    /** Counts a message of the log, and waits while too much is queued. */
    public void admit(long bytes) {
        unnoted += bytes;
        if (unnoted >= BYTES_PER_NOTE) {
            await(unnoted);
            note(new LogNote.Size(unnoted));
            unnoted = 0;
        }
    }

    private synchronized void await(long bytes) {
        try {
            while (queued > MOST_BYTES && !closed) {
                wait();
            }
            queued += bytes;
        } catch (InterruptedException e) {
            throw closing();
        }
    }

    private static CancellationException closing() {
        Thread.currentThread().interrupt();
        return new CancellationException("The log is being closed.");
    }

    /**
     * Gives the changes and the notes among these records, which have left the queue, and makes
     * room for more.
     */
    public synchronized List<LogNote> taken(List<SourceRecord> records) {
        List<LogNote> notes = new ArrayList<>(records.size());
        for (SourceRecord record : records) {
            if (record instanceof Noted noted) {
                notes.add(noted.note);
                queued -= noted.note instanceof LogNote.Size size ? size.bytes() : 0;
            } else if (record.value() instanceof Struct message
                    && message.schema().field("op") != null) {
                notes.add(new LogNote.StructChange(message));
            }
        }
        notifyAll();
        return notes;
    }

    public synchronized void close() {
        closed = true;
        notifyAll();
    }
}
