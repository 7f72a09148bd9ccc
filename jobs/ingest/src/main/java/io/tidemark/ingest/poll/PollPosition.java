package io.tidemark.ingest.poll;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one table has been read.
 *
 * @param scanned the key up to which the snapshot or the comparison has come
 * @param storage as {@link CaptureDialect#storage} last gave it
 */
record PollPosition(
        TableRef table,
        Phase phase,
        List<String> scanned,
        Cursor cursor,
        long nextComparisonMs,
        String storage) {
    enum Phase {
        NEW,
        SNAPSHOT,
        POLLING,
        COMPARING
    }

    /**
     * Two places in the order of the cursor column.
     *
     * @param settled up to this value, every row that will ever commit has been read
     * @param seen the highest value read; inside a run of equal values, with the key of its row
     * @param offsetSeconds that of the writers' time zone when it was last looked at
     */
    record Cursor(@Nullable String settled, List<String> seen, int offsetSeconds) {
        static final Cursor START = new Cursor(null, List.of(), Integer.MIN_VALUE);
    }

    static PollPosition of(TableRef table) {
        return new PollPosition(table, Phase.NEW, List.of(), Cursor.START, Long.MAX_VALUE, "");
    }

    void write(ByteWriter out) {
        out.writeText(table.namespace()).writeText(table.name()).writeText(phase.name());
        write(scanned, out);
        write(Stream.ofNullable(cursor.settled).toList(), out);
        write(cursor.seen, out);
        out.writeLong(cursor.offsetSeconds).writeLong(nextComparisonMs).writeText(storage);
    }

    static PollPosition read(ByteReader in) {
        return new PollPosition(
                new TableRef(in.readText(), in.readText()),
                Phase.valueOf(in.readText()),
                readTexts(in),
                new Cursor(
                        readTexts(in).stream().findFirst().orElse(null),
                        readTexts(in),
                        in.readInt()),
                in.readLong(),
                in.readText());
    }

    private static void write(List<String> texts, ByteWriter out) {
        out.writeLong(texts.size());
        texts.forEach(out::writeText);
    }

    private static List<String> readTexts(ByteReader in) {
        List<String> texts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            texts.add(in.readText());
        }
        return texts;
    }
}
