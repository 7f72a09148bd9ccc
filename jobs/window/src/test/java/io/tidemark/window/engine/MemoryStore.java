package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store on the heap that counts what is read from it. */
final class MemoryStore implements ShardStore {
    private record Key(ShardId shard, long id) {}

    private final Map<Key, byte[]> pages = new HashMap<>();
    private final Map<Key, List<byte[]>> logs = new HashMap<>();
    private final NavigableMap<Long, Set<ShardId>> alarms = new TreeMap<>();
    private final NavigableMap<Long, Set<ShardId>> earlyAlarms = new TreeMap<>();
    final Set<ShardId> delays = new LinkedHashSet<>();
    long bytesRead;
    long logsRead;
    long earlyAlarmsSet;

    /** Everything but the delays, as one value. */
    void write(ByteWriter out) {
        pages.forEach((key, page) -> write(out.writeLong(0), key).writeBlock(page));
        logs.forEach(
                (key, log) -> log.forEach(chunk -> write(out.writeLong(1), key).writeBlock(chunk)));
        alarms.forEach(
                (markMs, due) ->
                        due.forEach(
                                shard ->
                                        write(out.writeLong(2), new Key(shard, markMs))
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
        alarms.clear();
        while (in.hasMore()) {
            int kind = in.readInt();
            ShardId shard = new ShardId(new Bytes(in.readBlock()), in.readLong());
            long id = in.readLong();
            byte[] bytes = in.readBlock();
            switch (kind) {
                case 0 -> putPage(shard, id, bytes);
                case 1 -> appendToLog(shard, id, bytes);
                default -> setAlarm(shard, id);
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
                + alarms.values().stream().mapToLong(Set::size).sum();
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
    public void setAlarm(ShardId shard, long markMs) {
        alarms.computeIfAbsent(markMs, time -> new LinkedHashSet<>()).add(shard);
    }

    @Override
    public void cancelAlarm(ShardId shard, long markMs) {
        assertThat(alarms.get(markMs).remove(shard)).isTrue();
    }

    @Override
    public void ringAlarms(long markMs, Consumer<ShardId> shards) {
        ring(alarms, markMs, shards);
    }

    @Override
    public void setEarlyAlarm(ShardId shard, long timeMs) {
        earlyAlarmsSet++;
        earlyAlarms.computeIfAbsent(timeMs, time -> new LinkedHashSet<>()).add(shard);
    }

    @Override
    public void ringEarlyAlarms(long timeMs, Consumer<ShardId> shards) {
        ring(earlyAlarms, timeMs, shards);
    }

    private static void ring(
            NavigableMap<Long, Set<ShardId>> alarms, long markMs, Consumer<ShardId> shards) {
        while (!alarms.isEmpty() && alarms.firstKey() <= markMs) {
            Set<ShardId> due = alarms.firstEntry().getValue();
            if (due.isEmpty()) {
                alarms.pollFirstEntry();
            } else {
                ShardId shard = due.iterator().next();
                due.remove(shard);
                shards.accept(shard);
            }
        }
    }

    @Override
    public void listAlarms(Consumer<ShardId> shards) {
        alarms.values().forEach(due -> due.forEach(shards));
    }

    @Override
    public void delay(ShardId shard, long delayMs) {
        delays.add(shard);
    }
}
