package io.tidemark.common.eventtime;

import static io.tidemark.common.change.Clocks.UNSET;
import static io.tidemark.common.eventtime.SimulatedTable.TICK;
import static io.tidemark.common.eventtime.SimulatedTable.TIMEOUT;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.SplitEvent.Kind;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock's rules on a table of two splits, read by fewer, as many and more subtasks. */
@ParameterizedClass
@ValueSource(ints = {1, 2, 3})
class TableClockTest {
    private static final Duration ALMOST = TIMEOUT.minusSeconds(1);
    private static final Duration MOMENT = ofSeconds(2);

    private final SimulatedTable table;

    TableClockTest(int subtasks) {
        table = new SimulatedTable(2, subtasks);
    }

    private void keepDelivering(Duration time, long timeMs) {
        table.pass(time, () -> table.row(0, timeMs));
    }

    private void rows(int split, long count, long timeMs) {
        for (long row = 0; row < count; row++) {
            table.row(split, timeMs);
        }
    }

    @Test
    void aSilentSplitHoldsTheClockUntilAnotherHasDeliveredForTheTimeout() {
        table.row(1, 10);
        keepDelivering(ALMOST, 500);
        assertThat(table.clock()).isEqualTo(10);

        keepDelivering(MOMENT, 500);
        assertThat(table.clock()).isEqualTo(500);
    }

    @Test
    void aSplitWithAnOpenTransactionIsNeverIdleAndStopsBeingSo() {
        table.unread(1, Kind.PENDING);
        keepDelivering(ofMinutes(5), 500);
        assertThat(table.clock()).isEqualTo(UNSET);

        table.unread(1, Kind.DRAINED);
        keepDelivering(TIMEOUT.plus(MOMENT), 500);
        table.unread(1, Kind.PENDING);
        keepDelivering(ofMinutes(5), 900);
        assertThat(table.clock()).isEqualTo(500);
    }

    @Test
    void anIdleSplitThatDeliversHoldsTheClockAgainButDoesNotTakeItBack() {
        keepDelivering(TIMEOUT.plus(MOMENT), 500);
        table.row(1, 20);
        keepDelivering(ALMOST, 900);
        assertThat(table.clock()).isEqualTo(500);
    }

    @Test
    void aSplitThatDeliversOnlyRowsFromTheFutureFallsIdle() {
        table.pass(MOMENT);
        table.pass(
                TIMEOUT.plus(MOMENT),
                () -> {
                    table.row(0, 500);
                    table.row(1, SimulatedTable.FUTURE);
                });

        assertThat(table.clock()).isEqualTo(500);
    }

    @Test
    void whenAllAreSilentTheClockStandsStill() {
        table.row(1, 10);
        keepDelivering(ofSeconds(30), 500);
        table.pass(ofMinutes(10));
        assertThat(table.clock()).isEqualTo(10);
    }

    @Test
    void afterAnOutageEverySplitHasTheWholeTimeoutToComeBack() {
        keepDelivering(TIMEOUT.plus(MOMENT), 500);
        table.pass(TIMEOUT.plus(MOMENT));
        keepDelivering(ALMOST, 900);
        assertThat(table.clock()).isEqualTo(500);

        keepDelivering(MOMENT, 900);
        assertThat(table.clock()).isEqualTo(900);
    }

    @Test
    void rowsThatAreRarerThanTheTimeoutStillMakeAnEmptySplitIdle() {
        table.pass(MOMENT);
        for (int hour = 1; hour <= 5; hour++) {
            table.row(0, hour);
            table.pass(ofMinutes(2));
            assertThat(table.clock()).isEqualTo(hour < 3 ? UNSET : hour);
        }
    }

    @Test
    void aRestoreKeepsTheClockThatPassedAnIdleSplitAndStartsWithNoneIdle() {
        table.row(1, 10);
        keepDelivering(TIMEOUT.plus(MOMENT), 500);
        table.restore(2);
        keepDelivering(ALMOST, 900);
        assertThat(table.clock()).isEqualTo(500);
    }

    @Test
    void aRunningSnapshotHoldsEveryClockHoweverLongItStalls() {
        table.signal(SplitEvent.snapshot(1, true));
        table.snapshotRow(1, 700);
        table.row(1, 300);
        keepDelivering(ofMinutes(5), 900);
        assertThat(table.clock()).isEqualTo(UNSET);
        assertThat(table.forcedClock()).isEqualTo(UNSET);

        table.signal(SplitEvent.snapshot(1, false));
        table.pass(MOMENT);
        assertThat(table.clock()).isEqualTo(700);
    }

    @Test
    void anotherToolsSnapshotEndsWhenNothingIsLeftButNotInItsWritersPauses() {
        table.snapshotRow(0, 900);
        for (int chunk = 0; chunk < 100; chunk++) {
            table.snapshotRow(1, 800 - chunk);
            table.pass(MOMENT);
        }
        table.unread(1, Kind.PENDING);
        table.pass(ofMinutes(5));
        assertThat(table.clock()).isEqualTo(UNSET);
        assertThat(table.snapshot()).isEqualTo(SnapshotPhase.RUNNING);

        table.unread(1, Kind.DRAINED);
        table.pass(MOMENT);
        assertThat(table.clock()).isEqualTo(800);
        assertThat(table.snapshot()).isEqualTo(SnapshotPhase.ENDED);
    }

