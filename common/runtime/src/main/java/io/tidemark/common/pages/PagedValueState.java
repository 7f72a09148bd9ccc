package io.tidemark.common.pages;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.KeyCursor;
import io.tidemark.common.flink.KeyedStateScan;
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
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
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
    private final ValueStateDescriptor<byte[]> looseState;
    private final BufferedValueState loose;
    private final MapState<Bytes, byte[]> pages;
    private final @Nullable PageTree[] trees;

    /** No stored key is higher, so a higher one needs no read. Null if that is not known. */
    private byte @Nullable [] highest;

    /** The key of the last {@link #get}, if it has no loose entry. */
    private @Nullable Bytes notLoose;

    public PagedValueState(
            AbstractStreamOperator<?> host, StateInitializationContext context, String name) {
        this.host = host;
        this.groups = KeyGroups.of(host);
        this.groupKeys = KeyedRecord.keysOfAllGroups(groups.count());
        this.looseState = new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
        this.loose =
                new BufferedValueState(
                        host.getKeyedStateBackend(),
                        context.getKeyedStateStore().getState(looseState),
                        groups.count());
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
        notLoose = value == null ? key : null;
        return value != null ? value : treeOf(groups.groupOf(key)).get(key.array());
    }

    /** Null removes the key. */
    public void put(Bytes key, byte @Nullable [] value) throws Exception {
        boolean isNew = isAboveAll(key);
        boolean mayBeLoose = !isNew && !key.equals(notLoose);
        notLoose = null;
        highest = isNew ? key.array() : highest;
        PageTree tree = treeOf(groups.groupOf(key));
        if (value == null) {
            tree.remove(key.array());
            if (mayBeLoose) {
                loose.put(key, null);
            }
        } else if (mayBeLoose
                || key.array().length + value.length > MOST_PAGED_BYTES
                || !tree.putIfNear(key.array(), value)) {
            loose.put(key, value);
        }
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

    /**
     * Takes as long as the state is large, so call it only before the first write and the first
     * checkpoint.
     */
    public void clear() throws Exception {
        KeyedStateScan.clear(host, looseState);
        groups.own().forEach(group -> pagesOf(group).clear());
        Arrays.fill(trees, null);
    }

    /**
     * Gives each key that has a value from the first call on. It may give one twice, and also newer
     * ones.
     */
    public StoredKeys keys() {
        return new AllKeys();
    }

    private final class AllKeys implements StoredKeys {
        private final KeyCursor looseKeys = new KeyCursor(host, looseState);
        private final Queue<Bytes> page = new ArrayDeque<>();

        /** Negative until the loose keys have been given. */
        private int group = -1;

        private byte[] from = {};

        @Override
        public boolean isOpen() {
            return looseKeys.isOpen() || group >= 0;
        }

        @Override
        public @Nullable Bytes next() throws Exception {
            if (!isOpen()) {
                loose.flush();
            }
            if (group < 0) {
                Bytes key = looseKeys.next();
                if (key != null) {
                    return key;
                }
                group = groups.first();
            }
            while (page.isEmpty() && group <= groups.last()) {
                byte[] next =
                        treeOf(group).visitFrom(from, (key, value) -> page.add(new Bytes(key)));
                group += next == null ? 1 : 0;
                from = next == null ? new byte[0] : next;
            }
            group = page.isEmpty() ? -1 : group;
            return page.poll();
        }

        @Override
        public void close() {
            looseKeys.close();
        }
    }
}
