package io.tidemark.common.lateness;

import static io.tidemark.common.eventtime.ReadingsTable.clockAt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.eventtime.ReadingsTable;
import io.tidemark.common.metrics.StreamCounter;
import io.tidemark.common.metrics.StreamStatistics;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A stream without a window, so that a row is late as soon as the watermark has passed it. */
class LateDataFilterOperatorTest {
    private static final StreamOptions FINAL = ReadingsTable.finalOnClose(Trigger.DEFAULT, 10);

    @AutoClose OperatorHarness<Event, String> harness;

    /** Emits the times of the row that goes and of the row that comes. */
    private static final class TimesOperator extends LateDataFilterOperator<Long, String> {
        TimesOperator(StreamOptions options) {
            super(ReadingsTable.stream(options, WindowEnds.BY_OWN_TIME));
        }

        @Override
        protected Long hold(TimestampData time, RowData projected, RowData source) {
            return time.getMillisecond();
        }

        @Override
        protected void pass(Long removed, Long added, Change change) {
            emit(removed + ">" + added);
        }

        @Override
        protected void pass(WatermarkEvent watermark) {}
    }

    private static OperatorHarness<Event, String> filter(StreamOptions options) {
        return OperatorHarness.of(new TimesOperator(options), Types.STRING);
    }

    private static BinaryRowData at(long timeMs) {
        return ReadingsTable.row((int) timeMs, timeMs, 0, "a");
    }

    private static Change change(BinaryRowData before, BinaryRowData after) {
        return Change.of(before, after, new Origin(0, "m.jsonl", 7, 0, 0));
    }

    private long counted(StreamCounter counter) {
        return IntStream.range(0, harness.parallelism())
                .mapToObj(index -> harness.subtask(index).getEnvironment().getAccumulatorRegistry())
                .flatMap(registry -> registry.getUserMap().values().stream())
                .mapToLong(figures -> ((StreamStatistics) figures.getLocalValue()).get(counter))
                .sum();
    }

    @Test
    void aRowBehindTheWatermarkIsRejectedAndOneRightOnItIsNot() throws Exception {
        harness = filter(FINAL).start(1);
        harness.send(clockAt(100, 0, 1), change(null, at(90)), change(null, at(89)));

        assertThat(harness.takeOutput()).containsExactly("null>90");
        assertThat(harness.rejects())
                .extracting(
                        Reject::reason,
                        Reject::table,
                        Reject::stream,
                        Reject::position,
                        ReadingsTable::idOf)
                .containsExactly(tuple(Reject.Reason.EXPIRED, "m", "s", "m.jsonl:7", 89));
    }

    @Test
    void anUpdateAcrossTheHorizonKeepsItsHalfThatIsNotExpired() throws Exception {
        harness = filter(FINAL).start(1);
        harness.send(clockAt(100, 0, 1), change(at(5), at(95)), change(at(96), at(6)));

        assertThat(harness.takeOutput()).containsExactly("null>95", "96>null");
        assertThat(harness.rejects()).isEmpty();
    }

    @Test
    void anUpdateToANullTimeIsRejectedAndStillTakesTheOldRowBack() throws Exception {
        harness = filter(FINAL).start(1);
        BinaryRowData timeless = at(5);
        timeless.setNullAt(0);
        harness.send(change(at(5), timeless));

        assertThat(harness.takeOutput()).containsExactly("5>null");
        assertThat(harness.rejects())
                .extracting(Reject::detail)
                .containsExactly("its event time is NULL");
    }

    @Test
    void filteredRowsUnchangedRowsAndOldDeletesAreSkipped() throws Exception {
        harness =
                filter(new StreamOptions(Trigger.DEFAULT, 0, 0L, false, false, true, null, 50L))
                        .start(1);
        harness.send(
                clockAt(100, 0, 1),
                change(null, ReadingsTable.row(1, 100, -1, "a")),
                change(at(70), at(70)),
                change(at(49), null),
                change(at(50), null));

        assertThat(harness.takeOutput()).containsExactly("50>null");
        assertThat(counted(StreamCounter.SKIPPED)).isEqualTo(3);
        assertThat(counted(StreamCounter.CORRECTED)).isOne();
    }

    @Test
    void theHorizonAndTheCountsOutliveARescaleAndAnEditThatKeepsStateForEver() throws Exception {
        OperatorHarness.Checkpoint saved;
        try (var before = filter(FINAL).start(2)) {
            before.sendTo(0, change(null, at(1)));
            before.sendTo(1, change(null, at(2)));
            before.sendTo(1, clockAt(100, 1, 2));
            saved = before.checkpoint();
        }

        harness = filter(ReadingsTable.options(Trigger.DEFAULT, 10)).restore(saved, 3);
        harness.sendTo(2, change(null, at(89)));
        harness.sendTo(2, clockAt(500, 2, 3));
        harness.sendTo(2, change(null, at(90)));

        assertThat(harness.takeOutput()).containsExactly("null>90");
        assertThat(harness.rejects()).map(ReadingsTable::idOf).containsExactly(89);
        assertThat(counted(StreamCounter.IN)).isEqualTo(4);
    }
}
