package io.tidemark.common.reconcile;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.PrefixSort;
import io.tidemark.common.codec.StoredFormat;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Digests that wait for their place in a {@link Reconciler}'s pages. A log's changes come in no key
 * order, so each would cost a page. Here they cost an append, until many are sorted and put in
 * together.
 */
final class DigestJournal {
    /** Each entry is a key, and its digest or NULL. */
    private static final StoredFormat CHUNK = new StoredFormat("digest journal", 1);

    /** Bounds the heap and the time that it takes to put them in. */
    private static final int MOST_BYTES = 16 << 20;

    private static final int OVERHEAD_BYTES = 16;

    /** The digest is null for a key that is gone. */
    record Entry(Bytes key, @Nullable Long digest) {}

    private final SupplierWithException<MapState<Bytes, byte[]>, Exception> state;
    private @Nullable ByteWriter tail;
    private long chunks;
    private long bytes;

    DigestJournal(SupplierWithException<MapState<Bytes, byte[]>, Exception> state) {
        this.state = state;
    }

    void add(Bytes key, @Nullable Long digest) {
        if (tail == null) {
            tail = CHUNK.writer();
        }
        tail.writeBlock(key.array());
        if (digest == null) {
            tail.writeNull();
        } else {
            tail.writeLong(digest);
        }
        bytes += key.array().length + OVERHEAD_BYTES;
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    boolean isFull() {
        return bytes > MOST_BYTES;
    }

    /** Removes all entries, and gives them by key and then in their order. */
    List<Entry> take() throws Exception {
        List<Entry> all = new ArrayList<>();
        for (long chunk = 0; chunk < chunks; chunk++) {
            read(requireNonNull(state.get().get(nameOf(chunk))), all);
            state.get().remove(nameOf(chunk));
        }
        if (tail != null) {
            read(tail.toArray(), all);
        }
        tail = null;
        chunks = 0;
        bytes = 0;
        return PrefixSort.sorted(all, entry -> entry.key.array());
    }

    private static void read(byte[] chunk, List<Entry> into) {
        for (ByteReader in = CHUNK.reader(chunk); in.hasMore(); ) {
            into.add(new Entry(new Bytes(in.readBlock()), in.readNull() ? null : in.readLong()));
        }
    }

    /** The pages have the integers. */
    private static Bytes nameOf(long chunk) {
        return new Bytes(new ByteWriter().writeNull().writeLong(chunk).toArray());
    }

    /** Stores the newest entries, and writes what {@link #restore} needs. */
    void save(ByteWriter out) throws Exception {
        if (tail != null) {
            state.get().put(nameOf(chunks++), tail.toArray());
            tail = null;
        }
        out.writeLong(chunks).writeLong(bytes);
    }

    void restore(ByteReader in) {
        chunks = in.readLong();
        bytes = in.readLong();
    }
}
