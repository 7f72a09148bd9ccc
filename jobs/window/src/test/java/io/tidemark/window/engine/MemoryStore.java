package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store on the heap that counts what is read from it. */
final class MemoryStore implements ShardStore {
    private record Key(ShardId shard, long id) {}

    private final Map<Key, byte[]> pages = new HashMap<>();
    private final Map<Key, List<byte[]>> logs = new HashMap<>();
    private final NavigableMap<Long, Set<ShardId>> timers = new TreeMap<>();
    private final NavigableMap<Long, Set<ShardId>> earlyTimers = new TreeMap<>();
    final Set<ShardId> delays = new LinkedHashSet<>();
    long bytesRead;
    long logsRead;
    long earlyTimersSet;

    /** Everything but the delays, as one value. */
    void write(ByteWriter out) {
        pages.forEach((key, page) -> write(out.writeLong(0), key).writeBlock(page));
        logs.forEach(
                (key, log) -> log.forEach(chunk -> write(out.writeLong(1), key).writeBlock(chunk)));
        timers.forEach(
                (watermarkMs, due) ->
                        due.forEach(
                                shard ->
                                        write(out.writeLong(2), new Key(shard, watermarkMs))
                                                .writeBlock(new byte[0])));
    }

    private static ByteWriter write(ByteWriter out, Key key) {
        return out.writeBlock(key.shard().partition().array())
                .writeLong(key.shard().number())
                .writeLong(key.id());
    }

    void replaceBy(ByteReader in) {
        pages.clear();
        logs.clear();
        timers.clear();
        while (in.hasMore()) {
            int kind = in.readInt();
            ShardId shard = new ShardId(new Bytes(in.readBlock()), in.readLong());
            long id = in.readLong();
            byte[] bytes = in.readBlock();
            switch (kind) {
                case 0 -> putPage(shard, id, bytes);
                case 1 -> appendToLog(shard, id, bytes);
                default -> setTimer(shard, id);
            }
        }
    }

    List<ShardId> shards() {
        return pages.keySet().stream().filter(key -> key.id() == 0).map(Key::shard).toList();
    }

    long bytesStored() {
        return Stream.concat(pages.values().stream(), logs.values().stream().flatMap(List::stream))
                        .mapToLong(bytes -> bytes.length)
                        .sum()
                + timers.values().stream().mapToLong(Set::size).sum();
    }

    @Override
    public byte @Nullable [] page(ShardId shard, long id) {
        byte[] page = pages.get(new Key(shard, id));
        bytesRead += page == null ? 0 : page.length;
        return page;
    }

    @Override
    public void putPage(ShardId shard, long id, byte @Nullable [] page) {
        pages.compute(new Key(shard, id), (key, old) -> page);
    }

    @Override
    public Iterable<byte[]> log(ShardId shard, long id) {
        logsRead++;
        List<byte[]> log = logs.get(new Key(shard, id));
        bytesRead += log.stream().mapToLong(chunk -> chunk.length).sum();
        return log;
    }

    @Override
    public void appendToLog(ShardId shard, long id, byte[] chunk) {
        logs.computeIfAbsent(new Key(shard, id), key -> new ArrayList<>()).add(chunk);
    }

    @Override
    public void deleteLog(ShardId shard, long id) {
        logs.remove(new Key(shard, id));
    }

    @Override
    public void setTimer(ShardId shard, long watermarkMs) {
        timers.computeIfAbsent(watermarkMs, time -> new LinkedHashSet<>()).add(shard);
    }

    @Override
    public void cancelTimer(ShardId shard, long watermarkMs) {
        assertThat(timers.get(watermarkMs).remove(shard)).isTrue();
    }

    @Override
    public void fireTimers(long watermarkMs, Consumer<ShardId> shards, BooleanSupplier stop) {
        ring(timers, watermarkMs, shards, stop);
    }

    @Override
    public void setEarlyTimer(ShardId shard, long timeMs) {
        earlyTimersSet++;
        earlyTimers.computeIfAbsent(timeMs, time -> new LinkedHashSet<>()).add(shard);
    }

    @Override
    public void fireEarlyTimers(long timeMs, Consumer<ShardId> shards, BooleanSupplier stop) {
        ring(earlyTimers, timeMs, shards, stop);
    }

    private static void ring(
            NavigableMap<Long, Set<ShardId>> timers,
            long watermarkMs,
            Consumer<ShardId> shards,
            BooleanSupplier stop) {
        while (!stop.getAsBoolean() && !timers.isEmpty() && timers.firstKey() <= watermarkMs) {
            Set<ShardId> due = timers.firstEntry().getValue();
            if (due.isEmpty()) {
                timers.pollFirstEntry();
            } else {
                ShardId shard = due.iterator().next();
                due.remove(shard);
                shards.accept(shard);
            }
        }
    }

    @Override
    public void listTimers(Consumer<ShardId> shards) {
        timers.values().forEach(due -> due.forEach(shards));
    }

    @Override
    public void delay(ShardId shard, long delayMs) {
        delays.add(shard);
    }
}
