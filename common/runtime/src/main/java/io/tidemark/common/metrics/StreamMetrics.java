package io.tidemark.common.metrics;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Reports one subtask's counts for one stream as Flink metrics, and keeps them in state.
 *
 * <p>A change is counted by the operator that decides its outcome. That may be an upstream one: the
 * key index drops repeats, for example. So a stream's total is the sum over operators and subtasks.
 */
public final class StreamMetrics {
    private static final StoredFormat FORMAT = new StoredFormat("stream figures", 1);

    private final StreamStatistics figures;
    private final MetricGroup group;

    /** Rescaling gives each entry to exactly one subtask, so the sum stays right. */
    private final ListState<byte[]> state;

    public StreamMetrics(
            AbstractStreamOperator<?> host, StateInitializationContext context, String stream)
            throws Exception {
        figures = new StreamStatistics(stream);
        String name = "figures:" + stream;
        var descriptor = new ListStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
        state = context.getOperatorStateStore().getListState(descriptor);
        for (byte[] stored : state.get()) {
            figures.addStored(FORMAT.reader(stored));
        }
        host.getRuntimeContext()
                .addAccumulator(
                        name + ":" + host.getOperatorID(), new StatisticsAccumulator(figures));
        group = groupOf(host, stream);
        for (StreamCounter count : StreamCounter.values()) {
            group.counter(count.metric(), new CountView(figures, count));
        }
    }

    private static MetricGroup groupOf(AbstractStreamOperator<?> host, String stream) {
        return host.getMetricGroup().addGroup("stream", stream);
    }

    /** For the operator that holds a stream's rows. The suppliers are called from other threads. */
    public static void reportHeld(
            AbstractStreamOperator<?> host,
            String stream,
            LongSupplier openWindows,
            LongSupplier rows) {
        MetricGroup group = groupOf(host, stream);
        group.gauge("openWindows", openWindows::getAsLong);
        group.gauge("rowsHeld", rows::getAsLong);
    }

    /** For the one operator that decides which of the stream's rows are late. */
    public void reportTimes(Gauge<Double> clockMs, Gauge<Double> clockLagMs) {
        group.gauge("clockMs", clockMs);
        group.histogram("latenessMs", new LatenessHistogram(figures.lateness()));
        group.gauge("clockLagMs", clockLagMs);
    }

    public StreamStatistics figures() {
        return figures;
    }

    public void save() throws Exception {
        ByteWriter out = FORMAT.writer();
        figures.write(out);
        state.update(List.of(out.toArray()));
    }

    private record CountView(StreamStatistics figures, StreamCounter count) implements Counter {
        @Override
        public void inc() {
            inc(1);
        }

        @Override
        public void inc(long more) {
            figures.add(count, more);
        }

        @Override
        public void dec() {
            inc(-1);
        }

        @Override
        public void dec(long less) {
            inc(-less);
        }

        @Override
        public long getCount() {
            return figures.get(count);
        }
    }
}
