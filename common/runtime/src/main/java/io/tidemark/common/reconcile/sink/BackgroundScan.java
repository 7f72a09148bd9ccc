package io.tidemark.common.reconcile.sink;

import io.tidemark.common.change.Change;
import io.tidemark.common.connector.SinkScanner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Reads a sink back in a thread of its own, so that a slow server holds up no checkpoint. */
final class BackgroundScan implements AutoCloseable {
    record Found(SinkScanner.Kept kept, Change change) {
        int bytes() {
            long size = 256L + kept.content().array().length + change.row().getSizeInBytes();
            return (int) Math.min(size, BUFFER_BYTES);
        }
    }

    private static final int BUFFER_BYTES = 16 << 20;

    private final BlockingQueue<Found> found = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(BUFFER_BYTES);
    private final FutureTask<Boolean> scan;

    BackgroundScan(SinkScanner scanner) {
        scan =
                new FutureTask<>(
                        () -> {
                            SinkScanner.Reader sink = scanner.open();
                            sink.replay((kept, change) -> offer(new Found(kept, change)));
                            return sink.hasLostRows();
                        });
        Thread thread = new Thread(scan, "tidemark-sink-scan");
        thread.setDaemon(true);
        thread.start();
    }

    private void offer(Found next) {
        try {
            // A driver may swallow the interrupt, so the wait also looks for itself.
            do {
                if (scan.isCancelled()) {
                    throw new CancellationException();
                }
            } while (!room.tryAcquire(next.bytes(), 1, TimeUnit.SECONDS));
        } catch (InterruptedException e) {
            throw new CancellationException();
        }
        found.add(next);
    }

    /** Null if none comes within the time. */
    @Nullable Found poll(long waitMs) throws InterruptedException {
        Found next = found.poll(waitMs, TimeUnit.MILLISECONDS);
        if (next != null) {
            room.release(next.bytes());
        }
        return next;
    }

    /** Whether nothing more will come. Then {@link #hasLostRows} says how the scan has ended. */
    boolean hasEnded() {
        return scan.isDone() && found.isEmpty();
    }

    /** Throws what ended the scan, if it failed. */
    boolean hasLostRows() throws Exception {
        try {
            return scan.get();
        } catch (ExecutionException e) {
            ExceptionUtils.rethrowException(e.getCause());
            throw e;
        }
    }

    @Override
    public void close() {
        scan.cancel(true);
    }
}
