package io.tidemark.common.pages;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of byte strings in keyed state, as a B+ tree. Keys that come in order cost one write
 * of state for each page. A key that comes alone costs a read of its page, and a change of it a
 * write too.
 *
 * <p>The heap holds the leaf that was last written, the one that was last read, and some branches.
 * Leaves that shrink are not merged, and go when they are empty.
 */
public final class PageTree {
    static final int PAGE_BYTES = 4 << 10;

    /** The id of the root, its height and the last id. It is page 0, unless the tree is empty. */
    private static final StoredFormat ROOT = new StoredFormat("page tree", 1);

    private static final long NONE = 0;
    private static final byte[] LOWEST = {};

    /**
     * A page and the keys that belong in it: from {@code low}, and below {@code high} unless that
     * is null.
     */
    @SuppressWarnings("ArrayRecordComponent") // Leaves are never compared.
    private record Leaf(SortedPage page, byte[] low, byte @Nullable [] high) {
        boolean covers(byte[] key) {
            return Arrays.compareUnsigned(key, low) >= 0
                    && (high == null || Arrays.compareUnsigned(key, high) < 0);
        }
    }

    private final SupplierWithException<MapState<Bytes, byte[]>, Exception> state;
    private final int cachedBranches;

    /**
     * An entry of a branch is a lower bound of a child's keys, and that child's id. Its first key
     * counts as the lowest of all.
     */
    private final Map<Long, SortedPage> branches = new HashMap<>();

    private @Nullable Leaf written;
    private @Nullable Leaf read;
    private long lastWrittenId;
    private long rootId;
    private int height;
    private long lastId;
    private boolean rootChanged;

    /**
     * Uses the keys of the map that are one integer. It keeps up to {@code cachedBranches} over a
     * {@link #flush}.
     */
    public PageTree(
            SupplierWithException<MapState<Bytes, byte[]>, Exception> state, int cachedBranches)
            throws Exception {
        this.state = state;
        this.cachedBranches = cachedBranches;
        byte[] stored = state.get().get(nameOf(NONE));
        if (stored != null) {
            ByteReader in = ROOT.reader(stored);
            rootId = in.readLong();
            height = in.readInt();
            lastId = in.readLong();
        }
    }

    public byte @Nullable [] get(byte[] key) throws Exception {
        if (rootId == NONE) {
            return null;
        }
        SortedPage page = leafOf(key).page;
        int index = page.search(key, 0);
        return index < 0 ? null : page.value(index);
    }

    /**
     * Adds a key that is known to be above all others, if the last page is at hand and has room.
     * That needs no search.
     */
    public boolean append(byte[] key, byte[] value) {
        if (written == null
                || written.high != null
                || written.page.size() + key.length + value.length > PAGE_BYTES) {
            return false;
        }
        written.page.insert(written.page.count(), key, value);
        return true;
    }

    /**
     * Puts a value if the key of the last call was in the same page, so that they share its write.
     */
    public boolean putIfNear(byte[] key, byte[] value) throws Exception {
        long id = rootId == NONE ? lastWrittenId : leafOf(key).page.id;
        if (id != lastWrittenId && height > 0) {
            lastWrittenId = id;
            return false;
        }
        put(key, value);
        return true;
    }

    public void put(byte[] key, byte[] value) throws Exception {
        if (rootId == NONE) {
            setRoot(newId(), 0);
            written = new Leaf(new SortedPage(rootId), LOWEST, null);
        }
        Leaf leaf = leafOf(key);
        if (written == null || written.page != leaf.page) {
            read = written;
            written = leaf;
        }
        SortedPage page = leaf.page;
        int index = page.search(key, 0);
        if (index >= 0) {
            page.remove(index);
        } else {
            index = -index - 1;
        }
        page.insert(index, key, value);
        lastWrittenId = page.id;
        if (page.size() > PAGE_BYTES && page.count() > 1) {
            split(leaf, index);
        }
    }

    private void split(Leaf leaf, int added) throws Exception {
        SortedPage lower = leaf.page;
        SortedPage upper = splitBefore(added, lower);
        byte[] bound = separator(lower.key(lower.count() - 1), upper.key(0));
        boolean goesOnAbove = added >= lower.count();
        written =
                goesOnAbove ? new Leaf(upper, bound, leaf.high) : new Leaf(lower, leaf.low, bound);
        lastWrittenId = written.page.id;
        store(goesOnAbove ? lower : upper);
        addChild(1, bound, upper.id);
    }

    /** The shortest start of a key that is above a lower one. Short bounds make few branches. */
    private static byte[] separator(byte[] lower, byte[] key) {
        return Arrays.copyOf(key, Arrays.mismatch(lower, key) + 1);
    }

    /** Keys that come in order leave full pages behind. */
    private SortedPage splitBefore(int added, SortedPage page) {
        return page.splitAt(Math.max(added, page.count() / 2), newId());
    }

