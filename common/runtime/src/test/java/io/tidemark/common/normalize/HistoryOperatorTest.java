package io.tidemark.common.normalize;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.reconcile.Pairs;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.state.RepairRequest;
import java.io.InputStream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HistoryOperatorTest {
    private static final RepairRequest REREAD = new RepairRequest("--resnapshot m", true);

    /**
     * Stores the sample, in which "a" was read up to offset 5; or nothing, as the first release.
     */
    private static final class Earlier extends BaseOperator<Event, Event> {
        private final boolean storesSample;

        Earlier(boolean storesSample) {
            this.storesSample = storesSample;
        }

        @Override
        public void initializeState(StateInitializationContext context) throws Exception {
            try (InputStream sample =
                    getClass().getResourceAsStream("/stored/offsets-read-1.bin")) {
                context.getOperatorStateStore()
                        .getUnionListState(
                                new ListStateDescriptor<>(
                                        storesSample ? "offsets read" : "other",
                                        BytePrimitiveArraySerializer.INSTANCE))
                        .add(sample.readAllBytes());
            }
        }

        @Override
        protected void process(Event event) {}
    }

    @AutoClose OperatorHarness<Event, Event> harness;

    private void readAgainAfter(Earlier earlier) throws Exception {
        try (var before = OperatorHarness.of(earlier, EventSerializer.TYPE).start(1)) {
            harness = OperatorHarness.of(new HistoryOperator(REREAD), EventSerializer.TYPE);
            harness.restore(before.checkpoint(), 1);
        }
    }

    private boolean isHistory(String place, long offset) throws Exception {
        BinaryRowData row = new Pairs().set(1, 1).value().row();
        harness.sendTo(0, Change.of(null, row, new Origin(0, place, offset, 0, 0)));
        return ((Change) harness.takeOutput().get(0)).snapshot();
    }

    @Test
    void whatWasReadBeforeIsHistoryAlsoAfterACrash() throws Exception {
        readAgainAfter(new Earlier(true));
        assertThat(isHistory("a", 4)).isTrue();
        harness.restore(harness.checkpoint(), 1);

        assertThat(isHistory("a", 5)).isTrue();
        assertThat(isHistory("a", 6)).isFalse();
        assertThat(isHistory("b", 0)).isFalse();
    }

    @Test
    void aShorterFileOfTheSameNameDoesNotMakeHistoryNew() throws Exception {
        harness =
                OperatorHarness.of(new HistoryOperator(RepairRequest.NONE), EventSerializer.TYPE)
                        .start(1);
        assertThat(isHistory("a", 9)).isFalse();
        assertThat(isHistory("a", 1)).isFalse();
        var saved = harness.checkpoint();
        harness.close();
        harness = OperatorHarness.of(new HistoryOperator(REREAD), EventSerializer.TYPE);
        harness.restore(saved, 1);

        assertThat(isHistory("a", 8)).isTrue();
    }

    @Test
    void withoutSavedOffsetsAllIsHistoryAlsoAfterACrash() throws Exception {
        readAgainAfter(new Earlier(false));
        assertThat(isHistory("a", 4)).isTrue();
        harness.restore(harness.checkpoint(), 1);

        assertThat(isHistory("a", 6)).isTrue();
    }
}
