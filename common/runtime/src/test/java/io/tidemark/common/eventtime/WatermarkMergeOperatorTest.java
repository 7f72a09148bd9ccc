package io.tidemark.common.eventtime;

import static io.tidemark.common.change.SnapshotPhase.ENDED;
import static io.tidemark.common.change.SnapshotPhase.NONE;
import static io.tidemark.common.change.SnapshotPhase.RUNNING;
import static io.tidemark.common.runtime.OperatorHarness.TICK;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Two upstream subtasks read one split each. */
class WatermarkMergeOperatorTest {
    private final OperatorHarness<KeyedRecord<Change>, Event> harness =
            OperatorHarness.keyed(new WatermarkMergeOperator(), EventSerializer.TYPE);

    @AfterEach
    void close() throws Exception {
        harness.close();
    }

    private void report(int sender, SnapshotPhase phase, long clockMs) throws Exception {
        Clocks clocks = Clocks.NONE.advance(0, clockMs);
        OperatorHarness.broadcast(
                harness,
                new WatermarkEvent(sender, 1, 2, false, phase, clocks, false, EarlyFireTimes.NONE));
    }

    private List<Long> clocksAfterATick() throws Exception {
        harness.advance(TICK);
        return harness.takeOutput().stream()
                .map(event -> ((WatermarkEvent) event).clocks().get(0))
                .toList();
    }

    @Test
    void everySubtaskEmitsTheLowestClockOnceAllSendersHaveReported() throws Exception {
        harness.start(3);

        report(0, NONE, 50);
        assertThat(clocksAfterATick()).containsOnly(Clocks.UNSET);
        report(1, NONE, 20);
        assertThat(clocksAfterATick()).containsExactly(20L, 20L, 20L);
        report(0, NONE, 60);
        assertThat(clocksAfterATick()).isEmpty();
        report(1, NONE, 90);
        assertThat(clocksAfterATick()).containsExactly(60L, 60L, 60L);
    }

    @Test
    void aSnapshotIsAnnouncedAheadOfItsRowsAndEndsWithItsLastSplit() throws Exception {
        harness.start(1);
        Change row = Change.of(null, new BinaryRowData(0), Origin.computed());

        report(0, RUNNING, Clocks.UNSET);
        harness.send(KeyedRecord.value(new Bytes(new byte[] {1}), row));
        report(1, RUNNING, Clocks.UNSET);
        report(0, ENDED, 10);
        assertThat(harness.takeOutput())
                .<Object>map(
                        event -> event instanceof WatermarkEvent mark ? mark.snapshot() : "row")
                .containsExactly(RUNNING, "row");

        report(1, ENDED, 20);
        assertThat(harness.takeOutput())
                .map(event -> ((WatermarkEvent) event).snapshot())
                .containsExactly(ENDED);
    }

    @Test
    void aCheckpointFlushesTheClockAndARescaledOperatorWaitsForEverySenderAgain() throws Exception {
        harness.start(1);
        report(0, NONE, 50);
        report(1, NONE, 20);

        harness.restore(harness.checkpoint(), 2);
        assertThat(harness.takeOutput())
                .map(event -> ((WatermarkEvent) event).clocks().get(0))
                .containsExactly(20L);

        report(0, NONE, 70);
        assertThat(clocksAfterATick()).containsOnly(Clocks.UNSET);
        report(1, NONE, 20);
        assertThat(clocksAfterATick()).containsExactly(20L, 20L);
    }
}
