package io.tidemark.window.engine;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.VersionedFormat;
import io.tidemark.common.syntax.WindowClause.Fill.Mode;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.engine.ResultRow.Window;
import io.tidemark.window.kind.Grid;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.tree.HeapBudget;
import io.tidemark.window.tree.Tree;
import io.tidemark.window.tree.TreeLayout;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * {@code FILL}: adds the empty windows between the emitted windows of each partition, and stores
 * only the emitted ones. Changes are buffered, so that a gap whose two neighbours both change is
 * corrected once.
 */
final class GapFiller implements WindowChanges {
    static final long LONGEST_GAP = 100_000;

    private static final VersionedFormat FORMAT = new VersionedFormat("fill", 1, 1);

    /** No timeline has this number. */
    private static final long SHARD = Long.MIN_VALUE;

    private static final int MOST_WAITING = 50_000;

    /** The windows with the numbers from {@code first} to {@code last}: one with rows, or a gap. */
    private record Run(
            long first,
            long last,
            @Nullable Window emitted,
            @Nullable Window previous,
            @Nullable Window next) {}

    private final Grid grid;
    private final Mode mode;
    private final ShardStore store;
    private final ResultCollector results;
    private final HeapBudget heap;
    private final TreeLayout layout;

    /** For each partition and end, the window that is now there, if any. */
    private final Map<Bytes, Map<Long, Optional<Window>>> waiting = new HashMap<>();

    private int waitingCount;
    private long finalMs = TimeRange.BEGINNING;

    GapFiller(
            Grid grid,
            Mode mode,
            ShardStore store,
            ResultCollector results,
            HeapBudget.Limits limits) {
        this.grid = grid;
        this.mode = mode;
        this.store = store;
        this.results = results;
        this.heap = new HeapBudget(limits);
        this.layout = TreeLayout.plain(heap);
    }

    @Override
    public void change(Bytes partition, @Nullable Window before, @Nullable Window after) {
        long endMs = requireNonNull(after != null ? after : before).end().ms();
        waiting.computeIfAbsent(partition, unused -> new TreeMap<>())
                .put(endMs, Optional.ofNullable(after));
        if (++waitingCount >= MOST_WAITING) {
            send();
        }
    }

    /** Emits the buffered changes. No window that ends by the horizon can change any more. */
    void flush(long horizonMs) {
        finalMs = horizonMs;
        send();
    }

    private void send() {
        waiting.forEach(this::send);
        waiting.clear();
        waitingCount = 0;
    }

    private void send(Bytes partition, Map<Long, Optional<Window>> changed) {
        ShardPages pages = new ShardPages(store, new ShardId(partition, SHARD), FORMAT);
        Tree windows = new Tree(layout, pages);
        ByteReader header = pages.readHeader();
        if (header != null) {
            windows.read(header);
        }
        Set<Run> before = runsAround(changed.keySet(), windows);
        changed.forEach(
                (endMs, window) -> {
                    long rank = windows.rank(WindowId.firstAt(endMs).key());
                    if (windows.rank(WindowId.firstAt(endMs + 1).key()) > rank) {
                        windows.remove(windows.get(rank));
                    }
                    window.ifPresent(now -> windows.add(WindowId.firstAt(endMs).entryOf(now)));
                });
        Set<Run> after = runsAround(changed.keySet(), windows);
        sendDifference(partition, new Walk(before, after), new Walk(after, before));
        // The last final window stays, as the neighbour of the next one.
        windows.removeFirst(windows.rank(WindowId.firstAt(finalMs + 1).key()) - 1);
        if (windows.size() == 0) {
            pages.deleteHeader();
        } else {
            pages.writeHeader(windows::save);
        }
        heap.released();
    }

    /** The windows with these ends, which are in order, and the gaps that touch or hold them. */
    private Set<Run> runsAround(Set<Long> endsMs, Tree windows) {
        Set<Run> runs = new LinkedHashSet<>();
        for (long endMs : endsMs) {
            long rank = windows.rank(WindowId.firstAt(endMs).key());
            addGapBefore(rank, windows, runs);
            if (windows.rank(WindowId.firstAt(endMs + 1).key()) > rank) {
                Window window = WindowId.windowOf(windows.get(rank));
                runs.add(new Run(numberOf(window), numberOf(window), window, null, null));
                addGapBefore(rank + 1, windows, runs);
            }
        }
        return runs;
    }

    private void addGapBefore(long rank, Tree windows, Set<Run> runs) {
        if (rank == 0 || rank == windows.size()) {
            return;
        }
        Window previous = WindowId.windowOf(windows.get(rank - 1));
        Window next = WindowId.windowOf(windows.get(rank));
        long first = numberOf(previous) + 1;
        long last = numberOf(next) - 1;
        if (last - first >= LONGEST_GAP) {
            results.leftUnfilled(next);
        } else if (first <= last) {
            runs.add(
                    new Run(
                            first,
                            last,
                            null,
                            mode == Mode.PREV || mode == Mode.LINEAR ? previous : null,
                            mode == Mode.NEXT || mode == Mode.LINEAR ? next : null));
        }
    }

    private long numberOf(Window window) {
        return grid.lastStartingBy(window.start().ms());
    }

    private void sendDifference(Bytes partition, Walk before, Walk after) {
        for (long number = Math.min(before.number, after.number);
                number != Long.MAX_VALUE;
                number = Math.min(before.number, after.number)) {
            ResultRow old = before.take(number);
            ResultRow now = after.take(number);
            if (!Objects.equals(old, now)) {
                results.change(partition, old, now);
            }
        }
    }

    /** Gives the windows of some runs one by one, leaving out the runs that did not change. */
    private final class Walk {
        private final Iterator<Run> runs;
        private @Nullable Run run;
        private long number;

        Walk(Set<Run> all, Set<Run> unchanged) {
            runs = all.stream().filter(candidate -> !unchanged.contains(candidate)).iterator();
            nextRun();
        }

        private void nextRun() {
            run = runs.hasNext() ? runs.next() : null;
            number = run == null ? Long.MAX_VALUE : run.first();
        }

        @Nullable ResultRow take(long wanted) {
            Run current = run;
            if (current == null || number != wanted) {
                return null;
            }
            if (++number > current.last()) {
                nextRun();
            }
            return current.emitted() != null
                    ? current.emitted()
                    : new ResultRow.Gap(
                            Moment.of(grid.startMs(wanted)),
                            Moment.of(grid.endMs(wanted)),
                            current.previous(),
                            current.next());
        }
    }
}
