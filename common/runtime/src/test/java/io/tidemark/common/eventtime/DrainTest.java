package io.tidemark.common.eventtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A drain ends a source at any row, which must not pass for the end of its table. */
class DrainTest {
    @Test
    void aDrainInTheMiddleOfASecondReadingIsRefused() throws Exception {
        EventTimeOperator operator =
                new EventTimeOperator(
                                "m",
                                new StateSignature("table 'm'", "job"),
                                List.of(),
                                true,
                                EventTimeHarness.IDLE_TIMEOUT,
                                new RepairRequest("--resnapshot m", true))
                        .endless(true);
        try (OperatorHarness<Event, Event> harness =
                OperatorHarness.of(operator, EventSerializer.TYPE).start(1)) {
            harness.sendTo(0, SplitEvent.snapshot(0, true));
            assertThatThrownBy(harness::endInput).hasMessageContaining("without --drain");
            harness.sendTo(0, SplitEvent.snapshot(0, false));
            harness.endInput();
        }
    }
}
