package io.tidemark.ingest.follow;

import io.tidemark.common.runtime.QuietClose;
import io.tidemark.ingest.table.CheckpointTrail;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link CaptureLoop} in a thread of its own, and emits its batches. A checkpoint holds a
 * batch whole or not at all.
 */
final class CaptureReader implements SourceReader<Report, CaptureState> {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(20);

    private final List<CaptureSource.Member> members;
    private final int scanThreads;
    private final FollowerProgress progress;
    private final Consumer<String> warnings;
    private final BlockingQueue<CaptureLoop.Batch> batches = new ArrayBlockingQueue<>(2);
    private volatile CompletableFuture<Void> available = CompletableFuture.completedFuture(null);
    private volatile @Nullable Throwable failure;
    private CaptureState state = CaptureState.NEW;
    private @Nullable Running running;

    private record Running(
            CaptureLoop loop, Thread thread, CheckpointTrail<Follower.Position> trail) {}

    CaptureReader(
            List<CaptureSource.Member> members,
            int scanThreads,
            FollowerProgress progress,
            Consumer<String> warnings) {
        this.progress = progress;
        this.members = members;
        this.scanThreads = scanThreads;
        this.warnings = warnings;
    }

    @Override
    public void addSplits(List<CaptureState> restored) {
        state = restored.get(0);
    }

    @Override
    public void start() {}

    @Override
    public InputStatus pollNext(ReaderOutput<Report> output) throws Exception {
        if (running == null) {
            running = begin(output);
        }
        if (failure != null) {
            ExceptionUtils.rethrowException(failure);
        }
        CaptureLoop.Batch batch = batches.poll();
        if (batch == null) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        batch.reports().forEach(output::collect);
        state = batch.after();
        return batch.last() ? InputStatus.END_OF_INPUT : InputStatus.MORE_AVAILABLE;
    }

    private Running begin(ReaderOutput<Report> output) throws IOException {
        Map<String, List<byte[]>> inherited = new HashMap<>();
        for (CaptureSource.Member member : members) {
            if (member.method().followsLog() && member.method().capture().mirror() == null) {
                output.collect(
                        new Report.Handover(
                                member.uid(), splits -> inherited.put(member.uid(), splits)));
            }
        }
        CaptureLoop loop =
                new CaptureLoop(
                        members,
                        state,
                        inherited,
                        scanThreads,
                        progress,
                        warnings,
                        batch -> {
                            batches.put(batch);
                            available.complete(null);
                        });
        state = loop.state();
        Thread thread = new Thread(() -> run(loop), "tidemark-capture");
        thread.setDaemon(true);
        thread.start();
        return new Running(loop, thread, new CheckpointTrail<>(loop.trail()));
    }

    private void run(CaptureLoop loop) {
        try {
            loop.run();
        } catch (Throwable e) {
            failure = e;
            available.complete(null);
        }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        // Flink waits on the first future that it was given, until that one completes.
        if (available.isDone()) {
            available = new CompletableFuture<>();
        }
        if (running == null || failure != null || !batches.isEmpty()) {
            available.complete(null);
        }
        return available;
    }

    @Override
    public List<CaptureState> snapshotState(long checkpointId) {
        if (running != null) {
            running.trail.add(checkpointId, state.position());
            running.loop.checkpointed(checkpointId, state);
        }
        return List.of(state);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        if (running != null) {
            running.loop.completed(checkpointId);
            running.trail.complete(checkpointId).ifPresent(running.loop::release);
        }
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
        Running last = running;
        if (last != null) {
            last.loop.end();
            batches.clear();
            // A task that is cancelled has been interrupted, and must wait all the same.
            boolean interrupted = Thread.interrupted();
            QuietClose.of(() -> last.thread.join(CLOSE_PATIENCE.toMillis()));
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
