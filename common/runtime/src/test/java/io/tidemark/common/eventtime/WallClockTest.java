package io.tidemark.common.eventtime;

import static io.tidemark.common.change.Clocks.UNSET;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.SplitEvent.Kind;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables at rest and stamps ahead of the wall clock, on two splits. */
@ParameterizedClass
@ValueSource(ints = {1, 3})
class WallClockTest {
    private static final Duration LULL = TableClock.LULL.plusSeconds(1);
    private static final long EIGHT_HOURS_MS = Duration.ofHours(8).toMillis();

    private final SimulatedTable table;

    WallClockTest(int subtasks) {
        table = new SimulatedTable(2, subtasks);
    }

    private void assertRestsAtTheWallClockPlus(long leadMs) {
        assertThat(table.restTime() - leadMs).isBetween(table.nowMs() - 2_000, table.nowMs());
    }

    private void rowsAhead(long aheadMs) {
        table.row(0, table.nowMs() + aheadMs);
        table.row(1, table.nowMs() + aheadMs);
    }

    @Test
    void aTableRestsOnceItsTimeStandsStillDespiteCorrectionsAndAnEmptySplit() {
        long[] timeMs = {1_000};
        table.pass(ofSeconds(20), () -> table.row(0, timeMs[0]++));
        assertThat(table.restTime()).isEqualTo(UNSET);

        table.pass(LULL, () -> table.row(0, 5));
        assertRestsAtTheWallClockPlus(0);
        assertThat(table.clock()).isEqualTo(UNSET);
    }

    @Test
    void itDoesNotRestWhileAnythingIsUnreadOrASnapshotRuns() {
        table.row(0, 500);
        table.unread(1, Kind.PENDING);
        table.pass(ofMinutes(2));
        table.signal(SplitEvent.snapshot(1, true));
        table.unread(1, Kind.DRAINED);
        table.pass(ofMinutes(2));
        assertThat(table.restTime()).isEqualTo(UNSET);

        table.signal(SplitEvent.snapshot(1, false));
        table.pass(LULL);
        assertRestsAtTheWallClockPlus(0);
    }

    @Test
    void aTopicOfWatermarksRestsOnlyFromItsWritersWordUntilTheNextWatermark() {
        for (int split = 0; split < 2; split++) {
            table.signal(SplitEvent.watermark(split, 100));
        }
        table.pass(ofMinutes(2));
        assertThat(table.restTime()).isEqualTo(UNSET);

        for (int split = 0; split < 2; split++) {
            table.signal(SplitEvent.rest(split, table.nowMs()));
        }
        table.pass(ofMinutes(2));
        assertRestsAtTheWallClockPlus(0);

        table.signal(SplitEvent.watermark(0, 200));
        table.pass(ofMinutes(2));
        assertThat(table.restTime()).isLessThanOrEqualTo(table.nowMs() - 120_000);
    }

    @Test
    void aStampAheadNeverOvertakesAPunctualWriter() {
        table.row(0, table.nowMs() + ofMinutes(9).toMillis());
        table.row(1, table.nowMs() + ofMinutes(9).toMillis());
        table.pass(
                ofMinutes(12),
                () -> {
                    assertThat(table.earlyClock()).isLessThan(table.nowMs() - 30_000);
                    rowsAhead(-30_000);
                });
    }

    @Test
    void aWriterWhoseClockIsFastMovesTheClockAsItsStampsComeTrue() {
        table.pass(ofSeconds(20), () -> rowsAhead(2_000));
        assertThat(table.clock()).isBetween(table.nowMs() - 3_000, table.nowMs());

        long lastMs = table.nowMs() - SimulatedTable.TICK.toMillis() + 2_000;
        table.pass(LULL);
        assertThat(table.clock()).isEqualTo(lastMs);
    }

    @Test
    void aTableWhoseClockIsMinutesFastShowsItsWindowsWithoutWaitingForThem() {
        long fastMs = ofMinutes(9).toMillis();

        table.pass(ofSeconds(20), () -> rowsAhead(fastMs));

        assertThat(table.earlyClock()).isGreaterThan(table.nowMs() + fastMs - 1_000);
        assertThat(table.clock()).isEqualTo(UNSET);
    }

    @Test
    void aZoneAheadMovesTheEarlyTimesAndNotTheClock() {
        table.pass(ofSeconds(20), () -> rowsAhead(EIGHT_HOURS_MS - 120_000));
        assertThat(table.earlyClock()).isGreaterThan(table.nowMs() + EIGHT_HOURS_MS - 121_000);
        assertThat(table.clock()).isEqualTo(UNSET);

        table.pass(LULL);
        assertRestsAtTheWallClockPlus(EIGHT_HOURS_MS);
    }

    @Test
    void oneDeviceInAZoneAheadNeitherShowsWindowsNorKeepsTheTableFromResting() {
        table.pass(
                ofSeconds(20),
                () -> {
                    rowsAhead(0);
                    table.row(0, table.nowMs() + EIGHT_HOURS_MS);
                });
        table.pass(LULL, () -> table.row(0, table.nowMs() + EIGHT_HOURS_MS));

        assertThat(table.earlyClock()).isLessThan(table.nowMs());
        assertRestsAtTheWallClockPlus(0);
    }

    @Test
    void aTableThatStoodStillDuringItsSnapshotRestsAtItsEnd() {
        long[] timeMs = {1_000};
        table.signal(SplitEvent.snapshot(0, true));
        table.pass(ofSeconds(20), () -> table.snapshotRow(0, timeMs[0]++));
        assertThat(table.restTime()).isEqualTo(UNSET);

        table.signal(SplitEvent.snapshot(0, false));
        table.pass(ofSeconds(2));
        assertRestsAtTheWallClockPlus(0);
    }

    @Test
    void aTableThatMovedOnDuringItsSnapshotWaitsForALull() {
        long[] timeMs = {1_000};
        table.signal(SplitEvent.snapshot(0, true));
        table.pass(
                ofSeconds(20),
                () -> {
                    table.snapshotRow(0, 5);
                    table.row(0, timeMs[0]++);
                });

        table.signal(SplitEvent.snapshot(0, false));
        table.pass(ofSeconds(2));
        assertThat(table.restTime()).isEqualTo(UNSET);
    }
}
