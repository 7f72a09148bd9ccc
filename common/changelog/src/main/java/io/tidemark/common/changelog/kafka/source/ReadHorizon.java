package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/**
 * How far, and when, a reader has caught up with each partition. Compaction removes a delete some
 * time after it was written, so a reader that is further behind than that would keep the row.
 */
final class ReadHorizon {
    static final StoredFormat FORMAT = new StoredFormat("topic horizon", 1);

    /**
     * A place in one partition.
     *
     * @param caughtUp whether all that was written before {@code atMs} has been read; otherwise the
     *     reading began then
     */
    private record Point(long offset, long atMs, boolean caughtUp) {
        boolean isOverdue(Topic.Compaction compaction, long nowMs) {
            return Duration.ofMillis(nowMs - atMs)
                            .compareTo(
                                    compaction
                                            .deleteRetention()
                                            .plus(caughtUp ? compaction.lag() : Duration.ZERO))
                    > 0;
        }
    }

    private final Map<Integer, Point> points = new TreeMap<>();

    ReadHorizon(List<ByteReader> stored) {
        for (ByteReader in : stored) {
            while (in.hasMore()) {
                points.merge(
                        in.readInt(),
                        new Point(in.readLong(), in.readLong(), in.readLong() == 1),
                        BinaryOperator.maxBy(Comparator.comparingLong(Point::atMs)));
            }
        }
    }

    void opened(int partition, long nowMs) {
        points.putIfAbsent(partition, new Point(0, nowMs, false));
    }

    void caughtUp(int partition, long offset, long atMs) {
        points.put(partition, new Point(offset, atMs, true));
    }

    /** The offsets of those of the partitions in which a delete may have been lost. */
    Map<Integer, Long> overdue(Set<Integer> partitions, Topic.Compaction compaction, long nowMs) {
        Map<Integer, Long> offsets = new TreeMap<>();
        points.forEach(
                (partition, point) -> {
                    if (partitions.contains(partition) && point.isOverdue(compaction, nowMs)) {
                        offsets.put(partition, point.offset());
                    }
                });
        return offsets;
    }

    void write(ByteWriter out) {
        points.forEach(
                (partition, point) ->
                        out.writeLong(partition)
                                .writeLong(point.offset())
                                .writeLong(point.atMs())
                                .writeLong(point.caughtUp() ? 1 : 0));
    }
}
