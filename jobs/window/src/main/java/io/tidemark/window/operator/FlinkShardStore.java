package io.tidemark.window.operator;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.KeyedStateScan;
import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.pages.LooseEntries;
import io.tidemark.common.pages.PagedValueState;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.KeyGroups;
import io.tidemark.window.engine.ShardId;
import io.tidemark.window.engine.ShardStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Shards in Flink's keyed state. The key is the partition, and the namespace says which shard and
 * node. Headers are small and many, so those that are written in order share pages. On RocksDB,
 * appending to a list is one merge, with no read. Timers are event-time timers, driven by the
 * stream's own watermark, and delays are processing-time timers.
 */
final class FlinkShardStore implements ShardStore, Triggerable<Bytes, Long> {
    private final ValueStateDescriptor<byte[]> pages =
            new ValueStateDescriptor<>("pages", BytePrimitiveArraySerializer.INSTANCE);
    private final ListStateDescriptor<byte[]> logs =
            new ListStateDescriptor<>("logs", BytePrimitiveArraySerializer.INSTANCE);
    private final KeyedStateBackend<Bytes> backend;
    private final BaseOperator<?, ?> host;
    private final InternalTimerService<Long> timers;
    private final InternalTimerService<Long> earlyTimers;
    private final PagedValueState headers;
    private final Consumer<ShardId> delayOver;
    private Consumer<ShardId> onTimer = shard -> {};

    FlinkShardStore(
            BaseOperator<?, ?> host,
            StateInitializationContext context,
            Consumer<ShardId> delayOver) {
        this.backend = host.getKeyedStateBackend();
        this.host = host;
        this.delayOver = delayOver;
        this.timers = timersNamed("shards");
        this.earlyTimers = timersNamed("early shards");
        this.headers = new PagedValueState(host, context, "headers", new LooseHeaders());
        if (!context.isRestored()) {
            headers.assumeHighest(new byte[0]);
        }
    }

    private InternalTimerService<Long> timersNamed(String name) {
        return host.getInternalTimerService(name, LongSerializer.INSTANCE, this);
    }

    @Override
    public byte @Nullable [] page(ShardId shard, long id) {
        return get(
                () -> id == HEADER ? headers.get(keyOf(shard)) : stateOf(shard, id, pages).value());
    }

    @Override
    public void putPage(ShardId shard, long id, byte @Nullable [] page) {
        if (id == HEADER) {
            run(() -> headers.put(keyOf(shard), page));
        } else {
            // Flink takes null to mean clear.
            run(() -> stateOf(shard, id, pages).update(page));
        }
    }

    /** Sorts as the shards do. */
    private static Bytes keyOf(ShardId shard) {
        return new Bytes(
                new ByteWriter()
                        .writeLong(shard.number())
                        .append(shard.partition().array())
                        .toArray());
    }

    private static ShardId shardOf(Bytes key) {
        ByteReader in = new ByteReader(key.array());
        long number = in.readLong();
        return new ShardId(
                new Bytes(Arrays.copyOfRange(key.array(), in.offset(), key.array().length)),
                number);
    }

    private final class LooseHeaders implements LooseEntries {
        private final KeyGroups groups = KeyGroups.of(host);

        @Override
        public int keyGroupOf(Bytes key) {
            return groups.groupOf(shardOf(key).partition());
        }

        @Override
        public byte @Nullable [] get(Bytes key) throws Exception {
            return stateOf(shardOf(key), HEADER, pages).value();
        }

        @Override
        public void put(Bytes key, byte @Nullable [] header) throws Exception {
            stateOf(shardOf(key), HEADER, pages).update(header);
        }
    }

    /** Must come in each checkpoint. */
    void flush() throws Exception {
        headers.flush();
    }

    @Override
    public Iterable<byte[]> log(ShardId shard, long id) {
        return get(() -> stateOf(shard, id, logs).get());
    }

    @Override
    public void appendToLog(ShardId shard, long id, byte[] chunk) {
        run(() -> stateOf(shard, id, logs).add(chunk));
    }

    @Override
    public void deleteLog(ShardId shard, long id) {
        run(() -> stateOf(shard, id, logs).clear());
    }

    private <S extends State> S stateOf(ShardId shard, long id, StateDescriptor<S, ?> state)
            throws Exception {
        backend.setCurrentKey(shard.partition());
        Bytes namespace =
                new Bytes(new ByteWriter().writeLong(shard.number()).writeLong(id).toArray());
        return backend.getPartitionedState(namespace, BytesSerializer.INSTANCE, state);
    }

    @Override
    public void setTimer(ShardId shard, long watermarkMs) {
        backend.setCurrentKey(shard.partition());
        timers.registerEventTimeTimer(shard.number(), watermarkMs);
    }

