package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.error.UnusableStateException;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.aggregate.Summary;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.kind.Timeline;
import io.tidemark.window.kind.WindowSpan;
import io.tidemark.window.tree.HeapBudget;
import io.tidemark.window.tree.Pages;
import io.tidemark.window.tree.Tree;
import io.tidemark.window.tree.TreeLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of one shard, and the aggregates of any of its windows. */
final class ShardRows implements Timeline {
    /** What the rows of all shards of a stream have in common. */
    record Layouts(TreeLayout rows, List<Aggregate> byValues, List<TreeLayout> values) {
        static Layouts of(WindowSpec spec, HeapBudget heap) {
            List<Aggregate> summarized =
                    spec.aggregates().stream()
                            .filter(aggregate -> !aggregate.kind().needsValues())
                            .toList();
            List<Aggregate> byValues =
                    spec.aggregates().subList(summarized.size(), spec.aggregates().size());
            return new Layouts(
                    new TreeLayout(
                            heap,
                            summarized,
                            spec.entryColumns(),
                            spec.kind().seams(),
                            spec.kind().bounds()),
                    byValues,
                    byValues.stream()
                            .map(aggregate -> SortedValues.layoutFor(aggregate, heap))
                            .toList());
        }
    }

    /** The earliest rows of the first window, which no change can reach any more. */
    private record Carried(Moment start, Summary summary) {}

    private final long number;
    private final TreeLayout layout;
    private final Tree rows;
    private final SortedValues[] sortedValues;
    private @Nullable Carried carried;
    private long freedMs = TimeRange.BEGINNING;

    ShardRows(long number, Layouts layouts, Pages pages) {
        this.number = number;
        this.layout = layouts.rows();
        this.rows = new Tree(layout, pages);
        this.sortedValues = new SortedValues[layouts.values().size()];
        Arrays.setAll(
                sortedValues,
                i ->
                        new SortedValues(
                                layouts.byValues().get(i),
                                layout,
                                rows,
                                new Tree(layouts.values().get(i), pages)));
    }

    @Override
    public Tree rows() {
        return rows;
    }

    @Override
    public long number() {
        return number;
    }

    @Override
    public long freedMs() {
        return freedMs;
    }

    @Override
    public @Nullable Moment carriedStart() {
        return carried == null ? null : carried.start();
    }

    /** Whether summaries alone give all aggregates. */
    boolean isSummarized() {
        return sortedValues.length == 0;
    }

    void change(byte[] entry, boolean added) {
        for (SortedValues values : sortedValues) {
            values.follow(entry, added);
        }
        if (added) {
            rows.add(entry);
        } else {
            rows.remove(entry);
        }
    }

    /** Drops the first rows, which are in no window that closes after the horizon. */
    void free(long count, long horizonMs) {
        freedMs = horizonMs;
        if (count > 0) {
            for (SortedValues values : sortedValues) {
                values.followRemovalOfFirst(count);
            }
            rows.removeFirst(count);
            carried = null;
        }
    }

    /**
     * Moves all rows of the same shard here, from where they were summed up for other aggregates.
     */
    void takeOver(ShardRows earlier) {
        if (earlier.carried != null) {
            throw new UnusableStateException(
                    "an open window keeps only a summary of its expired rows, so no aggregate can"
                        + " be added to its stream. Undo the edit, or add --rebuild or --from-now"
                        + " with that stream's name.");
        }
        freedMs = earlier.freedMs;
        for (long rank = 0; rank < earlier.size(); rank++) {
            rows.add(earlier.rows.get(rank));
        }
        earlier.free(earlier.size(), freedMs);
    }

    /** Replaces the first rows of an open window by their summary. At least one row must remain. */
    void carry(long count) {
        if (count <= 0) {
            return;
        }
        if (carried == null) {
            carried = new Carried(timeAt(0), layout.newSummary());
        }
        rows.append(0, count, carried.summary());
        rows.removeFirst(count);
    }

    /**
     * The aggregates of windows that all start before the first of them ends. Each is the rows up
     * to that end, summed backwards, and the rows after it, summed forwards. So however many
     * windows share a row, it is read once.
     */
    List<Bytes> aggregate(List<WindowSpan> windows) {
        WindowSpan first = windows.get(0);
        if (windows.size() == 1 && first.to() - first.from() == size() && carried == null) {
            return List.of(results(rows.summary(), first));
        }
        Summary[] heads = new Summary[windows.size()];
        long to = first.to();
        for (int i = windows.size() - 1; i >= 0; i--) {
            long from = windows.get(i).from();
            heads[i] = layout.newSummary();
            if (from == 0 && carried != null) {
                heads[i].append(carried.summary());
            }
            rows.append(from, to, heads[i]);
            if (i + 1 < heads.length) {
                heads[i].append(heads[i + 1]);
            }
            to = from;
        }
        List<Bytes> results = new ArrayList<>(windows.size());
        Summary tail = layout.newSummary();
        for (int i = 0; i < heads.length; i++) {
            if (i > 0) {
                heads[i].append(rows.append(windows.get(i - 1).to(), windows.get(i).to(), tail));
            }
            results.add(results(heads[i], windows.get(i)));
        }
        return results;
    }

    private Bytes results(Summary summary, WindowSpan window) {
        ByteWriter out = summary.results(new ByteWriter());
        for (SortedValues values : sortedValues) {
            values.result(window, out);
        }
        return new Bytes(out.toArray());
    }

    void save(ByteWriter out) {
        rows.save(out.writeLong(freedMs));
        if (carried == null) {
            out.writeNull();
        } else {
            carried.summary().write(carried.start().write(out));
        }
        for (SortedValues values : sortedValues) {
            values.save(out);
        }
    }

    void read(ByteReader in) {
        freedMs = in.readLong();
        rows.read(in);
        carried = in.readNull() ? null : new Carried(Moment.read(in), layout.newSummary().read(in));
        for (SortedValues values : sortedValues) {
            values.read(in);
        }
    }
}
