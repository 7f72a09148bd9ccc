package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Summary;
import io.tidemark.window.engine.ResultRow.Window;
import io.tidemark.window.tree.HeapBudget;
import io.tidemark.window.tree.TreeLayout;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Migrates stored shards after an edit has added aggregates over values that they already hold.
 * Each emitted window that is not final is emitted again, as an update. Not for {@code FILL}.
 */
public final class AggregateAddition {
    private final WindowSpec spec;
    private final List<Boolean> isAdded;
    private final ResultCollector results;
    private final HeapBudget heap;
    private final ShardRows.Layouts earlier;
    private final WindowShard.Context context;

    /**
     * @param isAdded for each of the spec's aggregates
     * @param results in an old image, the added aggregates have values that were never sent
     */
    public AggregateAddition(
            WindowSpec spec,
            List<Boolean> isAdded,
            HeapBudget.Limits limits,
            ShardStore store,
            EarlyFiring early,
            ResultCollector results) {
        this.spec = spec;
        this.isAdded = List.copyOf(isAdded);
        this.results = results;
        this.heap = new HeapBudget(limits);
        List<Aggregate> kept =
                IntStream.range(0, isAdded.size())
                        .filter(i -> !isAdded.get(i))
                        .mapToObj(spec.aggregates()::get)
                        .toList();
        this.earlier =
                ShardRows.Layouts.of(
                        new WindowSpec(
                                spec.kind(),
                                kept,
                                spec.entryColumns(),
                                spec.lateness(),
                                spec.keyedByEnd(),
                                null),
                        heap);
        this.context =
                new WindowShard.Context(
                        spec,
                        store,
                        ShardRows.Layouts.of(spec, heap),
                        TreeLayout.plain(heap),
                        this::send,
                        results::finalBefore,
                        new EngineSize(false),
                        early);
    }

    /** Once for each stored shard, before an engine reads any. */
    public void applyTo(ShardId id) {
        WindowShard shard = new WindowShard(id, context, earlier);
        shard.emitAllAgain();
        shard.save();
        heap.released();
    }

    private void send(Bytes partition, @Nullable Window before, @Nullable Window after) {
        results.change(partition, before == null ? null : padded(before, after), after);
    }

    /** Fills the added aggregates of an old window, so that the select list can run on it. */
    private Window padded(Window old, @Nullable Window now) {
        Bytes others = now == null ? valuesOfNoRows() : now.values();
        ByteReader kept = new ByteReader(old.values().array());
        ByteReader added = new ByteReader(others.array());
        ByteWriter out = new ByteWriter();
        for (boolean isNew : isAdded) {
            if (isNew) {
                copyNext(others, added, out);
            } else {
                copyNext(old.values(), kept, out);
                added.skip();
            }
        }
        return new Window(old.start(), old.end(), old.sequence(), new Bytes(out.toArray()));
    }

    private static void copyNext(Bytes values, ByteReader in, ByteWriter out) {
        int from = in.offset();
        in.skip();
        out.append(values.array(), from, in.offset());
    }

    private Bytes valuesOfNoRows() {
        ByteWriter out = new ByteWriter();
        for (Aggregate aggregate : spec.aggregates()) {
            if (aggregate.kind() == Aggregate.Kind.PERCENTILE) {
                out.writeNull();
            } else {
                new Summary(new Aggregate[] {aggregate}).results(out);
            }
        }
        return new Bytes(out.toArray());
    }
}
