package io.tidemark.window.engine;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.window.engine.ResultRow.Window;
import io.tidemark.window.tree.Tree;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The results that one shard has sent and may still correct. It is brought up to date by walking
 * along it beside the true windows, and sending the differences.
 */
final class ShownWindows {
    private final Bytes partition;
    private final Tree tree;
    private final WindowChanges changes;
    private long at;

    /** Takes what has changed. */
    interface WindowChanges {
        void change(Bytes partition, @Nullable Window before, @Nullable Window after);
    }

    ShownWindows(Bytes partition, Tree tree, WindowChanges changes) {
        this.partition = partition;
        this.tree = tree;
        this.changes = changes;
    }

    boolean isEmpty() {
        return tree.size() == 0;
    }

    /** Starts a walk. */
    void skipTo(long timeMs) {
        at = isEmpty() ? 0 : tree.rank(Place.keyOf(timeMs));
    }

    /** Walks on to a key, and withdraws all that it passes. */
    void withdrawUpTo(byte[] key) {
        while (seesBelow(key)) {
            byte[] old = tree.get(at);
            tree.remove(old);
            changes.change(partition, Window.ofEntry(old), null);
        }
    }

    /** Walks on to a place, and leaves the window there. */
    void put(Place place, Window window) {
        byte[] old = null;
        if (at < tree.size()) {
            withdrawUpTo(place.key());
            old = seesBelow(place.keyAfter()) ? tree.get(at) : null;
        }
        byte[] entry = window.toEntry(place.time());
        if (!Arrays.equals(old, entry)) {
            if (old != null) {
                tree.remove(old);
            }
            tree.add(entry);
            changes.change(partition, old == null ? null : Window.ofEntry(old), window);
        }
        at++;
    }

    private boolean seesBelow(byte[] key) {
        return at < tree.size() && Arrays.compareUnsigned(tree.get(at), key) < 0;
    }

    /** Lets go of the windows up to a place. Their results stay as they are. */
    void forgetThrough(Place place) {
        tree.removeFirst(tree.rank(place.keyAfter()));
    }

    void save(ByteWriter out) {
        tree.save(out);
    }

    void read(ByteReader in) {
        tree.read(in);
    }
}
