package io.tidemark.common.stream;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.clock.StreamClock;
import io.tidemark.common.repair.Repair;
import io.tidemark.common.runtime.RowProgram;
import java.io.Serializable;

/**
 * What an {@link AdmitStep} knows of its stream.
 *
 * @param source the rows that it gets
 * @param projection filters them, and gives the event time and then what the stream's kind needs
 * @param sourceTime the column of the source that holds the event time instead, if it is the result
 *     of another stream; or else -1
 * @param clockSlot where its clock stands in {@link Clocks}
 */
public record Admission(
        String stream,
        TableShape source,
        RowProgram projection,
        int sourceTime,
        StreamClock clock,
        int clockSlot,
        Lateness lateness,
        Repair repair)
        implements Serializable {

    public long markOf(Clocks clocks) {
        return lateness.markOf(clocks.get(clockSlot));
    }

    /**
     * The mark up to which windows are shown. Those that are final as they close wait for the true
     * mark, unless the table is in a time zone ahead, where that would take hours.
     */
    public long earlyMarkOf(Early early) {
        boolean waits =
                lateness.options().isFinalOnClose()
                        && !clock.isInZoneAhead(early.clocks().get(clockSlot));
        return waits ? Clocks.UNSET : markOf(early.clocks());
    }

    public long restTimeOf(Early early) {
        return early.restTimes().get(clockSlot);
    }
}
