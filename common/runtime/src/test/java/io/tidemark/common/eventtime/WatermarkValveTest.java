package io.tidemark.common.eventtime;

import static io.tidemark.common.change.SnapshotPhase.ENDED;
import static io.tidemark.common.change.SnapshotPhase.NONE;
import static io.tidemark.common.change.SnapshotPhase.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import org.junit.jupiter.api.Test;

class WatermarkValveTest {
    private final WatermarkValve valve = new WatermarkValve();

    private SnapshotPhase after(int sender, boolean wholeTable, SnapshotPhase phase) {
        valve.accept(
                new WatermarkEvent(
                        sender, 1, 2, wholeTable, phase, Clocks.NONE, false, EarlyFireTimes.NONE));
        return valve.snapshot();
    }

    @Test
    void aSnapshotGoesOnUntilASenderThatLagsHasPassedItOnToo() {
        assertThat(after(1, true, NONE)).isEqualTo(NONE);
        assertThat(after(0, true, RUNNING)).isEqualTo(RUNNING);
        assertThat(after(0, true, ENDED)).isEqualTo(RUNNING);
        assertThat(after(1, true, RUNNING)).isEqualTo(RUNNING);
        assertThat(after(1, true, ENDED)).isEqualTo(ENDED);
    }

    @Test
    void anInputPartitionWithoutASnapshotDoesNotHoldBackItsEnd() {
        assertThat(after(1, false, NONE)).isEqualTo(NONE);
        assertThat(after(0, false, RUNNING)).isEqualTo(RUNNING);
        assertThat(after(0, false, ENDED)).isEqualTo(ENDED);
    }
}
