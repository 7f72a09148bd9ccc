package io.tidemark.common.lateness;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.state.RepairRequest;
import java.io.Serializable;

/**
 * What a {@link LateDataFilterOperator} knows of its stream.
 *
 * @param source the rows that it gets
 * @param projection filters them, and gives the event time and then what the stream's kind needs
 * @param sourceTime the column of the source that holds the event time instead, if it is the result
 *     of another stream; or else -1
 * @param groupsNulls whether a row without a time counts at {@link #NULL_TIME_MS}, and is not
 *     rejected
 * @param clockSlot where its clock stands in {@link Clocks}
 */
public record LateDataFilterSpec(
        String stream,
        TableShape source,
        RowProgram projection,
        int sourceTime,
        boolean groupsNulls,
        StreamClock clock,
        int clockSlot,
        AllowedLateness lateness,
        RepairRequest repair)
        implements Serializable {
    /** Long before the year 0, where timestamps begin. */
    public static final long NULL_TIME_MS = -1_000_000_000_000_000L;

    public long watermarkOf(Clocks clocks) {
        return lateness.watermarkOf(clocks.get(clockSlot));
    }

    /**
     * The watermark up to which windows fire early. Windows that are final on closing wait for the
     * true watermark, unless the table is in a time zone ahead, where that would take hours.
     */
    public long earlyWatermarkOf(EarlyFireTimes early) {
        boolean waits =
                lateness.options().isFinalOnClose()
                        && !clock.isInZoneAhead(early.clocks().get(clockSlot));
        return waits ? Clocks.UNSET : watermarkOf(early.clocks());
    }

    public long restTimeOf(EarlyFireTimes early) {
        return early.restTimes().get(clockSlot);
    }
}
