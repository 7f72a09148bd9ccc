package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.engine.ResultRow.Window;
import io.tidemark.window.tree.Tree;
import java.util.Arrays;

/** Any number of emitted windows, as the entries of a tree. */
final class EmittedWindowTree implements EmittedWindows {
    private final Bytes partition;
    private final Tree tree;
    private final WindowChanges changes;
    private long at;

    EmittedWindowTree(Bytes partition, Tree tree, WindowChanges changes) {
        this.partition = partition;
        this.tree = tree;
        this.changes = changes;
    }

    @Override
    public boolean isEmpty() {
        return tree.size() == 0;
    }

    @Override
    public void skipTo(long timeMs) {
        at = tree.rank(WindowId.firstAt(timeMs).key());
    }

    @Override
    public void put(WindowId place, Window window) {
        withdrawUpTo(place);
        byte[] old = seesBefore(place.next()) ? tree.get(at) : null;
        byte[] entry = place.entryOf(window);
        if (!Arrays.equals(old, entry)) {
            if (old != null) {
                tree.remove(old);
            }
            tree.add(entry);
            changes.change(partition, old == null ? null : WindowId.windowOf(old), window);
        }
        at++;
    }

    @Override
    public void withdrawUpTo(WindowId place) {
        while (seesBefore(place)) {
            byte[] old = tree.get(at);
            tree.remove(old);
            changes.change(partition, WindowId.windowOf(old), null);
        }
    }

    private boolean seesBefore(WindowId place) {
        return at < tree.size() && Arrays.compareUnsigned(tree.get(at), place.key()) < 0;
    }

    @Override
    public void forgetThrough(WindowId place) {
        tree.removeFirst(tree.rank(place.next().key()));
    }

    @Override
    public void save(ByteWriter out) {
        tree.save(out);
    }

    @Override
    public void read(ByteReader in) {
        tree.read(in);
    }
}
