package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;
import java.util.Arrays;

/** Names a {@link WindowShard}: a partition and, for tumbling windows, the window's number. */
public record ShardId(Bytes partition, long number) implements Comparable<ShardId> {
    @Override
    public int compareTo(ShardId other) {
        return number != other.number
                ? Long.compare(number, other.number)
                : Arrays.compareUnsigned(partition.array(), other.partition.array());
    }
}
