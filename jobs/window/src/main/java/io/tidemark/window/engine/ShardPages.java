package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.VersionedFormat;
import io.tidemark.window.tree.Pages;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One shard's part of the store: its header, and the nodes of all its trees. */
final class ShardPages implements Pages {
    private final ShardStore store;
    private final ShardId shard;
    private final VersionedFormat format;
    private long lastId = ShardStore.HEADER;
    private boolean stored;

    ShardPages(ShardStore store, ShardId shard, VersionedFormat format) {
        this.store = store;
        this.shard = shard;
        this.format = format;
    }

    /** Null if the shard is not stored. */
    @Nullable ByteReader readHeader() {
        byte[] header = page(ShardStore.HEADER);
        if (header == null) {
            return null;
        }
        ByteReader in = format.reader(header);
        stored = true;
        lastId = in.readLong();
        return in;
    }

    void writeHeader(Consumer<ByteWriter> content) {
        ByteWriter out = format.writer().writeLong(lastId);
        content.accept(out);
        putPage(ShardStore.HEADER, out.toArray());
        stored = true;
    }

    void deleteHeader() {
        if (stored) {
            putPage(ShardStore.HEADER, null);
            stored = false;
        }
    }

    @Override
    public long newId() {
        return ++lastId;
    }

    @Override
    public byte @Nullable [] page(long id) {
        return store.page(shard, id);
    }

    @Override
    public void putPage(long id, byte @Nullable [] page) {
        store.putPage(shard, id, page);
    }

    @Override
    public Iterable<byte[]> log(long id) {
        return store.log(shard, id);
    }

    @Override
    public void appendToLog(long id, byte[] chunk) {
        store.appendToLog(shard, id, chunk);
    }

    @Override
    public void deleteLog(long id) {
        store.deleteLog(shard, id);
    }
}