    @Override
    public void cancelTimer(ShardId shard, long watermarkMs) {
        backend.setCurrentKey(shard.partition());
        // RocksDB's queue lists only the timers behind the one whose removal last emptied its
        // cache. So that is always the lowest possible.
        timers.registerEventTimeTimer(shard.number(), Long.MIN_VALUE);
        timers.deleteEventTimeTimer(shard.number(), watermarkMs);
        timers.deleteEventTimeTimer(shard.number(), Long.MIN_VALUE);
    }

    @Override
    public void fireTimers(long watermarkMs, Consumer<ShardId> shards, BooleanSupplier stop) {
        onTimer = shards;
        run(() -> TaskInternals.advance(timers, watermarkMs, stop));
    }

    @Override
    public void setEarlyTimer(ShardId shard, long timeMs) {
        backend.setCurrentKey(shard.partition());
        earlyTimers.registerEventTimeTimer(shard.number(), timeMs);
    }

    @Override
    public void fireEarlyTimers(long timeMs, Consumer<ShardId> shards, BooleanSupplier stop) {
        onTimer = shards;
        run(() -> TaskInternals.advance(earlyTimers, timeMs, stop));
    }

    @Override
    public void listTimers(Consumer<ShardId> shards) {
        run(
                () ->
                        timers.forEachEventTimeTimer(
                                (number, watermarkMs) -> shards.accept(current(number))));
    }

    @Override
    public void delay(ShardId shard, long delayMs) {
        backend.setCurrentKey(shard.partition());
        // Up to one emit period has passed before this call, and FILL's gaps take another after it.
        long leftMs = Math.max(delayMs - 2 * WindowOperator.EMIT_PERIOD.toMillis(), 0);
        timers.registerProcessingTimeTimer(shard.number(), timers.currentProcessingTime() + leftMs);
    }

    /** With the same lowest timer as in {@link #cancelTimer}. */
    private void cancelDelay(ShardId shard, long wallMs) {
        backend.setCurrentKey(shard.partition());
        timers.registerProcessingTimeTimer(shard.number(), 0);
        timers.deleteProcessingTimeTimer(shard.number(), wallMs);
        timers.deleteProcessingTimeTimer(shard.number(), 0);
    }

    /** Gives each stored shard. The reader may change its pages. */
    void forEachShard(Consumer<ShardId> shards) throws Exception {
        // A header may be both paged and loose, and each shard must come once.
        headers.forEachPagedKey(
                key -> {
                    ShardId shard = shardOf(key);
                    if (stateOf(shard, HEADER, pages).value() == null) {
                        byte[] header = headers.get(key);
                        stateOf(shard, HEADER, pages).update(header);
                    }
                });
        headers.clearPages();
        KeyedStateScan.forEach(
                host,
                pages,
                BytesSerializer.INSTANCE,
                Bytes.EMPTY,
                (partition, namespace) -> {
                    ByteReader place = new ByteReader(namespace.array());
                    long number = place.readLong();
                    if (place.readLong() == HEADER) {
                        shards.accept(new ShardId(partition, number));
                    }
                });
    }

    /** Drops all shards, timers and delays. */
    void clear() throws Exception {
        headers.clearPages();
        KeyedStateScan.clear(host, pages, BytesSerializer.INSTANCE, Bytes.EMPTY);
        KeyedStateScan.clear(host, logs, BytesSerializer.INSTANCE, Bytes.EMPTY);
        List<Runnable> cancellations = new ArrayList<>();
        timers.forEachEventTimeTimer(
                (number, watermarkMs) -> {
                    ShardId shard = current(number);
                    cancellations.add(() -> cancelTimer(shard, watermarkMs));
                });
        timers.forEachProcessingTimeTimer(
                (number, wallMs) -> {
                    ShardId shard = current(number);
                    cancellations.add(() -> cancelDelay(shard, wallMs));
                });
        cancellations.forEach(Runnable::run);
    }

    /** Ends every delay now. */
    void endDelays() {
        List<ShardId> delayed = new ArrayList<>();
        run(
                () ->
                        timers.forEachProcessingTimeTimer(
                                (number, wallMs) -> delayed.add(current(number))));
        delayed.forEach(delayOver);
    }

    private ShardId current(long number) {
        return new ShardId(backend.getCurrentKey(), number);
    }

    @Override
    public void onEventTime(InternalTimer<Bytes, Long> timer) {
        onTimer.accept(new ShardId(timer.getKey(), timer.getNamespace()));
    }

    @Override
    public void onProcessingTime(InternalTimer<Bytes, Long> delay) {
        delayOver.accept(new ShardId(delay.getKey(), delay.getNamespace()));
    }

    private static <T> T get(SupplierWithException<T, Exception> access) {
        return FunctionUtils.uncheckedSupplier(access).get();
    }

    private static void run(ThrowingRunnable<Exception> access) {
        ThrowingRunnable.unchecked(access).run();
    }
}
