package io.tidemark.common.eventtime;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Totals over some of a table's splits, which its subtasks exchange. It is never stored.
 *
 * @param endedReaders how many readers have come to the end of their input
 * @param splits how many splits the totals cover
 * @param splitCount how many the table has
 * @param activeSplits how many of them are not idle
 * @param activeClocks the lowest clocks of those
 * @param highestClocks the highest clocks of all
 * @param behindSplits how many have not yet caught up once
 * @param slowestMs the lowest clock of the splits that are worth waiting for
 * @param hasHistory whether any has ever delivered, also before a restore
 * @param inSnapshot whether any is in a snapshot
 * @param unmarked whether the newest rows of any are of a writer that publishes no watermarks
 * @param deliveries changes and watermarks since the job started, like the counts that follow
 * @param advances the rows that were newer than all before them in their split
 * @param skew for each stream, how the rows' timestamps compare with the wall clock
 */
record SplitProgress(
        int endedReaders,
        int splits,
        int splitCount,
        int activeSplits,
        Clocks activeClocks,
        Clocks highestClocks,
        int behindSplits,
        long slowestMs,
        boolean hasHistory,
        boolean inSnapshot,
        boolean unmarked,
        long deliveries,
        long snapshotRows,
        long rows,
        long advances,
        List<ClockSkewDetector.Counts> skew) {
    static final SplitProgress EMPTY =
            new SplitProgress(
                    0,
                    0,
                    0,
                    0,
                    Clocks.NONE,
                    Clocks.NONE,
                    0,
                    Long.MAX_VALUE,
                    false,
                    false,
                    false,
                    0,
                    0,
                    0,
                    0,
                    List.of());

    SplitProgress and(SplitProgress other) {
        return new SplitProgress(
                endedReaders + other.endedReaders,
                splits + other.splits,
                Math.max(splitCount, other.splitCount),
                activeSplits + other.activeSplits,
                lowestClocks(other),
                highestClocks.max(other.highestClocks),
                behindSplits + other.behindSplits,
                Math.min(slowestMs, other.slowestMs),
                hasHistory || other.hasHistory,
                inSnapshot || other.inSnapshot,
                unmarked || other.unmarked,
                deliveries + other.deliveries,
                snapshotRows + other.snapshotRows,
                rows + other.rows,
                advances + other.advances,
                IntStream.range(0, Math.max(skew.size(), other.skew.size()))
                        .mapToObj(slot -> skew(slot).and(other.skew(slot)))
                        .toList());
    }

    private Clocks lowestClocks(SplitProgress other) {
        if (activeSplits == 0) {
            return other.activeClocks;
        }
        return other.activeSplits == 0 ? activeClocks : activeClocks.min(other.activeClocks);
    }

    boolean isComplete() {
        return splits >= splitCount;
    }

    ClockSkewDetector.Counts skew(int slot) {
        return slot < skew.size() ? skew.get(slot) : ClockSkewDetector.Counts.NONE;
    }

    byte[] toBytes() {
        ByteWriter out =
                new ByteWriter()
                        .writeLong(endedReaders)
                        .writeLong(splits)
                        .writeLong(splitCount)
                        .writeLong(activeSplits);
        write(activeClocks, out);
        write(highestClocks, out);
        out.writeLong(behindSplits)
                .writeLong(slowestMs)
                .writeLong(hasHistory ? 1 : 0)
                .writeLong(inSnapshot ? 1 : 0)
                .writeLong(unmarked ? 1 : 0)
                .writeLong(deliveries)
                .writeLong(snapshotRows)
                .writeLong(rows)
                .writeLong(advances)
                .writeLong(skew.size());
        for (ClockSkewDetector.Counts counts : skew) {
            out.writeLong(counts.punctual())
                    .writeLong(counts.fast())
                    .writeLong(counts.future())
                    .writeLong(counts.zoned())
                    .writeLong(counts.highestFastMs())
                    .writeLong(counts.highestZonedMs());
        }
        return out.toArray();
    }

    static SplitProgress fromBytes(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        return new SplitProgress(
                in.readInt(),
                in.readInt(),
                in.readInt(),
                in.readInt(),
                readClocks(in),
                readClocks(in),
                in.readInt(),
                in.readLong(),
                in.readLong() == 1,
                in.readLong() == 1,
                in.readLong() == 1,
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                IntStream.range(0, in.readInt()).mapToObj(slot -> readCounts(in)).toList());
    }

    private static ClockSkewDetector.Counts readCounts(ByteReader in) {
        return new ClockSkewDetector.Counts(
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong());
    }

    private static void write(Clocks clocks, ByteWriter out) {
        out.writeLong(clocks.size());
        for (int slot = 0; slot < clocks.size(); slot++) {
            out.writeLong(clocks.get(slot));
        }
    }

    private static Clocks readClocks(ByteReader in) {
        Clocks clocks = Clocks.NONE;
        for (int slot = 0, size = in.readInt(); slot < size; slot++) {
            clocks = clocks.advance(slot, in.readLong());
        }
        return clocks;
    }
}
