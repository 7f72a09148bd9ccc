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
 * @param advances the rows that were newer than all before them in their lane
 * @param stamps for each stream, how the rows stood to the wall clock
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
        long advances,
        List<StampsAhead.Counts> stamps) {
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
                advances + other.advances,
                IntStream.range(0, Math.max(stamps.size(), other.stamps.size()))
                        .mapToObj(slot -> stamps(slot).and(other.stamps(slot)))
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

    StampsAhead.Counts stamps(int slot) {
        return slot < stamps.size() ? stamps.get(slot) : StampsAhead.Counts.NONE;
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
                .writeLong(advances)
                .writeLong(stamps.size());
        for (StampsAhead.Counts counts : stamps) {
            out.writeLong(counts.punctual())
                    .writeLong(counts.fast())
                    .writeLong(counts.future())
                    .writeLong(counts.zoned())
                    .writeLong(counts.highestFastMs())
                    .writeLong(counts.highestZonedMs());
        }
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
                in.readLong(),
                IntStream.range(0, in.readInt()).mapToObj(slot -> readCounts(in)).toList());
    }

    private static StampsAhead.Counts readCounts(ByteReader in) {
        return new StampsAhead.Counts(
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
