package io.tidemark.common.change;

/**
 * One subtask's event-time progress on a table, and its snapshot phase. Like a Flink watermark, it
 * comes after the changes that it covers and is broadcast across a shuffle. Unlike one, it holds a
 * clock for each stream and is sent again after a restore.
 *
 * @param sender the index of the subtask that sent it
 * @param shares how many parts of the input it covers: the sender's splits, or 1 for the sender
 *     itself
 * @param totalShares how many such parts the table has, so that a receiver knows when it has all
 * @param wholeTable whether {@code clocks} already accounts for every split
 * @param isWatermark whether slot 0 of {@code clocks} is the watermark of a stream's result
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

    /** The watermark of a stream's result. It comes after the result rows that it covers. */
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
