package io.tidemark.window.engine;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.lateness.LateDataFilter;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Write;
import io.tidemark.window.tree.HeapBudget;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The engine as a job drives it, with no Flink: a clock and a key index, two gates that each have a
 * slow channel to the engine, and a watermark that trails the rows.
 */
final class Pipeline {
    private static final int SENDERS = 2;

    final MemoryStore store = new MemoryStore();
    final CheckedResults results;
    WindowEngine engine;
    int expired;

    private final Statement statement;
    private WindowSpec spec;
    private EarlyFiring early = new EarlyFiring();
    private final HeapBudget.Limits limits;
    private final boolean keyed;
    private final Map<Integer, Reading> index = new HashMap<>();
    private final Set<Integer> inserted = new HashSet<>();
    private final List<Deque<Runnable>> channels = List.of(new ArrayDeque<>(), new ArrayDeque<>());
    private final LateDataFilter[] gates = new LateDataFilter[SENDERS];
    private final long[] heardMs = {Clocks.UNSET, Clocks.UNSET};
    private long clockMs = Clocks.UNSET;
    private long snapshotMs = Clocks.UNSET;

    Pipeline(Statement statement, HeapBudget.Limits limits, boolean keyed) {
        this(statement, limits, keyed, aggregate -> true);
    }

    /** It starts with only some of the statement's aggregates. */
    Pipeline(
            Statement statement,
            HeapBudget.Limits limits,
            boolean keyed,
            Predicate<Aggregate> atFirst) {
        this.statement = statement;
        WindowSpec all = Specs.of(statement);
        this.spec =
                new WindowSpec(
                        all.kind(),
                        all.aggregates().stream().filter(atFirst).toList(),
                        all.entryColumns(),
                        all.lateness(),
                        all.keyedByEnd(),
                        all.fill());
        this.limits = limits;
        this.keyed = keyed;
        this.results = new CheckedResults(statement, all.aggregates());
        this.engine = new WindowEngine(spec, limits, store, results, early);
        Arrays.setAll(gates, sender -> new LateDataFilter(spec.lateness()));
    }

    void write(Write write) {
        tick(write.snapshot() ? clockMs : snapshotMs);
        Reading after = write.row();
        Reading before = after == null ? index.remove(write.id()) : index.put(write.id(), after);
        boolean ignored =
                statement.options().ignoreUpdate() && (after == null || !inserted.add(write.id()));
        if (!ignored && (!write.snapshot() || statement.options().fillHistory())) {
            admit(statement.dependsOnOrderOfKeys() ? 0 : write.id() % SENDERS, before, after);
        }
        if (after != null && write.snapshot()) {
            snapshotMs = Math.max(snapshotMs, after.timeMs());
        } else if (after != null) {
            tick(after.timeMs());
        }
    }

    void tick(long timeMs) {
        clockMs = Math.max(clockMs, timeMs);
    }

    long watermarkMs() {
        return spec.lateness().watermarkOf(clockMs);
    }

    private void admit(int sender, @Nullable Reading oldImage, @Nullable Reading newImage) {
        LateDataFilter gate = gates[sender];
        gate.advance(clockMs);
        Reading before = filtered(oldImage);
        Reading after = filtered(newImage);
        if (Objects.equals(before, after)
                || (newImage == null && gate.ignoresDeleteOf(before.timeMs()))) {
            return;
        }
        Reading removed = before == null || gate.isExpired(before.timeMs()) ? null : before;
        Reading added = after == null || gate.isExpired(after.timeMs()) ? null : after;
        if (removed == null && added == null) {
            expired++;
        } else if (removed != null && added != null && removed.place() != added.place()) {
            send(sender, removed, null);
            send(sender, null, added);
        } else {
            send(sender, removed, added);
        }
    }

    private @Nullable Reading filtered(@Nullable Reading row) {
        return row != null
                        && row.passesWhere()
                        && (statement.cut() != Statement.Cut.STATE || row.state() != null)
                ? row
                : null;
    }

    private void send(int sender, @Nullable Reading removed, @Nullable Reading added) {
        Bytes partition =
                new Bytes(
                        new ByteWriter()
                                .writeLong((added != null ? added : removed).place())
                                .toArray());
        RowChange change =
                new RowChange(
                        removed == null ? null : Specs.entry(removed, keyed),
                        added == null ? null : Specs.entry(added, keyed),
                        !statement.options().fillHistory(),
                        watermarkMs());
        channels.get(sender).add(() -> engine.apply(partition, change));
    }

    /**
     * Sends the watermark after the rows, and lets the engine hear all that one sender has said.
     */
    void deliver(int sender) {
        while (!channels.get(sender).isEmpty()) {
            channels.get(sender).remove().run();
        }
        heardMs[sender] = watermarkMs();
        engine.advance(Math.min(heardMs[0], heardMs[1]));
    }

    void deliverAll() {
        deliver(0);
        deliver(1);
    }

    void endDelays() {
        List<ShardId> delayed = List.copyOf(store.delays);
        store.delays.clear();
        delayed.forEach(engine::emitDelayed);
        engine.emit();
    }

    /** A restore under the statement with all its aggregates. */
    void addAggregates() {
        deliverAll();
        engine.save();
        WindowSpec all = Specs.of(statement);
        List<Boolean> isAdded =
                all.aggregates().stream()
                        .map(aggregate -> !spec.aggregates().contains(aggregate))
                        .toList();
        store.shards()
                .forEach(
                        new AggregateAddition(
                                        all,
                                        isAdded,
                                        limits,
                                        store,
                                        early,
                                        results.takingAdded(isAdded))
                                ::applyTo);
        spec = all;
        restore();
    }

    void restart() {
        restart(false);
    }

    /**
     * A checkpoint, and a restore from nothing but what it stored, perhaps under an edited script.
     */
    void restart(boolean freeNoMore) {
        deliverAll();
        engine.save();
        spec = freeNoMore ? Specs.of(statement.keepingState()) : spec;
        restore();
    }

    private void restore() {
        ByteWriter saved = new ByteWriter();
        engine.writeTimes(saved);
        EngineSize tally = engine.size();
        ByteWriter savedEarly = new ByteWriter();
        early.write(savedEarly);
        early = EarlyFiring.restore(List.of(new ByteReader(savedEarly.toArray())));
        engine = new WindowEngine(spec, limits, store, results, early);
        engine.restore(List.of(new ByteReader(saved.toArray())));
        ByteWriter counts = new ByteWriter();
        tally.write(counts);
        engine.size().add(new ByteReader(counts.toArray()));
        for (int sender = 0; sender < SENDERS; sender++) {
            gates[sender].advance(clockMs);
            gates[sender].write(saved.clear());
            gates[sender] = new LateDataFilter(spec.lateness());
            gates[sender].restore(new ByteReader(saved.toArray()));
        }
    }
}
