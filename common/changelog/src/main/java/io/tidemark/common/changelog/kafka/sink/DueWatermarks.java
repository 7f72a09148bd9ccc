package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.eventtime.WatermarkValve;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides which watermark markers one partition still needs. A rest marker, which says that the
 * stream is idle, is written once and holds until a watermark moves, so an idle topic does not
 * grow.
 */
public final class DueWatermarks {
    private final String table;
    private long watermarkMs = Clocks.UNSET;
    private long earlyWatermarkMs = Clocks.UNSET;
    private long restMs = Clocks.UNSET;
    private boolean watermarkMoved;
    private boolean earlyWatermarkMoved;
    private boolean rests;
    private boolean restTold;

    public DueWatermarks(String table) {
        this.table = table;
    }

    public void note(WatermarkValve valve) {
        long newWatermarkMs = valve.clocks().get(0);
        long newEarlyWatermarkMs = valve.early().clocks().get(0);
        long newRestMs = valve.early().restTimes().get(0);
        if (newWatermarkMs > watermarkMs || newEarlyWatermarkMs > earlyWatermarkMs) {
            rests = false;
            restTold = false;
        }
        watermarkMoved |= newWatermarkMs > watermarkMs;
        earlyWatermarkMoved |= newEarlyWatermarkMs > earlyWatermarkMs;
        rests |= newRestMs > restMs;
        watermarkMs = newWatermarkMs;
        earlyWatermarkMs = newEarlyWatermarkMs;
        restMs = newRestMs;
    }

    /** In the order in which they must be written. */
    public List<Marker> take() {
        List<Marker> due = new ArrayList<>();
        if (watermarkMoved) {
            due.add(new Marker(Marker.Type.MARK, table, watermarkMs));
        }
        if (earlyWatermarkMoved && earlyWatermarkMs > watermarkMs) {
            due.add(new Marker(Marker.Type.EARLY_MARK, table, earlyWatermarkMs));
        }
        if (rests && !restTold) {
            due.add(new Marker(Marker.Type.REST, table, restMs));
        }
        watermarkMoved = false;
        earlyWatermarkMoved = false;
        restTold = rests;
        return due;
    }
}
