package io.tidemark.common.clock;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClockTest {
    private static Progress report(int sender, int shares, SnapshotPhase snapshot, long time) {
        return new Progress(
                sender, shares, 3, false, snapshot, Clocks.NONE.advance(0, time), false);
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
        lane.observe(1, 900, true);
        lane.meet(false);
        lane.observe(1, 5, false);
        ByteWriter stored = new ByteWriter();
        lane.write(stored, List.of("dropped", "kept"));

        Lane restored = Lane.read(new ByteReader(stored.toArray()), List.of("kept", "added"));
        assertThat(restored.clocks().get(0)).isEqualTo(5);
        restored.endSnapshot();
        assertThat(restored.clocks().get(0)).isEqualTo(900);
        assertThat(restored.clocks().get(1)).isEqualTo(Clocks.UNSET);
    }

    @Test
    void anotherToolsSnapshotEndsAtItsFirstOtherRow() {
        Lane lane = new Lane();
        lane.meet(true);
        lane.observe(0, 900, true);
        assertThat(lane.clocks().get(0)).isEqualTo(Clocks.UNSET);

        lane.meet(false);
        assertThat(lane.clocks().get(0)).isEqualTo(900);
    }
}
