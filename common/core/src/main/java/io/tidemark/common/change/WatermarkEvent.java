package io.tidemark.common.change;

/**
 * What one subtask knows of a table's clocks and snapshot. It follows the changes that it speaks of
 * and goes to every subtask behind a shuffle, like a Flink watermark. Unlike a watermark it holds a
 * clock for each stream, and it is sent again after a restore.
 *
 * @param sender the subtask that speaks
 * @param shares how many parts of the input it speaks for: input partitions, or its one subtask
 * @param totalShares how many such parts there are
 * @param wholeTable whether {@code clocks} already accounts for every input partition
 * @param isWatermark whether it holds a stream's published watermark, in slot 0, in place of clocks
 */
public record WatermarkEvent(
        int sender,
        int shares,
        int totalShares,
        boolean wholeTable,
        SnapshotPhase snapshot,
        Clocks clocks,
        boolean isWatermark,
        EarlyFireTimes early)
        implements Event {
    public WatermarkEvent with(EarlyFireTimes times) {
        return new WatermarkEvent(
                sender, shares, totalShares, wholeTable, snapshot, clocks, isWatermark, times);
    }

    /** The watermark of a stream's result. It follows the result rows that it speaks of. */
    public static WatermarkEvent ofWatermark(
            int sender, int senders, long watermarkMs, SnapshotPhase snapshot) {
        return new WatermarkEvent(
                sender,
                1,
                senders,
                true,
                snapshot,
                Clocks.NONE.advance(0, watermarkMs),
                true,
                EarlyFireTimes.NONE);
    }
}
