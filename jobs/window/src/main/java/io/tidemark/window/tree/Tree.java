package io.tidemark.window.tree;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Summary;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Entries in the order of their bytes, equal ones included. An entry's rank is the number of
 * entries before it. Every operation costs about the logarithm of the size, and reads at most a few
 * leaves.
 *
 * <p>Changes gather on the heap until {@link #save}, which writes the changed nodes and describes
 * the root to the caller. So a tree of a few entries needs no page of its own. Not thread-safe.
 */
public final class Tree {
    private final TreeLayout layout;
    private final Pages pages;
    private @Nullable Node root;
    private long changedBytes;

    public Tree(TreeLayout layout, Pages pages) {
        this.layout = layout;
        this.pages = pages;
    }

    public long size() {
        return root == null ? 0 : root.rows;
    }

    public void add(byte[] entry) {
        if (root == null) {
            root = Leaf.of(entry, layout, pages);
            return;
        }
        Node split = root.add(entry, true);
        if (split != null) {
            root = Branch.of(List.of(root, split), layout, pages);
        }
        spillIfLarge(entry);
    }

    /** Reads nothing, so the caller must know that the entry is there. */
    public void remove(byte[] entry) {
        if (root != null) {
            root.remove(entry);
            shorten(root);
            spillIfLarge(entry);
        }
    }

    public void removeFirst(long count) {
        if (root != null && count >= root.rows) {
            root.delete();
            root = null;
        } else if (root != null && count > 0) {
            root.removeFirst(count);
            shorten(root);
        }
    }

    private void shorten(Node top) {
        if (top.rows == 0) {
            top.delete();
            root = null;
        } else if (top instanceof Branch branch) {
            root = branch.shortened();
        }
    }

    /** One change can move a million windows, and its owner cannot save in the middle of that. */
    private void spillIfLarge(byte[] entry) {
        changedBytes += entry.length;
        if (changedBytes > layout.heap.limits.bytes() / 4 && root instanceof Branch branch) {
            save(new ByteWriter());
            branch.release();
        }
    }

    public boolean contains(byte[] entry) {
        long rank = rank(entry);
        return rank < size() && Arrays.equals(get(rank), entry);
    }

    /** How many entries are below a key. */
    public long rank(byte[] key) {
        return root == null ? 0 : root.rank(key);
    }

    public byte[] get(long rank) {
        return requireNonNull(root).get(rank);
    }

    /** The summary of all entries. It is the tree's own: read it, and do not change it. */
    public Summary summary() {
        return root == null ? layout.newSummary() : root.summary();
    }

    /** Adds the entries from one rank up to another, which is left out, to a summary. */
    public Summary append(long from, long to, Summary into) {
        if (root != null && from < to) {
            root.append(from, to, into);
        }
        return into;
    }

    /**
     * The lowest rank from a given one on whose entry has such a seam before it, or else the size.
     */
    public long seamFrom(long rank, int seam) {
        long found =
                rank < size() && hasSeam(seam)
                        ? requireNonNull(root).seamFrom(rank, seam)
                        : Node.NO_SEAM;
        return found == Node.NO_SEAM ? size() : found;
    }

    /** The highest rank up to a given one whose entry has such a seam before it, or else zero. */
    public long seamUpTo(long rank, int seam) {
        return hasSeam(seam) ? Math.max(requireNonNull(root).seamUpTo(rank, seam), 0) : 0;
    }

    private boolean hasSeam(int seam) {
        return root != null && (root.outline().seams & seam) != 0;
    }

    public void save(ByteWriter out) {
        changedBytes = 0;
        if (root == null) {
            out.writeNull();
        } else {
            root.save(out);
        }
    }

    /** Reads the root that {@link #save} wrote. */
    public void read(ByteReader in) {
        root = in.readNull() ? null : Node.read(in, layout, pages);
    }
}
