package io.tidemark.common.eventtime;

import static io.tidemark.common.eventtime.ReadingsTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.syntax.StreamOptions.Trigger;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;

class EventTimeOperatorTest {
    private static final long NOW_MS = OperatorHarness.START.toEpochMilli();

    @RegisterExtension
    final LoggerAuditingExtension log = new LoggerAuditingExtension(SnapshotLog.class, Level.INFO);

    @AutoClose EventTimeHarness source;
    private WatermarkValve downstream = new WatermarkValve();

    private static StreamClock clock(Trigger trigger, ZoneId zone) {
        return ReadingsTable.clock(ReadingsTable.options(trigger, 0), zone);
    }

    private void start(int partitions, int parallelism) throws Exception {
        source =
                new EventTimeHarness(
                        clock(Trigger.WINDOW_CLOSE, ZoneOffset.UTC), partitions, parallelism);
    }

    private void insert(int partition, long timeMs) throws Exception {
        source.send(partition, null, row(1, timeMs, 0, "a"), false);
    }

    private long clockAfterTicks(int ticks) throws Exception {
        for (int tick = 0; tick < ticks; tick++) {
            source.tick();
        }
        return clockOf(source.operator());
    }

    private long clockOf(OperatorHarness<Event, Event> operator) {
        for (Event event : operator.takeOutput()) {
            if (event instanceof WatermarkEvent watermark) {
                downstream.accept(watermark);
            }
        }
        return downstream.clocks().get(0);
    }

    private long clockAfterDelivering(int partition, long timeMs, int ticks) throws Exception {
        for (int tick = 0; tick < ticks; tick++) {
            insert(partition, timeMs);
            source.tick();
        }
        return clockAfterTicks(0);
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "2, 1"})
    void aPartitionIsIdleAfterTheTimeoutAndARescaleKeepsItsClockButNotItsIdleness(
            int before, int after) throws Exception {
        start(2, before);
        insert(1, 100);
        assertThat(clockAfterDelivering(0, 200, 9)).isEqualTo(100);
        assertThat(clockAfterDelivering(0, 200, 10)).isEqualTo(200);

        source.restore(source.operator().checkpoint(), after);
        source.operator().takeOutput();
        downstream = new WatermarkValve();

        assertThat(clockAfterDelivering(0, 300, 9)).isEqualTo(200);
        assertThat(clockAfterDelivering(0, 300, 10)).isEqualTo(300);
    }

    @Test
    void onlyTheRowsOfASinglePartitionCarryTheClockThatTheRowBeforeLeft() throws Exception {
        for (int partitions = 1; partitions <= 2; partitions++) {
            start(partitions, 1);
            insert(0, 30);
            insert(0, 10);
            insert(0, 20);

            long carried = partitions == 1 ? 30 : Clocks.UNSET;
            assertThat(source.operator().takeOutput())
                    .map(event -> ((Change) event).clocks().get(0))
                    .containsExactly(Clocks.UNSET, carried, carried);
            source.close();
        }
    }

    @Test
    void manyRowsBringAWatermarkAheadOfTheNextTick() throws Exception {
        start(1, 1);
        for (int timeMs = 1; timeMs <= 25_000; timeMs++) {
            insert(0, timeMs);
        }

        assertThat(clockAfterTicks(0)).isEqualTo(20_000);
        assertThat(clockAfterTicks(1)).isEqualTo(25_000);
    }

    @Test
    void aTimestampAheadMovesTheClockOnlyWhenTheWallClockReachesIt() throws Exception {
        start(1, 1);
        insert(0, NOW_MS - 5);
        insert(0, NOW_MS + 800);

        assertThat(clockAfterTicks(7)).isEqualTo(NOW_MS - 5);
        assertThat(clockAfterTicks(1)).isEqualTo(NOW_MS + 800);
    }

    @Test
    void theWallClockMovesAForcedStreamOnceASourceThatReportsNothingFallsSilent() throws Exception {
        EventTimeOperator operator =
                EventTimeHarness.operator(
                        clock(Trigger.FORCE_WINDOW_CLOSE, ZoneOffset.ofHours(2)), true);
        try (var harness = OperatorHarness.of(operator, EventSerializer.TYPE).start(1)) {
            harness.send(Change.of(null, row(1, 12_000, 0, "a"), Origin.computed()));

            harness.advance(Duration.ofMillis(900));
            assertThat(clockOf(harness)).isEqualTo(12_000);
            harness.advance(Duration.ofMillis(300));
            assertThat(clockOf(harness))
                    .isEqualTo(harness.now().plus(Duration.ofHours(2)).toEpochMilli());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void ifMostRowsAreAheadTheUserIsToldOfTheTimeZoneOnce(int parallelism) throws Exception {
        source =
                new EventTimeHarness(
                        clock(Trigger.DEFAULT, ZoneId.of("America/Denver")), 2, parallelism);
        insert(0, 1_000);
        insert(1, NOW_MS);
        insert(1, NOW_MS);
        clockAfterTicks(40);

        assertThat(source.warnings())
                .singleElement()
                .asString()
                .contains(
                        "most rows of stream 's'",
                        "in zone America/Denver",
                        "'table.local-time-zone'");
    }

    @Test
    void aSnapshotIsLoggedOnceEvenIfOtherChangesInterruptIt() throws Exception {
        start(2, 2);
        for (int chunk = 0; chunk < 3; chunk++) {
            source.send(0, null, row(chunk, 5, 0, "a"), true);
            insert(0, 6);
            clockAfterTicks(5);
        }
        assertThat(log.getMessages()).containsExactly("Reading a snapshot of table 'm'.");

        clockAfterTicks(50);
        assertThat(log.getMessages())
                .hasSize(2)
                .endsWith("The snapshot of table 'm' has ended: 3 rows in 1000 ms.");
    }
}
