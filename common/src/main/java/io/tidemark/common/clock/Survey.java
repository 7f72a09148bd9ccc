package io.tidemark.common.clock;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.change.Clocks;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The state of some of a table's lanes, as its readers tell each other. It is never stored.
 *
 * @param endedReaders how many readers have come to the end of their input
 * @param lanes how many lanes it speaks of
 * @param laneCount how many the table has
 * @param activeLanes how many of them are not idle
 * @param activeClocks the lowest clocks of those
 * @param highestClocks the highest clocks of all
 * @param behindLanes how many have not yet caught up once
 * @param slowestMs the lowest clock of the lanes that are worth waiting for
 * @param hasHistory whether any has ever delivered, also before a restore
 * @param inSnapshot whether any is in a snapshot
 * @param deliveries changes and marks since the job started, like the counts that follow
 * @param futureRows for each stream, the rows that were stamped too far ahead
 */
record Survey(
        int endedReaders,
        int lanes,
        int laneCount,
        int activeLanes,
        Clocks activeClocks,
        Clocks highestClocks,
        int behindLanes,
        long slowestMs,
        boolean hasHistory,
        boolean inSnapshot,
        long deliveries,
        long snapshotRows,
        long rows,
        List<Long> futureRows) {
    static final Survey EMPTY =
            new Survey(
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
                    0,
                    0,
                    0,
                    List.of());

    Survey and(Survey other) {
        return new Survey(
                endedReaders + other.endedReaders,
                lanes + other.lanes,
                Math.max(laneCount, other.laneCount),
                activeLanes + other.activeLanes,
                lowestClocks(other),
                highestClocks.max(other.highestClocks),
                behindLanes + other.behindLanes,
                Math.min(slowestMs, other.slowestMs),
                hasHistory || other.hasHistory,
                inSnapshot || other.inSnapshot,
                deliveries + other.deliveries,
                snapshotRows + other.snapshotRows,
                rows + other.rows,
                IntStream.range(0, Math.max(futureRows.size(), other.futureRows.size()))
                        .mapToObj(slot -> futureRows(slot) + other.futureRows(slot))
                        .toList());
    }

    private Clocks lowestClocks(Survey other) {
        if (activeLanes == 0) {
            return other.activeClocks;
        }
        return other.activeLanes == 0 ? activeClocks : activeClocks.min(other.activeClocks);
    }

    boolean isComplete() {
        return lanes >= laneCount;
    }

    long futureRows(int slot) {
        return slot < futureRows.size() ? futureRows.get(slot) : 0;
    }

    byte[] toBytes() {
        ByteWriter out =
                new ByteWriter()
                        .writeLong(endedReaders)
                        .writeLong(lanes)
                        .writeLong(laneCount)
                        .writeLong(activeLanes);
        write(activeClocks, out);
        write(highestClocks, out);
        out.writeLong(behindLanes)
                .writeLong(slowestMs)
                .writeLong(hasHistory ? 1 : 0)
                .writeLong(inSnapshot ? 1 : 0)
                .writeLong(deliveries)
                .writeLong(snapshotRows)
                .writeLong(rows)
                .writeLong(futureRows.size());
        futureRows.forEach(out::writeLong);
        return out.toArray();
    }

    static Survey fromBytes(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        return new Survey(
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
                in.readLong(),
                in.readLong(),
                in.readLong(),
                IntStream.range(0, in.readInt()).mapToObj(slot -> in.readLong()).toList());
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
