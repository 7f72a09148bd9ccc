package io.tidemark.watermark.order;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sorted entries in consecutive pages, read once from the front. Only one page is on the heap. */
final class SortedRun {
    private static final StoredFormat PAGE = new StoredFormat("held rows", 2);

    private final PageStore pages;
    private final long endPage;
    private final int level;
    private long page;
    private ByteReader rest;
    private int headOffset;
    private byte[] head;

    private SortedRun(PageStore pages, long page, int offset, long endPage, int level) {
        this.pages = pages;
        this.page = page;
        this.endPage = endPage;
        this.level = level;
        byte[] stored = requireNonNull(pages.get(keyOf(page)));
        this.rest = PAGE.reader(stored);
        if (offset > 0) {
            this.rest = new ByteReader(stored, offset);
        }
        this.headOffset = rest.offset();
        this.head = rest.readBlock();
    }

    /** Stores sorted entries, of which there is at least one. Null ends them. */
    static SortedRun of(
            Supplier<byte @Nullable []> entries,
            int level,
            PageStore pages,
            long firstPage,
            int pageBytes) {
        long page = firstPage;
        for (byte[] entry = entries.get(); entry != null; page++) {
            ByteWriter content = PAGE.writer();
            do {
                content.writeBlock(entry);
                entry = entries.get();
            } while (entry != null && content.size() < pageBytes);
            pages.put(keyOf(page), content.toArray());
        }
        return new SortedRun(pages, firstPage, 0, page, level);
    }

    static SortedRun read(ByteReader in, PageStore pages) {
        return new SortedRun(pages, in.readLong(), in.readInt(), in.readLong(), in.readInt());
    }

    void write(ByteWriter out) {
        out.writeLong(page).writeLong(headOffset).writeLong(endPage).writeLong(level);
    }

    /** The first page that is not its own. */
    long endPage() {
        return endPage;
    }

    /** How often its entries have been merged. */
    int level() {
        return level;
    }

    byte[] head() {
        return head;
    }

    /** Drops the head, and says whether there is another. Deletes each page that it has read. */
    boolean advance() {
        if (!rest.hasMore()) {
            pages.put(keyOf(page), null);
            if (++page == endPage) {
                return false;
            }
            rest = PAGE.reader(requireNonNull(pages.get(keyOf(page))));
        }
        headOffset = rest.offset();
        head = rest.readBlock();
        return true;
    }

    private static Bytes keyOf(long page) {
        return new Bytes(new ByteWriter().writeLong(page).toArray());
    }
}
