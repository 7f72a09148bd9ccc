package io.tidemark.window.tree;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Summary;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A range of a tree's entries. Its parent stores its <em>digest</em>: the row count, the summary,
 * and the <em>outline</em> (first entry, last entry and seams). A change only marks the summary or
 * outline stale, and the next query that needs it recomputes it. Ranks count from the node's own
 * first entry.
 */
abstract sealed class Node permits Leaf, Branch {
    static final long NO_SEAM = -1;

    final TreeLayout layout;
    final Pages pages;
    final long id;

    long rows;

    /** Bounds of the entries. They are the first and the last entry only if {@link #outlined}. */
    byte[] first;

    byte[] last;

    /** All the seams between its entries, if {@link #outlined}. */
    int seams;

    boolean outlined;

    /** Null if it is stale. */
    @Nullable Summary summary;

    Node(TreeLayout layout, Pages pages, long id, byte[] first) {
        this.layout = layout;
        this.pages = pages;
        this.id = id;
        this.first = first;
        this.last = first;
        layout.hold(first);
    }

    /**
     * Gives a new node for the right of this one, if it has split.
     *
     * @param atEnd whether no node is further right
     */
    abstract @Nullable Node add(byte[] entry, boolean atEnd);

    abstract void remove(byte[] entry);

    /** Removes some but not all of its rows. */
    abstract void removeFirst(long count);

    /** Deletes what is stored of it. */
    abstract void delete();

    abstract byte[] get(long rank);

    /** The lowest rank from a given one on whose entry has such a seam before it. */
    abstract long seamFrom(long rank, int seam);

    /** The highest rank up to a given one whose entry has such a seam before it. */
    abstract long seamUpTo(long rank, int seam);

    abstract long rankInside(byte[] key);

    abstract void appendPart(long from, long to, Summary into);

    abstract void mendOutline();

    /** Writes changes to the store, and to the parent's page what is needed to find them. */
    abstract void saveContent(ByteWriter parent);

    abstract void readContent(ByteReader parent);

    /** How many entries are below a key. */
    final long rank(byte[] key) {
        if (Arrays.compareUnsigned(key, first) <= 0) {
            return 0;
        }
        return Arrays.compareUnsigned(key, last) > 0 ? rows : rankInside(key);
    }

    final void append(long from, long to, Summary into) {
        if (from <= 0 && to >= rows) {
            into.append(summary());
        } else {
            appendPart(Math.max(from, 0), Math.min(to, rows), into);
        }
    }

    final Summary summary() {
        if (summary == null) {
            Summary mended = layout.newSummary();
            appendPart(0, Long.MAX_VALUE, mended);
            summary = mended;
        }
        return summary;
    }

    final Node outline() {
        if (!outlined) {
            mendOutline();
            outlined = true;
        }
        return this;
    }

    /** Gives whether the entry is the new last one. */
    final boolean widen(byte[] entry) {
        if (Arrays.compareUnsigned(entry, last) >= 0) {
            last = entry;
            return true;
        }
        first = Arrays.compareUnsigned(entry, first) < 0 ? entry : first;
        return false;
    }

    final void save(ByteWriter parent) {
        parent.writeLong(this instanceof Leaf ? 0 : 1)
                .writeLong(id)
                .writeBlock(first)
                .writeOptional(Arrays.equals(first, last) ? null : last)
                .writeLong(rows)
                .writeLong(outlined ? seams : -1);
        if (summary == null) {
            parent.writeNull();
        } else {
            summary.write(parent.writeLong(1));
        }
        saveContent(parent);
    }

    static Node read(ByteReader parent, TreeLayout layout, Pages pages) {
        Node node =
                parent.readLong() == 0
                        ? new Leaf(layout, pages, parent.readLong(), parent.readBlock())
                        : new Branch(layout, pages, parent.readLong(), parent.readBlock());
        node.last = Objects.requireNonNullElse(parent.readOptional(), node.first);
        node.rows = parent.readLong();
        node.seams = parent.readInt();
        node.outlined = node.seams >= 0;
        if (!parent.readNull()) {
            parent.skip();
            node.summary = layout.newSummary().read(parent);
        }
        node.readContent(parent);
        return node;
    }
}
