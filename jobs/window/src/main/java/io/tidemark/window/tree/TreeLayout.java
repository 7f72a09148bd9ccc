package io.tidemark.window.tree;

import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Summary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the trees of one use have in common. Not thread-safe. */
public final class TreeLayout {
    final HeapBudget heap;
    final @Nullable BoundaryFinder seams;
    final RangeHints bounds;
    final boolean holdsOnlyValues;
    private final Aggregate[] aggregates;
    private final Entry view;

    /**
     * The aggregates read no more than the first {@code columns} values of an entry. Unless that is
     * zero, an entry holds no blocks.
     */
    public TreeLayout(
            HeapBudget heap,
            List<Aggregate> aggregates,
            int columns,
            @Nullable BoundaryFinder seams,
            RangeHints bounds) {
        this.heap = heap;
        this.aggregates = aggregates.toArray(Aggregate[]::new);
        this.view = new Entry(columns);
        this.seams = seams;
        this.bounds = bounds;
        this.holdsOnlyValues = columns > 0;
    }

    /** For trees that only keep entries in order. */
    public static TreeLayout plain(HeapBudget heap) {
        return new TreeLayout(heap, List.of(), 0, null, RangeHints.UNKNOWN);
    }

    public Summary newSummary() {
        return new Summary(aggregates);
    }

    /** Valid until the next call. */
    public Entry view(byte[] entry) {
        return view.of(entry);
    }

    int seamBetween(byte[] earlier, byte[] later) {
        return seams == null ? 0 : seams.between(earlier, later);
    }

    /** Counts a node that has come onto the heap. */
    void hold(byte[] typicalEntry) {
        heap.hold(200 + (2L + aggregates.length) * (80 + typicalEntry.length));
    }
}