    private void addChild(int level, byte[] low, long id) throws Exception {
        if (level > height) {
            SortedPage root = new SortedPage(newId());
            root.insert(0, LOWEST, nameOf(rootId).array());
            branches.put(root.id, root);
            setRoot(root.id, level);
        }
        SortedPage branch = branchOf(low, level);
        int index = childOf(low, branch) + 1;
        branch.insert(index, low, nameOf(id).array());
        if (branch.size() > PAGE_BYTES && branch.count() > 3) {
            SortedPage upper = splitBefore(index, branch);
            branches.put(upper.id, upper);
            addChild(level + 1, upper.key(0), upper.id);
        }
    }

    public void remove(byte[] key) throws Exception {
        SortedPage page = rootId == NONE ? null : leafOf(key).page;
        int index = page == null ? -1 : page.search(key, 0);
        if (page == null || index < 0) {
            return;
        }
        page.remove(index);
        // An empty page leaves its parent, which may then be empty too.
        for (int level = 1; page.count() == 0; level++) {
            drop(page);
            if (level > height) {
                setRoot(NONE, 0);
                return;
            }
            page = branchOf(key, level);
            page.remove(childOf(key, page));
        }
    }

    private void drop(SortedPage page) throws Exception {
        state.get().remove(nameOf(page.id));
        branches.remove(page.id);
        page.changed = false;
        // A neighbour takes over its keys, so no leaf's bounds can be trusted.
        releaseLeaves();
    }

    /**
     * Gives the entries from a key up to the end of its page. The visitor must not change the tree.
     *
     * @return the key at which the next page starts, or null after the last
     */
    public byte @Nullable [] visitFrom(byte[] from, BiConsumer<byte[], byte[]> visitor)
            throws Exception {
        if (rootId == NONE) {
            return null;
        }
        Leaf leaf = leafOf(from);
        int found = leaf.page.search(from, 0);
        for (int index = found < 0 ? -found - 1 : found; index < leaf.page.count(); index++) {
            visitor.accept(leaf.page.key(index), leaf.page.value(index));
        }
        return leaf.high;
    }

    private Leaf leafOf(byte[] key) throws Exception {
        if (written != null && written.covers(key)) {
            return written;
        } else if (read == null || !read.covers(key)) {
            if (read != null) {
                store(read.page);
            }
            read = findLeaf(key);
        }
        return read;
    }

    private Leaf findLeaf(byte[] key) throws Exception {
        byte[] low = LOWEST;
        byte[] high = null;
        long id = rootId;
        for (int level = height; level > 0; level--) {
            SortedPage branch = branch(id);
            int child = childOf(key, branch);
            low = child > 0 ? branch.key(child) : low;
            high = child + 1 < branch.count() ? branch.key(child + 1) : high;
            id = branch.number(child);
        }
        return new Leaf(load(id), low, high);
    }

    private SortedPage branchOf(byte[] key, int wantedLevel) throws Exception {
        SortedPage branch = branch(rootId);
        for (int level = height; level > wantedLevel; level--) {
            branch = branch(branch.number(childOf(key, branch)));
        }
        return branch;
    }

    private static int childOf(byte[] key, SortedPage branch) {
        int found = branch.search(key, 1);
        return found < 0 ? -found - 2 : found;
    }

    private SortedPage branch(long id) throws Exception {
        SortedPage branch = branches.get(id);
        if (branch == null) {
            branch = load(id);
            branches.put(id, branch);
        }
        return branch;
    }

    private SortedPage load(long id) throws Exception {
        return new SortedPage(id, requireNonNull(state.get().get(nameOf(id))));
    }

    private void store(SortedPage page) throws Exception {
        if (page.changed) {
            state.get().put(nameOf(page.id), page.toBytes());
            page.changed = false;
        }
    }

    private long newId() {
        rootChanged = true;
        return ++lastId;
    }

    private void setRoot(long id, int newHeight) {
        rootId = id;
        height = newHeight;
        rootChanged = true;
    }

    private static Bytes nameOf(long id) {
        return new Bytes(new ByteWriter().writeLong(id).toArray());
    }

    private void releaseLeaves() throws Exception {
        for (Leaf leaf : Arrays.asList(read, written)) {
            if (leaf != null) {
                store(leaf.page);
            }
        }
        read = null;
        written = null;
    }

    /** Must come before each checkpoint. */
    public void flush() throws Exception {
        releaseLeaves();
        for (SortedPage branch : branches.values()) {
            store(branch);
        }
        branches.keySet().stream().skip(cachedBranches).toList().forEach(branches::remove);
        if (rootChanged && rootId == NONE) {
            state.get().remove(nameOf(NONE));
        } else if (rootChanged) {
            state.get()
                    .put(
                            nameOf(NONE),
                            ROOT.writer()
                                    .writeLong(rootId)
                                    .writeLong(height)
                                    .writeLong(lastId)
                                    .toArray());
        }
        rootChanged = false;
    }
}
