package io.tidemark.bench.scale;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Aggregate.Kind;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.engine.ResultCollector;
import io.tidemark.window.engine.ResultRow;
import io.tidemark.window.engine.RowChange;
import io.tidemark.window.engine.ShardId;
import io.tidemark.window.engine.ShardStore;
import io.tidemark.window.engine.WindowEngine;
import io.tidemark.window.engine.WindowSpec;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.tree.HeapBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Removes the maximum of one window again and again. A job would batch thousands of removals into
 * one result, so this drives the engine directly, and has it emit after each.
 */
final class MaximumRemoval implements ResultCollector {
    private static final Bytes PARTITION = Bytes.EMPTY;
    private static final int VALUE = 2;

    /** The mean time of a removal, and whether each revealed the next maximum. */
    record Cost(double microseconds, boolean right) {}

    private final Series series;
    private long maximum;

    MaximumRemoval(int rows) {
        this.series = new Series(rows, 1, 1);
    }

    Cost run(WindowKind kind, int removals) {
        StreamOptions options =
                new StreamOptions(
                        StreamOptions.Trigger.AT_ONCE, 0, null, false, false, true, null, null);
        Aggregate max =
                Aggregate.of(Kind.MAX, new Aggregate.Argument(VALUE, NumberKind.INTEGER, 0), "max");
        AllowedLateness lateness = new AllowedLateness(options, 0, kind.windowEnds());
        WindowSpec spec = new WindowSpec(kind, List.of(max), VALUE + 1, lateness, false, null);
        WindowEngine engine =
                new WindowEngine(spec, HeapBudget.Limits.DEFAULT, new HeapStore(), this);
        long[] byValue = new long[series.rows()];
        for (int row = 0; row < series.rows(); row++) {
            engine.apply(PARTITION, new RowChange(null, entry(row), false, Clocks.UNSET));
            byValue[row] = (long) series.value(row) << 32 | row;
        }
        engine.save();
        Arrays.sort(byValue);
        boolean right = true;
        long startNs = System.nanoTime();
        for (int top = series.rows() - 1; top >= series.rows() - removals; top--) {
            engine.apply(
                    PARTITION, new RowChange(entry((int) byValue[top]), null, false, Clocks.UNSET));
            engine.emit();
            right &= maximum == byValue[top - 1] >> 32;
        }
        return new Cost((double) (System.nanoTime() - startNs) / 1e3 / removals, right);
    }

    private byte[] entry(int row) {
        return new ByteWriter()
                .writeTimestamp(series.timeMs(row), 0)
                .writeLong(row)
                .writeLong(series.value(row))
                .toArray();
    }

    @Override
    public void change(Bytes partition, @Nullable ResultRow before, @Nullable ResultRow after) {
        if (after instanceof ResultRow.Window window) {
            maximum = new ByteReader(window.values().array()).readLong();
        }
    }

    /** The pages of one shard, whose watermark never moves. */
    private static final class HeapStore implements ShardStore {
        private final Map<Long, byte[]> pages = new HashMap<>();
        private final Map<Long, List<byte[]>> logs = new HashMap<>();

        @Override
        public byte @Nullable [] page(ShardId shard, long id) {
            return pages.get(id);
        }

        @Override
        public void putPage(ShardId shard, long id, byte @Nullable [] page) {
            pages.compute(id, (same, old) -> page);
        }

        @Override
        public Iterable<byte[]> log(ShardId shard, long id) {
            return logs.getOrDefault(id, List.of());
        }

        @Override
        public void appendToLog(ShardId shard, long id, byte[] chunk) {
            logs.computeIfAbsent(id, unused -> new ArrayList<>()).add(chunk);
        }

        @Override
        public void deleteLog(ShardId shard, long id) {
            logs.remove(id);
        }

        @Override
        public void setTimer(ShardId shard, long watermarkMs) {}

        @Override
        public void cancelTimer(ShardId shard, long watermarkMs) {}

        @Override
        public void fireTimers(long watermarkMs, Consumer<ShardId> shards, BooleanSupplier stop) {}

        @Override
        public void setEarlyTimer(ShardId shard, long timeMs) {}

        @Override
        public void fireEarlyTimers(long timeMs, Consumer<ShardId> shards, BooleanSupplier stop) {}

        @Override
        public void listTimers(Consumer<ShardId> shards) {}

        @Override
        public void delay(ShardId shard, long delayMs) {}
    }
}
