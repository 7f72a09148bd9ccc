package io.tidemark.common.clock;

import static io.tidemark.common.change.SnapshotPhase.ENDED;
import static io.tidemark.common.change.SnapshotPhase.NONE;
import static io.tidemark.common.change.SnapshotPhase.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Early;
import io.tidemark.common.change.Progress;
import io.tidemark.common.change.SnapshotPhase;
import org.junit.jupiter.api.Test;

class ProgressValveTest {
    private final ProgressValve valve = new ProgressValve();

    private SnapshotPhase after(int sender, boolean wholeTable, SnapshotPhase phase) {
        valve.accept(new Progress(sender, 1, 2, wholeTable, phase, Clocks.NONE, false, Early.NONE));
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
