package io.tidemark.ingest.poll;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.ingest.table.StoredTexts;
import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one table has been polled.
 *
 * @param started whether its cursor has been set, ahead of its first scan
 * @param storage as {@link CaptureDialect#storage} last gave it
 */
record PollPosition(TableRef table, boolean started, Cursor cursor, String storage) {
    /**
     * Two places in the order of the cursor column.
     *
     * @param settled up to this value, every row that will ever commit has been read
     * @param seen the highest value read; inside a run of equal values, with the key of its row
     * @param offsetSeconds that of the writers' time zone when it was last looked at
     */
    record Cursor(@Nullable String settled, List<String> seen, int offsetSeconds) {
        static final Cursor START = new Cursor(null, List.of(), Integer.MIN_VALUE);

        static Cursor read(ByteReader in) {
            return new Cursor(
                    StoredTexts.read(in).stream().findFirst().orElse(null),
                    StoredTexts.read(in),
                    in.readInt());
        }
    }

    static PollPosition of(TableRef table) {
        return new PollPosition(table, false, Cursor.START, "");
    }

    void write(ByteWriter out) {
        StoredTexts.write(
                Stream.ofNullable(cursor.settled).toList(),
                table.write(out).writeLong(started ? 1 : 0));
        StoredTexts.write(cursor.seen, out).writeLong(cursor.offsetSeconds).writeText(storage);
    }

    static PollPosition read(ByteReader in) {
        return new PollPosition(
                TableRef.read(in), in.readLong() == 1, Cursor.read(in), in.readText());
    }
}
