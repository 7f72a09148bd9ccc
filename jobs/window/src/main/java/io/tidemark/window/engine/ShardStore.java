package io.tidemark.window.engine;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The state backend of the engine: shards' pages and logs, and their timers. */
public interface ShardStore {
    /** The id of the page that describes a shard. */
    long HEADER = 0;

    byte @Nullable [] page(ShardId shard, long id);

    /** Null deletes it. */
    void putPage(ShardId shard, long id, byte @Nullable [] page);

    /** The chunks of a log, oldest first. */
    Iterable<byte[]> log(ShardId shard, long id);

    /** Must not cost a read of the log. */
    void appendToLog(ShardId shard, long id, byte[] chunk);

    void deleteLog(ShardId shard, long id);

    void setTimer(ShardId shard, long watermarkMs);

    void cancelTimer(ShardId shard, long watermarkMs);

    /**
     * Removes the timers that a watermark has reached, and gives their shards, until told to stop.
     */
    void fireTimers(long watermarkMs, Consumer<ShardId> shards, BooleanSupplier stop);

    /** Gives each shard that has a timer. Timers must not change meanwhile. */
    void listTimers(Consumer<ShardId> shards);

    /** These timers go by the {@link EarlyFiring}. Setting one twice is as setting it once. */
    void setEarlyTimer(ShardId shard, long timeMs);

    void fireEarlyTimers(long timeMs, Consumer<ShardId> shards, BooleanSupplier stop);

    /** Asks for {@link WindowEngine#emitDelayed} after so much processing time. */
    void delay(ShardId shard, long delayMs);
}
