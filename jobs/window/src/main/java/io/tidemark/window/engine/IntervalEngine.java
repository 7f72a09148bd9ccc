package io.tidemark.window.engine;

import io.tidemark.common.bytes.Bytes;
import io.tidemark.window.aggregate.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the windows of an {@code INTERVAL} stream equal to a batch query over the current rows.
 *
 * <p>Changes go to panes on the heap. {@link #show} sends what they did to the results, and {@link
 * #save} puts the panes in the store, so a pane costs one read and two writes for any number of
 * changes in between. With 10-minute windows and the mark at 10:12, a late row for 10:03 corrects
 * the window from 10:00 at the next {@code show}. If it is then deleted and was that window's only
 * row, the window is withdrawn. Not thread-safe.
 */
public final class IntervalEngine {
    /** Takes the changes of the result. An old value is always the one that was last sent. */
    public interface Results {
        void change(PaneId window, byte @Nullable [] before, byte @Nullable [] after);
    }

    /**
     * The engine's bounds.
     *
     * @param heapBytes past this, all panes are saved; they leave the heap if they take half of it
     * @param segmentRows about how many rows are read again when a selected row is removed
     */
    public record Limits(long heapBytes, int segmentRows) {
        public static final Limits DEFAULT = new Limits(64L << 20, 2048);
    }

    private final WindowSpec spec;
    private final Limits limits;
    private final Results results;
    private final Pane.Context context;
    private final Map<PaneId, Pane> panes = new HashMap<>();
    private final List<Pane> unshown = new ArrayList<>();
    private long markMs;

    public IntervalEngine(
            WindowSpec spec, Limits limits, PaneStore store, Results results, long markMs) {
        this.spec = spec;
        this.limits = limits;
        this.results = results;
        this.context = new Pane.Context(store, spec, limits.segmentRows());
        this.markMs = markMs;
    }

    public long markMs() {
        return markMs;
    }

    /**
     * Takes one row back and adds another, as one step. Neither may be in a freed window.
     *
     * @param doubtful whether the removed row may never have been added, which costs a read
     */
    public void apply(
            Bytes partition, byte @Nullable [] removed, byte @Nullable [] added, boolean doubtful)
            throws Exception {
        if (removed != null) {
            touch(partition, removed).remove(removed, doubtful);
        }
        if (added != null) {
            Pane pane = touch(partition, added);
            if (pane.isEmpty() && !isClosed(pane)) {
                context.store.closeAt(pane.id, spec.windows().endOf(pane.id.startMs()));
            }
            pane.add(added);
        }
        keepWithinHeap();
    }

    /** Moves the mark. The caller then calls {@link #close} for the panes that have come due. */
    public void advance(long newMarkMs) {
        markMs = Math.max(markMs, newMarkMs);
    }

    public void close(PaneId id) throws Exception {
        Pane pane = pane(id);
        show(pane);
        if (spec.freesClosed()) {
            pane.delete();
            panes.remove(id);
        }
        keepWithinHeap();
    }

    /** Sends the result of each changed window that the trigger shows. */
    public void show() throws Exception {
        for (Pane pane : unshown) {
            if (pane.awaitsShowing && (spec.showsOpen() || isClosed(pane) || pane.shown != null)) {
                show(pane);
            }
            pane.awaitsShowing = false;
        }
        unshown.clear();
    }

    /** Shows, and then brings the store up to date. */
    public void save() throws Exception {
        show();
        for (Pane pane : panes.values()) {
            if (pane.awaitsSaving) {
                pane.save();
                pane.awaitsSaving = false;
            }
        }
        context.recordBytes = 0;
    }

    private void show(Pane pane) throws Exception {
        byte[] now = pane.results();
        pane.awaitsShowing = false;
        if (!Arrays.equals(pane.shown, now)) {
            results.change(pane.id, pane.shown, now);
            pane.shown = now;
            pane.awaitsSaving = true;
        }
    }

    private Pane touch(Bytes partition, byte[] entry) throws Exception {
        Pane pane = pane(new PaneId(partition, spec.windows().startOf(Entry.timeMs(entry))));
        pane.awaitsSaving = true;
        if (!pane.awaitsShowing) {
            pane.awaitsShowing = true;
            unshown.add(pane);
        }
        return pane;
    }

    private Pane pane(PaneId id) throws Exception {
        Pane pane = panes.get(id);
        if (pane == null) {
            pane = Pane.load(id, context);
            panes.put(id, pane);
        }
        return pane;
    }

    private boolean isClosed(Pane pane) {
        return spec.windows().isClosed(pane.id.startMs(), markMs);
    }

    private void keepWithinHeap() throws Exception {
        if (context.paneBytes + context.recordBytes > limits.heapBytes()) {
            save();
            if (context.paneBytes > limits.heapBytes() / 2) {
                panes.clear();
                context.paneBytes = 0;
            }
        }
    }
}
