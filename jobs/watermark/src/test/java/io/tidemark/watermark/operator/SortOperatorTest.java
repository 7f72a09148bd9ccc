package io.tidemark.watermark.operator;

import static io.tidemark.common.eventtime.ReadingsTable.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.eventtime.ReadingsTable;
import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two operators of a stream without a window. Each row's id is its time. */
class SortOperatorTest {
    private static final int ID = 2;
    private static final TableShape RESULT =
            new TableShape(
                    "s",
                    RowType.of(
                            VarCharType.STRING_TYPE,
                            new IntType(),
                            new IntType(),
                            new TimestampType(3)),
                    List.of(ID));

    @AutoClose OperatorHarness<Event, KeyedRecord<SortInput>> keys;
    @AutoClose OperatorHarness<KeyedRecord<SortInput>, Event> sorter;

    private void start(StreamOptions options, int parallelism) throws Exception {
        OrderedStream stream =
                new OrderedStream(
                        ReadingsTable.stream(options, WindowEnds.BY_OWN_TIME),
                        RESULT,
                        false,
                        new StateSignature("stream 's'", "job"),
                        true);
        keys = OperatorHarness.of(new SortKeyOperator(stream), SortInput.KEYED).start(parallelism);
        sorter = OperatorHarness.keyed(new SortOperator(stream), EventSerializer.TYPE).start(1);
    }

    private static BinaryRowData at(int timeMs) {
        return ReadingsTable.row(timeMs, timeMs, 0, "a");
    }

    private void insert(int... timesMs) throws Exception {
        for (int timeMs : timesMs) {
            send(timeMs % keys.parallelism(), Change.of(null, at(timeMs), Origin.computed()));
        }
    }

    private void delete(int timeMs) throws Exception {
        send(0, Change.of(at(timeMs), null, Origin.computed()));
    }

    private void clockAt(long clockMs) throws Exception {
        for (int subtask = 0; subtask < keys.parallelism(); subtask++) {
            send(subtask, ReadingsTable.clockAt(clockMs, subtask, keys.parallelism()));
        }
    }

    private void send(int subtask, Event event) throws Exception {
        keys.sendTo(subtask, event);
        for (KeyedRecord<SortInput> input : keys.takeOutput()) {
            sorter.send(input);
        }
    }

    /** Inserts, deletes and watermarks, in their order. */
    private List<String> emitted() {
        List<String> events = new ArrayList<>();
        for (Event event : sorter.takeOutput()) {
            if (event instanceof Change change) {
                events.add((change.after() == null ? "-" : "+") + change.row().getInt(ID));
            } else if (event instanceof WatermarkEvent watermark
                    && watermark.clocks().get(0) != Clocks.UNSET) {
                events.add("watermark " + watermark.clocks().get(0));
            }
        }
        return events;
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "3, 1"})
    void rowsLeaveInTimeOrderAheadOfTheirWatermarkAndHeldRowsOutliveARescale(int before, int after)
            throws Exception {
        start(options(Trigger.WINDOW_CLOSE, 10), before);
        insert(31, 5, 20, 12, 44, 25);
        clockAt(30);
        assertThat(emitted()).containsExactly("+5", "+12", "watermark 20");

        keys.restore(keys.checkpoint(), after);
        sorter.restore(sorter.checkpoint(), 1);
        delete(25);
        insert(22);
        clockAt(42);
        assertThat(emitted())
                .filteredOn(event -> !event.equals("watermark 20"))
                .containsExactly("+20", "+22", "+31", "watermark 32");

        sorter.endInput();
        assertThat(emitted()).as("the watermark stays").containsExactly("+44", "watermark 32");
    }

    @Test
    void aCheckpointFallsIntoALongReleaseAndTheWatermarkFollowsItsRows() throws Exception {
        start(options(Trigger.WINDOW_CLOSE, 0), 1);
        insert(IntStream.range(0, 100_002).toArray());
        clockAt(200_000);
        assertThat(emitted()).hasSize(100_001).endsWith("+99999", "watermark 100000");

        sorter.restore(sorter.checkpoint(), 1);
        sorter.advance(OperatorHarness.TICK.multipliedBy(2));
        assertThat(emitted())
                .filteredOn(event -> !event.equals("watermark 100000"))
                .containsExactly("+100000", "+100001", "watermark 200000");
    }

    @Test
    void aLateChangeIsEmittedAtOnce() throws Exception {
        start(options(Trigger.WINDOW_CLOSE, 0), 1);
        insert(5);
        clockAt(20);
        insert(3);
        delete(5);

        assertThat(emitted()).containsExactly("+5", "watermark 20", "+3", "-5");
    }

    @Test
    void aLateChangeOfAFinalStreamIsRejected() throws Exception {
        start(ReadingsTable.finalOnClose(Trigger.WINDOW_CLOSE, 0), 1);
        clockAt(20);
        insert(3);

        assertThat(emitted()).containsExactly("watermark 20");
        assertThat(keys.rejects())
                .extracting(Reject::reason, ReadingsTable::idOf)
                .containsExactly(tuple(Reject.Reason.EXPIRED, 3));
    }

    @Test
    void maxDelayEmitsHeldRowsInTimeAndAtOnceAfterARestore() throws Exception {
        start(options(Trigger.MAX_DELAY, 0), 1);
        insert(9, 7);
        sorter.advance(Duration.ofMillis(1_500));
        assertThat(emitted()).isEmpty();
        sorter.advance(Duration.ofMillis(500));
        assertThat(emitted()).containsExactly("+7", "+9");

        insert(11);
        sorter.restore(sorter.checkpoint(), 1);
        sorter.advance(OperatorHarness.TICK);
        assertThat(emitted()).containsExactly("+11");
    }
}
