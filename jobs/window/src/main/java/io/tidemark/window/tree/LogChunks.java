package io.tidemark.window.tree;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Deltas;
import io.tidemark.common.codec.PackedRows;
import io.tidemark.common.codec.VersionedFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;

/**
 * The pieces of a leaf's log. Each is a run of records: an entry, and how many copies of it were
 * added or removed.
 */
final class LogChunks {
    /** One record after another, so that more can be appended. Both versions are written. */
    private static final VersionedFormat PLAIN = new VersionedFormat("tree log", 1, 1);

    /** The number of records, all their copies, and then all their entries. */
    private static final VersionedFormat PACKED = new VersionedFormat("tree log", 1, 2);

    private LogChunks() {}

    static ByteWriter newPlain() {
        return PLAIN.writer();
    }

    static void append(byte[] entry, long copies, ByteWriter plain) {
        plain.writeBlock(entry).writeLong(copies);
    }

    /** Its entries must hold only values. Gives the chunk itself if packing saves nothing. */
    static byte[] packed(byte[] plain) {
        List<byte[]> entries = new ArrayList<>();
        LongStream.Builder allCopies = LongStream.builder();
        forEachRecord(
                plain,
                (entry, copies) -> {
                    entries.add(entry);
                    allCopies.add(copies);
                });
        ByteWriter out = PACKED.writer().writeLong(entries.size());
        Deltas.write(allCopies.build().toArray(), out);
        PackedRows.write(entries, out);
        return out.size() < plain.length ? out.toArray() : plain;
    }

    static void forEachRecord(byte[] chunk, ObjLongConsumer<byte[]> records) {
        ByteReader in = new ByteReader(chunk);
        long version = in.readLong();
        PACKED.check(version);
        if (version == PLAIN.version()) {
            while (in.hasMore()) {
                records.accept(in.readBlock(), in.readLong());
            }
            return;
        }
        long[] copies = Deltas.read(in.readInt(), in);
        List<byte[]> entries = PackedRows.read(copies.length, in);
        for (int i = 0; i < copies.length; i++) {
            records.accept(entries.get(i), copies[i]);
        }
    }
}
