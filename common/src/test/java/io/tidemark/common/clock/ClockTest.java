package io.tidemark.common.clock;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.LaneControl;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClockTest {
    private static Progress report(int sender, int shares, SnapshotPhase snapshot, long time) {
        return new Progress(
                sender,
                shares,
                3,
                false,
                snapshot,
                Clocks.NONE.advance(0, time),
                false,
                Early.NONE);
    }

    @Test
    void theClockWaitsForEveryPartitionAndThenIsTheLowest() {
        ProgressValve valve = new ProgressValve();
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
        Lane lane = new Lane();
        lane.startSnapshot();
        lane.meet(true);
        lane.observe(1, 900);
        lane.meet(false);
        lane.observe(1, 5);
        ByteWriter stored = new ByteWriter();
        lane.write(stored, List.of("dropped", "kept"));

        Lane restored = Lane.read(new ByteReader(stored.toArray()), List.of("kept", "added"));
        assertThat(restored.clocks().get(0)).isEqualTo(Clocks.UNSET);
        restored.endSnapshot();
        assertThat(restored.clocks().get(0)).isEqualTo(900);
        assertThat(restored.clocks().get(1)).isEqualTo(Clocks.UNSET);
    }

    @Test
    void anotherToolsSnapshotEndsAtItsFirstOtherRow() {
        Lane lane = new Lane();
        lane.meet(true);
        lane.observe(0, 900);
        assertThat(lane.clocks().get(0)).isEqualTo(Clocks.UNSET);

        lane.meet(false);
        assertThat(lane.clocks().get(0)).isEqualTo(900);
    }

    @Test
    void aSourceThatReportsNothingIsCaughtUpAfterALullInWhichItWasFreeToDeliver() {
        TableClock clock =
                new TableClock(
                        List.of(SimulatedTable.FORCED),
                        Duration.ofMinutes(1),
                        Map.of(),
                        InstantSource.fixed(Instant.ofEpochMilli(9_000)));
        clock.apply(LaneSignal.opened(0, 1));
        clock.apply(LaneSignal.snapshot(0, false));
        clock.review(Survey.EMPTY, LaneControl.NONE);
        clock.inferFromSilence(Duration.ofSeconds(59));
        Lane lane = clock.deliver(0, false);
        lane.observe(0, 5);
        clock.inferFromSilence(Duration.ofSeconds(4));
        clock.review(Survey.EMPTY, LaneControl.NONE);
        clock.inferFromSilence(Duration.ofSeconds(4));
        clock.inferFromSilence(Duration.ZERO);
        clock.inferFromSilence(Duration.ofSeconds(4));
        assertThat(lane.clocks().get(0)).isEqualTo(5);

        clock.inferFromSilence(Duration.ofSeconds(1));
        assertThat(lane.clocks().get(0)).isEqualTo(9_000);
    }

    @Test
    void theFutureIsWarnedOfOnceAndOnlyIfMostRecentRowsAreInIt() {
        FutureWatch watch = new FutureWatch();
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
