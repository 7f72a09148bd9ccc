package io.tidemark.common.eventtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.SplitControl;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClockTest {
    private static WatermarkEvent report(
            int sender, int shares, SnapshotPhase snapshot, long time) {
        return new WatermarkEvent(
                sender,
                shares,
                3,
                false,
                snapshot,
                Clocks.NONE.advance(0, time),
                false,
                EarlyFireTimes.NONE);
    }

    @Test
    void theClockWaitsForEveryPartitionAndThenIsTheLowest() {
        WatermarkValve valve = new WatermarkValve();
        valve.accept(report(0, 2, SnapshotPhase.ENDED, 50));
        assertThat(valve.clocks().get(0)).isEqualTo(Clocks.UNSET);
        assertThat(valve.snapshot()).isEqualTo(SnapshotPhase.NONE);

        valve.accept(report(4, 1, SnapshotPhase.RUNNING, 20));
        assertThat(valve.clocks().get(0)).isEqualTo(20);
        assertThat(valve.snapshot()).isEqualTo(SnapshotPhase.RUNNING);

        valve.accept(report(4, 1, SnapshotPhase.ENDED, 10));
        assertThat(valve.clocks().get(0)).as("it never goes back").isEqualTo(20);
        assertThat(valve.snapshot()).isEqualTo(SnapshotPhase.ENDED);
    }

    @Test
    void anAnnouncedSnapshotOutlastsOtherRowsAndARestoreWithReorderedStreams() {
        SplitClock split = new SplitClock();
        split.startSnapshot();
        split.onChange(true);
        split.observe(1, 900);
        split.onChange(false);
        split.observe(1, 5);
        ByteWriter stored = new ByteWriter();
        split.write(stored, List.of("dropped", "kept"));

        SplitClock restored =
                SplitClock.read(new ByteReader(stored.toArray()), List.of("kept", "added"));
        assertThat(restored.clocks().get(0)).isEqualTo(Clocks.UNSET);
        restored.endSnapshot();
        assertThat(restored.clocks().get(0)).isEqualTo(900);
        assertThat(restored.clocks().get(1)).isEqualTo(Clocks.UNSET);
    }

    @Test
    void anotherToolsSnapshotEndsAtItsFirstOtherRow() {
        SplitClock split = new SplitClock();
        split.onChange(true);
        split.observe(0, 900);
        assertThat(split.clocks().get(0)).isEqualTo(Clocks.UNSET);

        split.onChange(false);
        assertThat(split.clocks().get(0)).isEqualTo(900);
    }

    @Test
    void aSourceThatReportsNothingIsCaughtUpAfterALullInWhichItWasFreeToDeliver() {
        TableClock clock =
                new TableClock(
                        List.of(SimulatedTable.FORCED),
                        Duration.ofMinutes(1),
                        Map.of(),
                        InstantSource.fixed(Instant.ofEpochMilli(9_000)));
        clock.apply(SplitEvent.opened(0, 1));
        clock.apply(SplitEvent.snapshot(0, false));
        clock.review(SplitProgress.EMPTY, SplitControl.NONE);
        clock.inferFromSilence(Duration.ofSeconds(59), false);
        SplitClock split = clock.deliver(0, false);
        split.observe(0, 5);
        clock.inferFromSilence(Duration.ofSeconds(4), false);
        clock.review(SplitProgress.EMPTY, SplitControl.NONE);
        clock.inferFromSilence(Duration.ofSeconds(4), false);
        clock.inferFromSilence(Duration.ofSeconds(4), true);
        clock.inferFromSilence(Duration.ofSeconds(4), false);
        assertThat(split.clocks().get(0)).isEqualTo(5);

        clock.inferFromSilence(Duration.ofSeconds(1), false);
        assertThat(split.clocks().get(0)).isEqualTo(9_000);
    }

    @Test
    void theFutureIsWarnedOfOnceAndOnlyIfMostRecentRowsAreInIt() {
        FutureTimestampDetector watch = new FutureTimestampDetector();
        watch.note(1, 1, 0);
        assertThat(watch.shouldWarn(100, false)).as("the first row alone").isFalse();
        watch.note(1_000_000, 500_000, 3_000);
        assertThat(watch.shouldWarn(3_000, false)).as("half").isFalse();
        watch.note(9_000_000, 500_000, 4_000);
        assertThat(watch.shouldWarn(4_000, false)).isFalse();

        watch.note(9_020_000, 520_000, 5_000);
        assertThat(watch.shouldWarn(5_000, false)).isTrue();
        assertThat(watch.shouldWarn(6_000, true)).isFalse();
    }
}
