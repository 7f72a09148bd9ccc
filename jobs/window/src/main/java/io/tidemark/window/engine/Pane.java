package io.tidemark.window.engine;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one window of one partition, cut into {@link Segment}s of bounded size. A change
 * touches one segment's summary and reads nothing. Removing a selected row, such as the maximum,
 * reads that one segment again, however large the window is.
 */
final class Pane {
    private static final StoredFormat HEADER = new StoredFormat("window pane", 1);

    /** Short logs are not worth compacting. */
    private static final int LOG_SLACK = 32;

    /** What all panes of an engine share. */
    static final class Context {
        final PaneStore store;
        final List<Aggregate> aggregates;
        final int segmentRows;
        final Entry entry;

        // Guesses at the heap that the cached panes take, and their records that are not yet saved.
        long paneBytes;
        long recordBytes;

        Context(PaneStore store, WindowSpec spec, int segmentRows) {
            this.store = store;
            this.aggregates = spec.aggregates();
            this.segmentRows = segmentRows;
            this.entry = new Entry(spec.entryColumns());
        }

        long sizeOfSegment(byte[] typicalEntry) {
            return 200 + aggregates.size() * (80L + typicalEntry.length);
        }

        void countRecord(byte[] entry) {
            // Twice, since a buffer doubles as it grows.
            recordBytes += 2 * (entry.length + 4L);
        }
    }

    final PaneId id;

    /** The results that were last sent, or null if the window is not shown. */
    byte @Nullable [] shown;

    boolean awaitsShowing;
    boolean awaitsSaving;

    private final Context context;
    private final List<Segment> segments = new ArrayList<>(1);
    private int nextSegmentId;
    private boolean stored;

    private Pane(PaneId id, Context context) {
        this.id = id;
        this.context = context;
    }

    /** The stored pane, or an empty one. */
    static Pane load(PaneId id, Context context) throws Exception {
        Pane pane = new Pane(id, context);
        context.paneBytes += 200 + id.partition().array().length;
        byte[] header = context.store.header(id);
        if (header != null) {
            ByteReader in = HEADER.reader(header);
            pane.stored = true;
            pane.shown = in.readNull() ? null : in.readBlock();
            pane.nextSegmentId = in.readInt();
            while (in.hasMore()) {
                Segment segment = Segment.load(in, context.aggregates);
                context.paneBytes += context.sizeOfSegment(segment.lowerBound);
                pane.segments.add(segment);
            }
        }
        return pane;
    }

    boolean isEmpty() {
        return segments.isEmpty();
    }

    void add(byte[] entry) throws Exception {
        // Rows that come in order fill one segment after another, and are never moved.
        Segment last = isEmpty() ? null : segments.get(segments.size() - 1);
        if (last == null || (last.records() >= context.segmentRows && last.isBelow(entry))) {
            segments.add(newSegment(entry));
        }
        int index = indexOf(entry);
        segments.get(index).add(context.entry.of(entry), 1);
        context.countRecord(entry);
        compactIfLong(index);
    }

    void remove(byte[] entry, boolean doubtful) throws Exception {
        if (!isEmpty()) {
            int index = indexOf(entry);
            segments.get(index).remove(context.entry.of(entry));
            if (doubtful) {
                segments.get(index).summary.markStale();
            }
            context.countRecord(entry);
            compactIfLong(index);
        }
    }

    /** The aggregates' values, or null if no row is left. */
    byte @Nullable [] results() throws Exception {
        for (int index = segments.size() - 1; index >= 0; index--) {
            if (segments.get(index).summary.isStale()) {
                rebuild(index);
            }
        }
        if (segments.size() <= 1) {
            return isEmpty() ? null : segments.get(0).summary.results();
        }
        Summary whole = new Summary(context.aggregates);
        segments.forEach(segment -> whole.merge(segment.summary));
        return whole.results();
    }

    void save() throws Exception {
        if (isEmpty() && shown == null) {
            delete();
            return;
        }
        ByteWriter header =
                shown == null ? HEADER.writer().writeNull() : HEADER.writer().writeBlock(shown);
        header.writeLong(nextSegmentId);
        for (Segment segment : segments) {
            segment.save(id, context.store, header);
        }
        context.store.putHeader(id, header.toArray());
        stored = true;
    }

    /** Forgets the rows and the result. */
    void delete() throws Exception {
        for (Segment segment : segments) {
            segment.deleteLog(id, context.store);
        }
        segments.clear();
        shown = null;
        if (stored) {
            context.store.putHeader(id, null);
            stored = false;
        }
    }

    /** The last segment whose lower bound is not above the entry, or else the first. */
    private int indexOf(byte[] entry) {
        int low = 0;
        int high = segments.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (Arrays.compareUnsigned(segments.get(middle).lowerBound, entry) <= 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** A rebuild at least halves the log, so each change pays a constant share of it. */
    private void compactIfLong(int index) throws Exception {
        Segment segment = segments.get(index);
        if (segment.rows() <= 0
                || segment.records() > 2 * segment.rows() + LOG_SLACK
                || segment.records() > 2 * context.segmentRows) {
            rebuild(index);
        }
    }

    /** Replaces a segment by as many new ones as its remaining rows need: none, one or several. */
    private void rebuild(int index) throws Exception {
        Segment old = segments.remove(index);
        context.paneBytes -= context.sizeOfSegment(old.lowerBound);
        List<Map.Entry<Bytes, Long>> live =
                new ArrayList<>(old.replay(id, context.store).entrySet());
        old.deleteLog(id, context.store);
        int pieces = (live.size() + context.segmentRows - 1) / context.segmentRows;
        if (pieces > 1) {
            live.sort(
                    (left, right) ->
                            Arrays.compareUnsigned(left.getKey().array(), right.getKey().array()));
        }
        for (int piece = 0; piece < pieces; piece++) {
            List<Map.Entry<Bytes, Long>> rows =
                    live.subList(live.size() * piece / pieces, live.size() * (piece + 1) / pieces);
            Segment segment =
                    newSegment(piece == 0 ? old.lowerBound : rows.get(0).getKey().array());
            for (Map.Entry<Bytes, Long> row : rows) {
                segment.add(context.entry.of(row.getKey().array()), row.getValue());
                context.countRecord(row.getKey().array());
            }
            segments.add(index + piece, segment);
        }
        awaitsSaving = true;
    }

    private Segment newSegment(byte[] lowerBound) {
        context.paneBytes += context.sizeOfSegment(lowerBound);
        return new Segment(nextSegmentId++, lowerBound, context.aggregates);
    }
}
