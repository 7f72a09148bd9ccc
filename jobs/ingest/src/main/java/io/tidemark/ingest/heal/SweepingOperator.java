package io.tidemark.ingest.heal;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.TaskInternals;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Holds {@link KnownTable}s in keyed state, and sweeps them in between their reports. */
abstract class SweepingOperator extends BaseOperator<Report, Event> {
    private static final long serialVersionUID = 1L;

    private transient MapState<Bytes, byte[]> pages;
    private transient boolean sweepIsDue;

    abstract Collection<KnownTable> tables();

    /** Comes after a step of the sweeps that no report has caused. */
    void swept() {}

    final SingleOutputStreamOperator<Event> behind(DataStream<Report> reports, String uid) {
        return chainedTo(
                DataStreamUtils.reinterpretAsKeyedStream(
                        reports, report -> Bytes.EMPTY, BytesSerializer.TYPE),
                uid + "/known-rows",
                EventSerializer.TYPE);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        pages =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "digests",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
    }

    final KnownTable newTable(CaptureSpec capture, CaptureMethod method, Consumer<Event> out) {
        return new KnownTable(
                capture,
                key -> {
                    setCurrentKey(key);
                    return pages;
                },
                new ScanMetrics(
                        getMetricGroup(),
                        capture,
                        method,
                        getRuntimeContext().getJobInfo().getJobId()),
                out);
    }

    @Override
    public void open() {
        sweepSoon();
    }

    final void sweepSoon() {
        if (!sweepIsDue && tables().stream().anyMatch(KnownTable::isSweeping)) {
            sweepIsDue = true;
            later(
                    Duration.ZERO,
                    () -> {
                        sweepIsDue = false;
                        if (!TaskInternals.isBackPressured(this)) {
                            sweep();
                            swept();
                        }
                        sweepSoon();
                    });
        }
    }

    private void sweep() throws Exception {
        noteActivity();
        for (KnownTable table : tables()) {
            if (table.isSweeping()) {
                table.sweep();
            }
        }
    }

    /** No timer fires after the end of the input. */
    @Override
    public void finish() throws Exception {
        while (tables().stream().anyMatch(KnownTable::isSweeping)) {
            sweep();
        }
        super.finish();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        for (KnownTable table : tables()) {
            table.flush();
        }
    }
}
