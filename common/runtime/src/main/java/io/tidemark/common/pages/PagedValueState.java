package io.tidemark.common.pages;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.StoredKeys;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.KeyGroups;
import io.tidemark.common.runtime.KeyedRecord;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A map from keys to bytes in keyed state. Keys that come in order, as those of a snapshot and
 * rising ids do, go into a {@link PageTree} for each key group. Any other write would rewrite a
 * whole page, so it becomes a <i>loose</i> entry of its own, which hides what a page may hold for
 * its key. Every method may change the operator's current key.
 */
public final class PagedValueState {
    /**
     * A larger value gains nothing from a page, and two pages of each key group are on the heap.
     */
    private static final int MOST_PAGED_BYTES = PageTree.PAGE_BYTES / 4;

    private static final int CACHED_BRANCHES = 4_096;

    private final AbstractStreamOperator<?> host;
    private final KeyGroups groups;
    private final List<Bytes> groupKeys;
    private final LooseEntries loose;
    private final MapState<Bytes, byte[]> pages;
    private final @Nullable PageTree[] trees;

    /** No stored key is higher, so a higher one needs no read. Null if that is not known. */
    private byte @Nullable [] highest;

    /**
     * Some keys that a {@link #get} has found without a loose entry, by their hashes, since a put
     * mostly follows.
     */
    private final @Nullable Bytes[] notLoose = new Bytes[4_096];

    public PagedValueState(
            AbstractStreamOperator<?> host,
            StateInitializationContext context,
            String name,
            LooseEntries loose) {
        this.host = host;
        this.groups = KeyGroups.of(host);
        this.groupKeys = KeyedRecord.keysOfAllGroups(groups.count());
        this.loose = loose;
        this.pages =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "pages of " + name,
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        this.trees = new PageTree[groups.count()];
    }

    /** Says that no stored key is higher than this one. */
    public void assumeHighest(byte[] key) {
        highest = key;
    }

    /** Only after {@link #assumeHighest}. */
    public byte[] highest() {
        return requireNonNull(highest);
    }

    private boolean isAboveAll(Bytes key) {
        return highest != null && Arrays.compareUnsigned(key.array(), highest) > 0;
    }

    public byte @Nullable [] get(Bytes key) throws Exception {
        if (isAboveAll(key)) {
            return null;
        }
        byte[] value = loose.get(key);
        notLoose[slotOf(key)] = value == null ? key : null;
        return value != null ? value : treeOf(loose.keyGroupOf(key)).get(key.array());
    }

    /** Null removes the key. */
    public void put(Bytes key, byte @Nullable [] value) throws Exception {
        boolean isNew = isAboveAll(key);
        boolean isLoose = !isNew && !key.equals(notLoose[slotOf(key)]) && loose.get(key) != null;
        highest = isNew ? key.array() : highest;
        PageTree tree = treeOf(loose.keyGroupOf(key));
        if (value == null) {
            tree.remove(key.array());
            if (isLoose) {
                loose.put(key, null);
            }
        } else if (isLoose
                || key.array().length + value.length > MOST_PAGED_BYTES
                || !((isNew && tree.append(key.array(), value))
                        || tree.putIfNear(key.array(), value))) {
            notLoose[slotOf(key)] = null;
            loose.put(key, value);
        }
    }

    private int slotOf(Bytes key) {
        return key.hashCode() & (notLoose.length - 1);
    }

    private PageTree treeOf(int group) throws Exception {
        PageTree tree = trees[group];
        if (tree == null) {
            tree =
                    new PageTree(
                            () -> pagesOf(group),
                            CACHED_BRANCHES / (groups.last() - groups.first() + 1));
            trees[group] = tree;
        }
        return tree;
    }

    private MapState<Bytes, byte[]> pagesOf(int group) {
        host.setCurrentKey(groupKeys.get(group));
        return pages;
    }

    /** Must come in each checkpoint. */
    public void flush() throws Exception {
        loose.flush();
        for (PageTree tree : trees) {
            if (tree != null) {
                tree.flush();
            }
        }
    }

    /** Leaves the loose entries to their owner. Call it only before the first checkpoint. */
    public void clearPages() {
        Arrays.fill(notLoose, null);
        groups.own().forEach(group -> pagesOf(group).clear());
        Arrays.fill(trees, null);
    }

    /**
     * Gives the keys in the pages, of which some may be loose too. The reader may change the state.
     */
    public void forEachPagedKey(ThrowingConsumer<Bytes, Exception> reader) throws Exception {
        PagedKeys keys = new PagedKeys();
        for (Bytes key = keys.next(); key != null; key = keys.next()) {
            reader.accept(key);
        }
    }

    /**
     * Gives each key that has a value from the first call on. It may give one twice, and also newer
     * ones.
     */
    public StoredKeys keysAfter(StoredKeys looseKeys) {
        return new AllKeys(looseKeys);
    }

    private final class PagedKeys {
        private final Queue<Bytes> page = new ArrayDeque<>();
        private int group = groups.first();
        private byte[] from = {};

        @Nullable Bytes next() throws Exception {
            while (page.isEmpty() && group <= groups.last()) {
                byte[] next =
                        treeOf(group).visitFrom(from, (key, value) -> page.add(new Bytes(key)));
                group += next == null ? 1 : 0;
                from = next == null ? new byte[0] : next;
            }
            return page.poll();
        }
    }

    private final class AllKeys implements StoredKeys {
        private final StoredKeys looseKeys;

        /** Null until the loose keys have been given. */
        private @Nullable PagedKeys paged;

        AllKeys(StoredKeys looseKeys) {
            this.looseKeys = looseKeys;
        }

        @Override
        public boolean isOpen() {
            return looseKeys.isOpen() || paged != null;
        }

        @Override
        public @Nullable Bytes next() throws Exception {
            Bytes key = paged == null ? looseKeys.next() : null;
            if (key == null) {
                PagedKeys rest = paged == null ? new PagedKeys() : paged;
                key = rest.next();
                paged = key == null ? null : rest;
            }
            return key;
        }

        @Override
        public void close() {
            looseKeys.close();
        }
    }
}
