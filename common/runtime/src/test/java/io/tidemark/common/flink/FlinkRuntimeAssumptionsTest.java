package io.tidemark.common.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What this package assumes of Flink's runtime. A failure names the class to reread. */
class FlinkRuntimeAssumptionsTest {
    private final OperatorHarness<KeyedRecord<Long>, Long> harness =
            OperatorHarness.keyed(new Host(), Types.LONG);
    private Host host;

    private static final class Host extends BaseOperator<KeyedRecord<Long>, Long>
            implements Triggerable<Bytes, Long> {
        @Override
        protected void process(KeyedRecord<Long> unused) {}

        @Override
        public void onEventTime(InternalTimer<Bytes, Long> timer) {
            emit(timer.getTimestamp());
        }

        @Override
        public void onProcessingTime(InternalTimer<Bytes, Long> timer) {}
    }

    @BeforeEach
    void start() throws Exception {
        host = (Host) harness.start(1).subtask(0).getOneInputOperator();
    }

    @AfterEach
    void stop() throws Exception {
        harness.close();
    }

    @Test
    void oneTimerServiceAdvancesWithoutTheOthers() throws Exception {
        InternalTimerService<Long> one =
                host.getInternalTimerService("one", LongSerializer.INSTANCE, host);
        InternalTimerService<Long> other =
                host.getInternalTimerService("other", LongSerializer.INSTANCE, host);
        host.setCurrentKey(Bytes.EMPTY);
        one.registerEventTimeTimer(0L, 10);
        one.registerEventTimeTimer(0L, 11);
        other.registerEventTimeTimer(0L, 5);

        TaskInternals.advance(one, 10, () -> false);
        assertThat(harness.takeOutput()).as("Reread TaskInternals.advance").containsExactly(10L);
        host.fireTimers(11);
        assertThat(harness.takeOutput())
                .as("Reread BaseOperator.fireTimers")
                .containsExactlyInAnyOrder(5L, 11L);
    }

    @Test
    void anOperatorSeesItsTasksOutputsAndConfiguration() {
        harness.subtask(0)
                .getEnvironment()
                .getTaskManagerInfo()
                .getConfiguration()
                .set(TaskManagerOptions.NUM_TASK_SLOTS, 7);
        assertThat(TaskInternals.slots(host)).as("Reread TaskInternals.slots").isEqualTo(7);
        assertThat(TaskInternals.isBackPressured(host))
                .as("Reread TaskInternals.isBackPressured")
                .isFalse();
    }

    @Test
    void aScanOfHeapStateGivesOnlyTheKeysThatWereThereAtItsStart() throws Exception {
        ValueStateDescriptor<Long> descriptor = new ValueStateDescriptor<>("values", Types.LONG);
        ValueState<Long> values = host.getRuntimeContext().getState(descriptor);
        for (byte key = 0; key < 100; key++) {
            host.setCurrentKey(new Bytes(new byte[] {key}));
            values.update(1L);
        }

        List<Bytes> scanned = new ArrayList<>();
        KeyedStateScan.forEach(
                host,
                descriptor,
                VoidNamespaceSerializer.INSTANCE,
                VoidNamespace.INSTANCE,
                (key, namespace) -> {
                    scanned.add(key);
                    host.setCurrentKey(new Bytes(new byte[] {key.array()[0], 1}));
                    values.update(2L);
                });

        assertThat(scanned).as("Reread KeyedStateScan").hasSize(100);
    }

    /** These classes need a running job, so the end-to-end tests cover them. */
    @Test
    void flinkIsTheVersionThatWasRead() {
        assertThat(EnvironmentInformation.getVersion())
                .as("Reread RowProgram, common.compatibility and cli.local, then update this line")
                .startsWith("2.2.");
    }
}
