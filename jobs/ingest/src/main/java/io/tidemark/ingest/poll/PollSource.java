package io.tidemark.ingest.poll;

import static java.util.Objects.requireNonNull;

import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.CheckpointTrail;
import io.tidemark.ingest.table.SourceWarnings;
import io.tidemark.ingest.table.StartupMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** The Flink source of polled tables. It has one split and one reader. */
record PollSource(CaptureSpec capture, PollSpec polling)
        implements Source<PolledPage, PollSplit, Optional<PollSplit>> {
    @Override
    public Boundedness getBoundedness() {
        return capture.startup() == StartupMode.SNAPSHOT
                ? Boundedness.BOUNDED
                : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<PolledPage, PollSplit> createReader(SourceReaderContext context) {
        return new Reader(this, new AtomicReference<>(PollBatch.NONE), context);
    }

    @Override
    public SplitEnumerator<PollSplit, Optional<PollSplit>> createEnumerator(
            SplitEnumeratorContext<PollSplit> context) {
        return new Enumerator(context, Optional.of(PollSplit.NEW));
    }

    @Override
    public SplitEnumerator<PollSplit, Optional<PollSplit>> restoreEnumerator(
            SplitEnumeratorContext<PollSplit> context, Optional<PollSplit> unassigned) {
        return new Enumerator(context, unassigned);
    }

    @Override
    public SimpleVersionedSerializer<PollSplit> getSplitSerializer() {
        return new PollSplit.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<Optional<PollSplit>> getEnumeratorCheckpointSerializer() {
        PollSplit.Serializer splits = new PollSplit.Serializer();
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return splits.getVersion();
            }

            @Override
            public byte[] serialize(Optional<PollSplit> unassigned) {
                return unassigned.map(splits::serialize).orElse(new byte[0]);
            }

            @Override
            public Optional<PollSplit> deserialize(int version, byte[] stored) {
                return stored.length == 0
                        ? Optional.empty()
                        : Optional.of(splits.deserialize(version, stored));
            }
        };
    }

    /** Tells the poller which batch is checkpointed. Only then may it prune logs or reset flags. */
    private static final class Reader
            extends SingleThreadMultiplexSourceReaderBase<
                    PollBatch, PolledPage, PollSplit, AtomicReference<PollBatch>> {
        private final AtomicReference<PollBatch> stored;
        private final AtomicReference<PollBatch> emitted = new AtomicReference<>(PollBatch.NONE);
        private final CheckpointTrail<PollBatch> trail = new CheckpointTrail<>(1);

        Reader(PollSource source, AtomicReference<PollBatch> stored, SourceReaderContext context) {
            super(
                    () ->
                            new ServerPoller(
                                    new PollSession(
                                            source.capture,
                                            source.polling,
                                            stored::get,
                                            new SourceWarnings(
                                                    source.capture, context.metricGroup()))),
                    (batch, output, last) -> {
                        batch.pages().forEach(output::collect);
                        last.set(batch.withoutPages());
                    },
                    context.getConfiguration(),
                    context);
            this.stored = stored;
        }

        @Override
        protected AtomicReference<PollBatch> initializedState(PollSplit split) {
            emitted.set(new PollBatch(0, List.of(), split));
            return emitted;
        }

        @Override
        protected PollSplit toSplitType(String id, AtomicReference<PollBatch> last) {
            return requireNonNull(last.get()).after();
        }

        @Override
        protected void onSplitFinished(Map<String, AtomicReference<PollBatch>> finished) {}

        @Override
        public List<PollSplit> snapshotState(long checkpointId) {
            trail.add(checkpointId, requireNonNull(emitted.get()));
            return super.snapshotState(checkpointId);
        }

        @Override
        public void notifyCheckpointComplete(long checkpointId) {
            trail.complete(checkpointId).ifPresent(stored::set);
        }
    }

    private static final class Enumerator
            implements SplitEnumerator<PollSplit, Optional<PollSplit>> {
        private final SplitEnumeratorContext<PollSplit> context;
        private Optional<PollSplit> unassigned;

        Enumerator(SplitEnumeratorContext<PollSplit> context, Optional<PollSplit> unassigned) {
            this.context = context;
            this.unassigned = unassigned;
        }

        @Override
        public void addReader(int subtask) {
            unassigned.ifPresent(split -> context.assignSplit(split, subtask));
            unassigned = Optional.empty();
            context.signalNoMoreSplits(subtask);
        }

        @Override
        public void addSplitsBack(List<PollSplit> splits, int subtask) {
            // Flink also calls this with none, if the reader failed before it got the split.
            splits.forEach(split -> unassigned = Optional.of(split));
        }

        @Override
        public Optional<PollSplit> snapshotState(long checkpointId) {
            return unassigned;
        }

        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void close() {}
    }
}
