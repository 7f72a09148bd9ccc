package io.tidemark.window.tree;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.VersionedFormat;
import io.tidemark.window.aggregate.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An inner node, whose page holds its children's digests. No child is empty. Nodes that shrink are
 * not merged, so a tree is as deep as its largest size made it.
 */
final class Branch extends Node {
    private static final VersionedFormat PAGE = new VersionedFormat("tree page", 1, 1);

    /** Null until the page is read. */
    private @Nullable List<Node> children;

    private boolean unsaved;

    Branch(TreeLayout layout, Pages pages, long id, byte[] first) {
        super(layout, pages, id, first);
    }

    static Branch of(List<Node> nodes, TreeLayout layout, Pages pages) {
        Branch branch = new Branch(layout, pages, pages.newId(), nodes.get(0).first);
        branch.children = new ArrayList<>(nodes);
        branch.recount();
        return branch;
    }

    private List<Node> children() {
        if (children == null) {
            children = new ArrayList<>();
            for (ByteReader in = PAGE.reader(requireNonNull(pages.page(id))); in.hasMore(); ) {
                children.add(Node.read(in, layout, pages));
            }
        }
        return children;
    }

    /** The children, for a caller that may recompute their digests, which are then saved. */
    private List<Node> childrenToMend() {
        unsaved |= summary == null || !outlined;
        return children();
    }

    /** The node that can stand in this one's place: itself, unless it has a single child. */
    Node shortened() {
        if (children == null || children.size() != 1) {
            return this;
        }
        pages.putPage(id, null);
        return children.get(0) instanceof Branch child ? child.shortened() : children.get(0);
    }

    /** Lets go of the children, which must have been saved. */
    void release() {
        children = null;
    }

    @Override
    @Nullable Node add(byte[] entry, boolean atEnd) {
        List<Node> nodes = children();
        int index = indexOf(entry);
        boolean staysAtEnd = atEnd && index == nodes.size() - 1;
        Node split = nodes.get(index).add(entry, staysAtEnd);
        if (split == null) {
            widen(entry);
            rows++;
            markChanged();
            return null;
        }
        nodes.add(index + 1, split);
        Branch right = null;
        if (nodes.size() > layout.heap.limits.fanOut()) {
            List<Node> moved =
                    nodes.subList(staysAtEnd ? nodes.size() - 1 : nodes.size() / 2, nodes.size());
            right = of(moved, layout, pages);
            moved.clear();
        }
        recount();
        return right;
    }

    @Override
    void remove(byte[] entry) {
        int index = indexOf(entry);
        Node child = children().get(index);
        child.remove(entry);
        if (child.rows == 0) {
            children().remove(index).delete();
        }
        recount();
    }

    @Override
    void removeFirst(long count) {
        List<Node> nodes = children();
        long left = count;
        while (nodes.get(0).rows <= left) {
            left -= nodes.get(0).rows;
            nodes.remove(0).delete();
        }
        if (left > 0) {
            nodes.get(0).removeFirst(left);
        }
        recount();
    }

    @Override
    void delete() {
        children().forEach(Node::delete);
        children = new ArrayList<>();
        pages.putPage(id, null);
    }

    private void recount() {
        List<Node> nodes = children();
        rows = 0;
        for (Node node : nodes) {
            rows += node.rows;
        }
        if (!nodes.isEmpty()) {
            first = nodes.get(0).first;
            last = nodes.get(nodes.size() - 1).last;
        }
        markChanged();
    }

    private void markChanged() {
        summary = null;
        outlined = layout.seams == null;
        unsaved = true;
    }

    /** The last child that does not start above the entry, or else the first. */
    private int indexOf(byte[] entry) {
        List<Node> nodes = children();
        int low = 0;
        int high = nodes.size() - 1;
        // Most entries are new rows, which belong at the end.
        for (int middle = high; low < high; middle = (low + high + 1) >>> 1) {
            if (Arrays.compareUnsigned(nodes.get(middle).first, entry) <= 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    @Override
    byte[] get(long rank) {
        long left = rank;
        for (Node node : children()) {
            if (left < node.rows) {
                return node.get(left);
            }
            left -= node.rows;
        }
        throw new IndexOutOfBoundsException(rank);
    }

    @Override
    long rankInside(byte[] key) {
        int index = indexOf(key);
        long rank = children().get(index).rank(key);
        for (Node node : children().subList(0, index)) {
            rank += node.rows;
        }
        return rank;
    }

    @Override
    void appendPart(long from, long to, Summary into) {
        long start = 0;
        for (Node node : childrenToMend()) {
            if (start < to && start + node.rows > from) {
                node.append(from - start, to - start, into);
            }
            start += node.rows;
        }
    }

    @Override
    void mendOutline() {
        List<Node> nodes = childrenToMend();
        seams = 0;
        for (int index = 0; index < nodes.size(); index++) {
            seams |= nodes.get(index).outline().seams | seamBefore(index);
        }
        first = nodes.get(0).first;
        last = nodes.get(nodes.size() - 1).last;
    }

    @Override
    long seamFrom(long rank, int seam) {
        List<Node> nodes = children();
        long start = 0;
        for (int index = 0; index < nodes.size(); start += nodes.get(index++).rows) {
            Node node = nodes.get(index);
            if (start >= rank && (seamBefore(index) & seam) != 0) {
                return start;
            }
            if (start + node.rows > rank && (node.seams & seam) != 0) {
                long found = node.seamFrom(Math.max(rank - start, 0), seam);
                if (found != NO_SEAM) {
                    return start + found;
                }
            }
        }
        return NO_SEAM;
    }

    @Override
    long seamUpTo(long rank, int seam) {
        List<Node> nodes = children();
        long start = rows;
        for (int index = nodes.size() - 1; index >= 0; index--) {
            Node node = nodes.get(index);
            start -= node.rows;
            if (start < rank && (node.seams & seam) != 0) {
                long found = node.seamUpTo(Math.min(rank - start, node.rows - 1), seam);
                if (found != NO_SEAM) {
                    return start + found;
                }
            }
            if (start <= rank && (seamBefore(index) & seam) != 0) {
                return start;
            }
        }
        return NO_SEAM;
    }

    /** Both children must be outlined. */
    private int seamBefore(int index) {
        return index == 0
                ? 0
                : layout.seamBetween(children().get(index - 1).last, children().get(index).first);
    }

    @Override
    void saveContent(ByteWriter parent) {
        if (unsaved) {
            ByteWriter page = PAGE.writer();
            children().forEach(node -> node.save(page));
            pages.putPage(id, page.toArray());
            unsaved = false;
        }
    }

    @Override
    void readContent(ByteReader parent) {}
}
