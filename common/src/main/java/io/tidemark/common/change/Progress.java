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
 * @param isMark whether it holds a stream's published mark, in slot 0, in place of clocks
 */
public record Progress(
        int sender,
        int shares,
        int totalShares,
        boolean wholeTable,
        SnapshotPhase snapshot,
        Clocks clocks,
        boolean isMark,
        Early early)
        implements Event {
    public Progress with(Early times) {
        return new Progress(
                sender, shares, totalShares, wholeTable, snapshot, clocks, isMark, times);
    }

    /** The mark of a stream's result. It follows the result rows that it speaks of. */
    public static Progress ofMark(int sender, int senders, long markMs, SnapshotPhase snapshot) {
        return new Progress(
                sender,
                1,
                senders,
                true,
                snapshot,
                Clocks.NONE.advance(0, markMs),
                true,
                Early.NONE);
    }
}
