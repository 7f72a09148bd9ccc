package io.tidemark.common.reconcile;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map from keys to digests, stored in pages of neighbouring keys. A scan comes in key
 * order, so it costs one read and one write of state for a page, and not for each row. The heap
 * holds each page's lowest key, and the pages in use.
 */
final class DigestPages {
    /**
     * @param pass the last one in which the key was met
     * @param gone whether it was met as a delete
     */
    record Entry(Bytes key, long digest, long pass, boolean gone) {}

    /** The key of the first page. That of any other is this byte, and then its lowest key. */
    static final Bytes FIRST = new Bytes(new byte[] {1});

    private static final StoredFormat FORMAT = new StoredFormat("page of digests", 1);
    private static final Comparator<Bytes> ORDER =
            (one, other) -> Arrays.compareUnsigned(one.array(), other.array());
    private static final int PAGE_ROWS = 64;
    private static final int CACHED_PAGES = 256;

    private static final class Page {
        final Bytes name;
        final List<Entry> entries;
        boolean changed;

        Page(Bytes name, List<Entry> entries) {
            this.name = name;
            this.entries = entries;
        }

        int search(Bytes key) {
            return Collections.binarySearch(
                    entries, new Entry(key, 0, 0, false), Comparator.comparing(Entry::key, ORDER));
        }
    }

    private final SupplierWithException<MapState<Bytes, byte[]>, Exception> state;
    private final NavigableSet<Bytes> names = new TreeSet<>(ORDER);
    private final Map<Bytes, Page> cache = new LinkedHashMap<>(16, 0.75f, true);

    /** The page of the last key, and the name of the one behind it. */
    private @Nullable Page current;

    private @Nullable Bytes next;

    DigestPages(SupplierWithException<MapState<Bytes, byte[]>, Exception> state) throws Exception {
        this.state = state;
        names.add(FIRST);
        for (Bytes name : state.get().keys()) {
            if (ORDER.compare(name, FIRST) > 0) {
                names.add(name);
            }
        }
    }

    @Nullable Entry get(Bytes key) throws Exception {
        Page page = pageOf(key);
        int place = page.search(key);
        return place < 0 ? null : page.entries.get(place);
    }

    void put(Entry entry) throws Exception {
        Page page = pageOf(entry.key());
        int place = page.search(entry.key());
        page.changed = true;
        if (place >= 0) {
            page.entries.set(place, entry);
            return;
        }
        page.entries.add(-place - 1, entry);
        if (page.entries.size() > PAGE_ROWS) {
            // Rising keys leave full pages behind.
            split(page, -place - 1 == PAGE_ROWS ? PAGE_ROWS : PAGE_ROWS / 2);
        }
    }

    void remove(Bytes key) throws Exception {
        Page page = pageOf(key);
        int place = page.search(key);
        if (place >= 0) {
            page.entries.remove(place);
            page.changed = true;
        }
    }

    /** Removes some entries of the page that starts at or behind a name, and names the next. */
    @Nullable Bytes removeIf(Bytes from, Predicate<Entry> unwanted) throws Exception {
        Bytes name = names.ceiling(from);
        if (name == null) {
            return null;
        }
        Page page = load(name);
        page.changed |= page.entries.removeIf(unwanted);
        return names.higher(name);
    }

    void flush() throws Exception {
        for (Page page : List.copyOf(cache.values())) {
            store(page);
        }
    }

    private void split(Page page, int at) throws Exception {
        List<Entry> upper = page.entries.subList(at, page.entries.size());
        Page added = new Page(nameOf(upper.get(0).key()), new ArrayList<>(upper));
        upper.clear();
        added.changed = true;
        names.add(added.name);
        cache(added);
    }

    private static Bytes nameOf(Bytes key) {
        return new Bytes(new ByteWriter().append(FIRST.array()).append(key.array()).toArray());
    }

    private static int compare(Bytes key, Bytes name) {
        return Arrays.compareUnsigned(
                key.array(), 0, key.array().length, name.array(), 1, name.array().length);
    }

    private Page pageOf(Bytes key) throws Exception {
        Page page = current;
        if (page == null
                || compare(key, page.name) < 0
                || (next != null && compare(key, next) >= 0)) {
            page = load(requireNonNull(names.floor(nameOf(key))));
            current = page;
            next = names.higher(page.name);
        }
        return page;
    }

    private Page load(Bytes name) throws Exception {
        Page page = cache.get(name);
        if (page == null) {
            page = new Page(name, new ArrayList<>());
            byte[] stored = state.get().get(name);
            if (stored != null) {
                for (ByteReader in = FORMAT.reader(stored); in.hasMore(); ) {
                    page.entries.add(
                            new Entry(
                                    new Bytes(in.readBlock()),
                                    in.readLong(),
                                    in.readLong(),
                                    in.readLong() == 1));
                }
            }
            cache(page);
        }
        return page;
    }

    private void cache(Page page) throws Exception {
        current = null;
        if (cache.size() == CACHED_PAGES) {
            Page eldest = cache.values().iterator().next();
            store(eldest);
            cache.remove(eldest.name);
        }
        cache.put(page.name, page);
    }

    private void store(Page page) throws Exception {
        if (!page.changed) {
            return;
        }
        page.changed = false;
        if (page.entries.isEmpty() && !page.name.equals(FIRST)) {
            state.get().remove(page.name);
            names.remove(page.name);
            cache.remove(page.name);
            current = null;
            return;
        }
        ByteWriter out = FORMAT.writer();
        for (Entry entry : page.entries) {
            out.writeBlock(entry.key().array())
                    .writeLong(entry.digest())
                    .writeLong(entry.pass())
                    .writeLong(entry.gone() ? 1 : 0);
        }
        state.get().put(page.name, out.toArray());
    }
}
