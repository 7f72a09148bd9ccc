package io.tidemark.common.eventtime;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;

/** The table {@code m (ts, city, v, id)} and a stream {@code s} on it, as a planner gives them. */
public final class ReadingsTable {
    public static final RowType ROW =
            RowType.of(
                    new LogicalType[] {
                        new TimestampType(3), VarCharType.STRING_TYPE, new IntType(), new IntType()
                    },
                    new String[] {"ts", "city", "v", "id"});
    public static final TableShape SHAPE = new TableShape("m", ROW, List.of(3));

    private ReadingsTable() {}

    public static BinaryRowData row(int id, long timeMs, int v, String city) {
        return new BinaryRows(ROW)
                .copyOf(
                        GenericRowData.of(
                                TimestampData.fromEpochMillis(timeMs),
                                StringData.fromString(city),
                                v,
                                id));
    }

    public static int idOf(RowData row) {
        return row.getInt(3);
    }

    /** The id in a rejected record. */
    public static int idOf(Reject reject) {
        return Integer.parseInt(reject.record().replaceAll(".*?\"id\":(\\d+).*", "$1"));
    }

    /** A stream that keeps its state for ever, with {@code MAX_DELAY 2s} if that is its trigger. */
    public static StreamOptions options(Trigger trigger, long watermarkDelayMs) {
        return new StreamOptions(trigger, 2_000, watermarkDelayMs, false, false, true, null, null);
    }

    /** The same with {@code IGNORE EXPIRED 1}. */
    public static StreamOptions finalOnClose(Trigger trigger, long watermarkDelayMs) {
        return new StreamOptions(trigger, 2_000, watermarkDelayMs, true, false, true, null, null);
    }

    public static StreamClock clock(StreamOptions options, ZoneId zone) {
        return new StreamClock(
                "s",
                "m.ts",
                new RowProgram(List.of(), ROW),
                new WallClock(
                        zone,
                        Duration.ZERO,
                        options.trigger() == Trigger.FORCE_WINDOW_CLOSE,
                        options.firesAtRest() ? WallClock.Rest.WHEN_QUIET : WallClock.Rest.NEVER));
    }

    /** The stream has {@code WHERE v >= 0}. */
    public static LateDataFilterSpec stream(StreamOptions options, WindowEnds windowEnds) {
        StreamFilter<RowData> where = new StreamFilter<>(row -> row.getInt(2) >= 0);
        return new LateDataFilterSpec(
                "s",
                SHAPE,
                new RowProgram(List.of(SimpleOperatorFactory.of(where)), ROW),
                -1,
                false,
                clock(options, ZoneOffset.UTC),
                0,
                new AllowedLateness(options, options.watermarkDelayMs(), windowEnds),
                RepairRequest.NONE);
    }

    /** What one of so many subtasks sends once it knows the whole table's clock. */
    public static WatermarkEvent clockAt(long clockMs, int sender, int senders) {
        return new WatermarkEvent(
                sender,
                1,
                senders,
                true,
                SnapshotPhase.NONE,
                Clocks.NONE.advance(0, clockMs),
                false,
                EarlyFireTimes.NONE);
    }
}
