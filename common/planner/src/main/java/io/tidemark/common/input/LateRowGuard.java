package io.tidemark.common.input;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.eventtime.WallClock;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.lateness.LateDataFilterOperator;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.syntax.StreamOptions;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a table that only grows and those of Flink's operators that silently drop the rows
 * behind their watermark. That watermark follows the table's clock, which waits for a snapshot and
 * for every partition. A row that is still behind it goes to the rejects.
 */
public final class LateRowGuard {
    private static final StreamOptions FINAL_AT_ONCE =
            new StreamOptions(
                    StreamOptions.Trigger.WINDOW_CLOSE, 0, null, true, false, true, null, null);

    private final ConnectorInput table;
    private final LateDataFilterSpec spec;

    /** Adds a clock to the table. {@code time} gives each row's event time. */
    public LateRowGuard(
            ConnectorInput table,
            RowProgram time,
            long delayMs,
            ZoneId localZone,
            Settings settings) {
        this.table = table;
        String name = table.shape().name();
        boolean instant =
                time.resultType().getTypeAt(0).is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        WallClock wall =
                new WallClock(
                        instant ? ZoneOffset.UTC : localZone,
                        settings.get(Settings.MAX_FUTURE),
                        false,
                        WallClock.Rest.NEVER);
        StreamClock clock = new StreamClock(name, name + " for Flink", time, wall);
        AllowedLateness lateness =
                new AllowedLateness(FINAL_AT_ONCE, delayMs, WindowEnds.BY_OWN_TIME);
        this.spec =
                new LateDataFilterSpec(
                        name,
                        table.shape(),
                        time,
                        -1,
                        false,
                        clock,
                        table.addClock(clock, lateness),
                        lateness,
                        RepairRequest.NONE);
    }

    /** As {@link TableInput#rows}, with Flink's watermarks between them. */
    public SingleOutputStreamOperator<RowData> rows(String reader) {
        return new GuardOperator(spec)
                .chainedTo(
                        table.changesFor(reader),
                        "scan",
                        InternalTypeInfo.of(table.shape().rowType()));
    }

    private static final class GuardOperator
            extends LateDataFilterOperator<BinaryRowData, RowData> {
        private static final long serialVersionUID = 1L;

        GuardOperator(LateDataFilterSpec spec) {
            super(spec);
        }

        @Override
        protected BinaryRowData hold(TimestampData time, RowData projected, RowData source) {
            return ((BinaryRowData) source).copy();
        }

        @Override
        protected void pass(
                @Nullable BinaryRowData removed, @Nullable BinaryRowData added, Change change) {
            emit(requireNonNull(added));
        }

        @Override
        protected void pass(WatermarkEvent watermark) {
            long watermarkMs = lateDataFilter().watermarkMs();
            if (watermarkMs != Clocks.UNSET) {
                // A row right on our watermark is punctual. On Flink's it would be late.
                output.emitWatermark(new Watermark(watermarkMs - 1));
            }
        }
    }
}
