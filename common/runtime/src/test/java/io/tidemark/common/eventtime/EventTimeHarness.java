package io.tidemark.common.eventtime;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.SplitEvent.Kind;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * An {@link EventTimeOperator} behind a simulated Kafka source, which reports on its partitions at
 * each tick. The idle timeout is one second.
 */
public final class EventTimeHarness implements AutoCloseable {
    public static final Duration IDLE_TIMEOUT = Duration.ofSeconds(1);

    private final OperatorHarness<Event, Event> harness;
    private final boolean[] unread;
    private final List<String> warnings = new ArrayList<>();
    private JobID job;

    public EventTimeHarness(StreamClock clock, int partitions, int parallelism) throws Exception {
        harness =
                OperatorHarness.of(operator(clock, false), EventSerializer.TYPE).start(parallelism);
        unread = new boolean[partitions];
        openPartitions();
    }

    static EventTimeOperator operator(StreamClock clock, boolean singleSplit) {
        return new EventTimeOperator(
                "m",
                new StateSignature("table 'm'", "job"),
                List.of(clock),
                singleSplit,
                IDLE_TIMEOUT,
                RepairRequest.NONE);
    }

    public OperatorHarness<Event, Event> operator() {
        return harness;
    }

    public void restore(OperatorHarness.Checkpoint checkpoint, int parallelism) throws Exception {
        JobWarnings.stopListening(job);
        harness.restore(checkpoint, parallelism);
        openPartitions();
    }

    private void openPartitions() throws Exception {
        job = harness.subtask(0).getEnvironment().getJobID();
        JobWarnings.listen(job, warnings::add, news -> {});
        for (int partition = 0; partition < unread.length; partition++) {
            send(SplitEvent.opened(partition, unread.length));
        }
    }

    public void send(int partition, BinaryRowData before, BinaryRowData after, boolean snapshot)
            throws Exception {
        Origin origin = new Origin(partition, "m-" + partition, 0, 0, 0);
        harness.sendTo(
                partition % harness.parallelism(),
                new Change(before, after, snapshot, origin, Clocks.NONE));
    }

    public void send(SplitEvent event) throws Exception {
        harness.sendTo(event.split() % harness.parallelism(), event);
    }

    /** While a transaction is open, the reader cannot call the partition drained. */
    public void setTransactionOpen(int partition, boolean open) {
        unread[partition] = open;
    }

    public void tick() throws Exception {
        harness.advance(OperatorHarness.TICK);
        awaitExchanges();
        for (int partition = 0; partition < unread.length; partition++) {
            send(SplitEvent.of(unread[partition] ? Kind.PENDING : Kind.DRAINED, partition));
            if (!unread[partition]) {
                send(SplitEvent.caughtUp(partition, harness.now().toEpochMilli()));
            }
        }
    }

    /** Subtasks call the job manager from a thread of their own, which must not fall behind. */
    private void awaitExchanges() throws IllegalAccessException {
        for (int index = 0; index < harness.parallelism(); index++) {
            Object exchange =
                    FieldUtils.readField(harness.subtask(index).getOperator(), "exchange", true);
            if (exchange != null) {
                ((CompletableFuture<?>) FieldUtils.readField(exchange, "call", true)).join();
            }
        }
    }

    public List<String> warnings() {
        return warnings;
    }

    @Override
    public void close() throws Exception {
        JobWarnings.stopListening(job);
        harness.close();
    }
}
