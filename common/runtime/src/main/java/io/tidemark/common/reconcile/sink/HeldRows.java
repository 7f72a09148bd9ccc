package io.tidemark.common.reconcile.sink;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.StoredOrigin;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.common.reconcile.TableReplacement;
import io.tidemark.common.runtime.KeyedBytes;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * The rows that were read back from a sink, by the keys under which it keeps them. They give each
 * change of a replacement its before-image.
 */
final class HeldRows implements TableReplacement.Target, AutoCloseable {
    private static final StoredFormat ENTRY = new StoredFormat("reconciled row", 1);

    /** A gathered change, or a row of the sink with the digest of its content. */
    private record Entry(Change change, long digest) {}

    private final KeyedBytes rows;
    private final KeyCursor keys;
    private final SinkScanner.Reader sink;
    private final int arity;
    private final boolean versioned;
    private final StaleRowPolicy staleRows;
    private final Consumer<Change> out;

    /** Whether the sink also gets the rows that it has. */
    boolean refills;

    /** Since the last start. */
    long deleted;

    long written;

    HeldRows(
            KeyedBytes rows,
            SinkScanner.Reader sink,
            int arity,
            boolean versioned,
            StaleRowPolicy staleRows,
            Consumer<Change> out) {
        this.staleRows = staleRows;
        this.rows = rows;
        this.keys = rows.cursor();
        this.sink = sink;
        this.arity = arity;
        this.versioned = versioned;
        this.out = out;
    }

    Bytes keyOf(Change change) {
        return sink.keptAs(change.row()).key();
    }

    void learn(SinkScanner.Kept kept, Change change) throws IOException {
        rows.put(
                kept.key(),
                change.after() == null
                        ? null
                        : toBytes(
                                change.withRows(null, change.after()),
                                new ByteWriter().writeLong(digestOf(kept)).toArray()));
    }

    @Override
    public @Nullable Bytes nextKey() throws IOException {
        return keys.next();
    }

    @Override
    public OptionalLong digestAt(Bytes key) throws IOException {
        Entry held = entryAt(key);
        return held == null ? OptionalLong.empty() : OptionalLong.of(held.digest());
    }

    @Override
    public long digestOf(BinaryRowData row) {
        return digestOf(sink.keptAs(row));
    }

    private static long digestOf(SinkScanner.Kept kept) {
        return Reconciler.digest(kept.content().array());
    }

    @Override
    public void confirm(Bytes key, Change row) throws IOException {
        if (refills) {
            write(key, row);
        }
    }

    @Override
    public void write(Bytes key, Change change) throws IOException {
        if (change.after() == null && !versioned) {
            delete(key);
        } else if (change.after() == null) {
            rows.put(key, null);
            out.accept(change);
            deleted++;
        } else {
            Entry held = entryAt(key);
            if (held == null || refills || held.digest() != digestOf(change.row())) {
                out.accept(
                        change.withRows(held == null ? null : held.change().row(), change.after()));
                written++;
            }
        }
    }

    @Override
    public void remove(Bytes key) throws IOException {
        if (rows.get(key) != null && staleRows.deletes()) {
            delete(key);
        }
    }

    private void delete(Bytes key) throws IOException {
        Entry held = entryAt(key);
        if (held != null) {
            rows.put(key, null);
            Change gone = held.change();
            out.accept(Change.of(gone.row(), null, Origin.computed(gone.origin().shard())));
            deleted++;
        }
    }

    @Override
    public byte[] toBytes(Change gathered) {
        return toBytes(gathered, new byte[0]);
    }

    @Override
    public Change fromBytes(byte[] stored) {
        return entryOf(stored).change();
    }

    private static byte[] toBytes(Change change, byte[] digest) {
        return StoredOrigin.write(change.origin(), ENTRY.writer())
                .writeOptional(bytesOf(change.before()))
                .writeOptional(bytesOf(change.after()))
                .writeBlock(digest)
                .toArray();
    }

    private static byte @Nullable [] bytesOf(@Nullable BinaryRowData row) {
        return row == null ? null : BinaryRows.toBytes(row);
    }

    private @Nullable BinaryRowData rowOf(byte @Nullable [] stored) {
        return stored == null ? null : BinaryRows.fromBytes(stored, arity);
    }

    private @Nullable Entry entryAt(Bytes key) throws IOException {
        byte[] stored = rows.get(key);
        return stored == null ? null : entryOf(stored);
    }

    private Entry entryOf(byte[] stored) {
        ByteReader in = ENTRY.reader(stored);
        Origin origin = StoredOrigin.read(in);
        Change change = Change.of(rowOf(in.readOptional()), rowOf(in.readOptional()), origin);
        ByteReader digest = new ByteReader(in.readBlock());
        return new Entry(change, digest.hasMore() ? digest.readLong() : 0);
    }

    @Override
    public void close() {
        keys.close();
    }
}
