package io.tidemark.window.engine;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where shards outlive the heap, and the timers that bring them back. Page 0 is a shard's header.
 */
public interface ShardStore {
    byte @Nullable [] page(ShardId shard, long id);

    /** Null deletes it. */
    void putPage(ShardId shard, long id, byte @Nullable [] page);

    /** The chunks of a log, oldest first. */
    Iterable<byte[]> log(ShardId shard, long id);

    /** Must not cost a read of the log. */
    void appendToLog(ShardId shard, long id, byte[] chunk);

    void deleteLog(ShardId shard, long id);

    void setAlarm(ShardId shard, long markMs);

    void cancelAlarm(ShardId shard, long markMs);

    /** Removes the alarms that a mark has reached, and gives their shards. */
    void ringAlarms(long markMs, Consumer<ShardId> shards);

    /** Gives each shard that has an alarm. Alarms must not change meanwhile. */
    void listAlarms(Consumer<ShardId> shards);

    /** These alarms go by the {@link EarlyTime}. Setting one twice is as setting it once. */
    void setEarlyAlarm(ShardId shard, long timeMs);

    void ringEarlyAlarms(long timeMs, Consumer<ShardId> shards);

    /** Asks for {@link WindowEngine#showDelayed} after so much wall time. */
    void delay(ShardId shard, long delayMs);
}