    @Test
    void rowsMoveTheClockAgainAfterAWriterWithoutWatermarksHasTakenOver() {
        table.signal(SplitEvent.watermark(0, 100));
        table.signal(SplitEvent.watermark(1, 100));
        table.restore(2);
        table.signal(SplitEvent.of(Kind.UNMARKED, 0));
        keepDelivering(ALMOST, 500);
        table.signal(SplitEvent.watermark(0, 100));
        table.signal(SplitEvent.of(Kind.UNMARKED, 0));
        keepDelivering(ALMOST, 500);
        assertThat(table.clock()).as("while watermarks come").isEqualTo(100);

        keepDelivering(MOMENT, 500);
        assertThat(table.clock()).isEqualTo(500);

        table.pass(TableClock.LULL.plus(MOMENT));
        assertThat(table.restTime()).as("the split without new rows rests too").isNotEqualTo(UNSET);
    }

    @Test
    void watermarksStandForTheRowsOfEveryStreamAlsoAfterARestore() {
        table.unread(0, Kind.PENDING);
        for (int split = 0; split < 2; split++) {
            table.signal(SplitEvent.watermark(split, UNSET));
            table.row(split, 900);
            table.signal(SplitEvent.watermark(split, 100 + split));
        }
        table.restore(2);
        table.row(0, 950);
        table.row(1, 950);
        table.pass(MOMENT);
        assertThat(table.clock()).isEqualTo(100);
        assertThat(table.forcedClock()).isEqualTo(100);
    }

    @Test
    void theWallMovesOnlyTheStreamsThatFollowItAndOnlyPastWhatWasRead() {
        table.row(0, 500);
        table.row(1, 10);
        table.unread(1, Kind.BACKLOG);
        table.pass(ofMinutes(5));
        assertThat(table.forcedClock()).isEqualTo(10);

        table.unread(1, Kind.DRAINED);
        table.pass(MOMENT);
        assertThat(table.forcedClock()).isEqualTo(table.nowMs() - TICK.toMillis());
        assertThat(table.clock()).isEqualTo(10);
    }

    @Test
    void theWallGivesANewTableTheTimeoutToStartItsSnapshot() {
        table.pass(ALMOST);
        assertThat(table.forcedClock()).isEqualTo(UNSET);

        table.pass(MOMENT);
        assertThat(table.forcedClock()).isEqualTo(table.nowMs() - TICK.toMillis());
    }

    @Test
    void aSplitIsPausedByItsLeadInRowsAndResumedWhenTheOtherHasCaughtUp() {
        table.unread(1, Kind.BACKLOG);
        table.row(1, 10);
        rows(0, SplitDrift.MAX_LEAD_ROWS, Duration.ofDays(365).toMillis());
        table.pass(MOMENT);
        assertThat(table.isPaused(0)).isFalse();

        table.row(0, 0);
        rows(1, 2 * SplitDrift.MAX_LEAD_ROWS, 20);
        table.pass(ofMinutes(5));
        assertThat(table.isPaused(0)).isTrue();
        assertThat(table.isPaused(1)).isFalse();
        assertThat(table.clock()).isEqualTo(20);

        table.row(1, Duration.ofDays(365).toMillis());
        table.pass(MOMENT);
        assertThat(table.isPaused(0)).isFalse();
    }

    @Test
    void aSplitThatIsBeingReplayedIsWaitedForButNotOneThatLagsOrIsStuck() {
        long[] timeMs = {0};
        table.pass(MOMENT, () -> table.row(1, timeMs[0] += 60_000));
        rows(0, SplitDrift.MAX_LEAD_ROWS + 1, table.nowMs());
        table.pass(ofMinutes(2), () -> table.row(1, timeMs[0] += 60_000));
        assertThat(table.isPaused(0)).isTrue();

        table.pass(ofSeconds(20), () -> table.row(1, timeMs[0] += TICK.toMillis() / 2));
        table.pass(MOMENT, () -> table.row(1, SimulatedTable.FUTURE));
        assertThat(table.isPaused(0)).isFalse();
    }

    @Test
    void noSplitWaitsForAnEmptyOneOrForAnOpenTransaction() {
        table.pass(MOMENT);
        rows(0, 2 * SplitDrift.MAX_LEAD_ROWS, 500);
        table.pass(MOMENT);
        assertThat(table.isPaused(0)).isFalse();

        table.unread(1, Kind.PENDING);
        rows(0, 2 * SplitDrift.MAX_LEAD_ROWS, 900);
        table.pass(MOMENT);
        assertThat(table.isPaused(0)).isFalse();
    }

    @Test
    void aSnapshotIsWaitedForAndIsItselfNeverPaused() {
        table.unread(0, Kind.BACKLOG);
        table.unread(1, Kind.BACKLOG);
        rows(0, SplitDrift.MAX_LEAD_ROWS + 1, 500);
        for (long row = 0; row < 2 * SplitDrift.MAX_LEAD_ROWS; row++) {
            table.snapshotRow(1, row);
        }
        table.pass(MOMENT);
        assertThat(table.isPaused(0)).isTrue();
        assertThat(table.isPaused(1)).isFalse();
    }
}
