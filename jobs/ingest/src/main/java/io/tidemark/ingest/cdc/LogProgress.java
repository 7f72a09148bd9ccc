package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.ingest.follow.Follower;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far a follower has read.
 *
 * @param shared null until it has started
 * @param formers by declared table, the logs of the last release that have yet to be read up to the
 *     shared one
 */
record LogProgress(DatabaseLog.@Nullable Progress shared, Map<String, DatabaseLog.Progress> formers)
        implements Follower.Position {
    private static final StoredFormat FORMAT = new StoredFormat("log progress", 1);

    static LogProgress read(byte[] stored, DatabaseLog log) {
        if (stored.length == 0) {
            return new LogProgress(null, Map.of());
        }
        ByteReader in = FORMAT.reader(stored);
        DatabaseLog.Progress shared = in.readNull() ? null : read(in, log);
        Map<String, DatabaseLog.Progress> formers = new TreeMap<>();
        while (in.hasMore()) {
            formers.put(in.readText(), read(in, log));
        }
        return new LogProgress(shared, formers);
    }

    private static DatabaseLog.Progress read(ByteReader in, DatabaseLog log) {
        Map<String, Long> sent = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            sent.put(in.readText(), in.readLong());
        }
        return new DatabaseLog.Progress(log.read(in), sent);
    }

    @Override
    public byte[] toBytes() {
        if (shared == null && formers.isEmpty()) {
            return new byte[0];
        }
        ByteWriter out = FORMAT.writer();
        if (shared == null) {
            out.writeNull();
        } else {
            write(shared, out);
        }
        formers.forEach((table, former) -> write(former, out.writeText(table)));
        return out.toArray();
    }

    private static void write(DatabaseLog.Progress progress, ByteWriter out) {
        out.writeLong(progress.sent().size());
        progress.sent().forEach((table, count) -> out.writeText(table).writeLong(count));
        progress.position().write(out);
    }

    /** That of a table's former source, or the shared one for null. */
    DatabaseLog.Progress of(@Nullable String former) {
        return requireNonNull(former == null ? shared : formers.get(former));
    }

    LogProgress with(@Nullable String former, DatabaseLog.@Nullable Progress progress) {
        if (former == null) {
            return new LogProgress(progress, formers);
        }
        Map<String, DatabaseLog.Progress> all = new TreeMap<>(formers);
        all.compute(former, (table, old) -> progress);
        return new LogProgress(shared, all);
    }
}
