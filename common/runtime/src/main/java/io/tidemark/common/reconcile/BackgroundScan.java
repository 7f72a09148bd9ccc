package io.tidemark.common.reconcile;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Reads a sink back in a thread of its own, so that a slow server holds up no checkpoint. */
public final class BackgroundScan<T, R> implements AutoCloseable {
    /** Passes on each row, and then tells how it has ended. */
    public interface Reading<T, R> {
        R read(Consumer<T> rows) throws Exception;
    }

    private static final int BUFFER_BYTES = 16 << 20;
    private static final int OVERHEAD_BYTES = 256;

    private final BlockingQueue<T> found = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(BUFFER_BYTES);
    private final ToLongFunction<T> size;
    private final FutureTask<R> scan;

    /** {@code size} gives a row's bytes, by which the rows that wait are bounded. */
    public BackgroundScan(Reading<T, R> reading, ToLongFunction<T> size) {
        this.size = size;
        scan = new FutureTask<>(() -> reading.read(this::offer));
        Thread thread = new Thread(scan, "tidemark-sink-scan");
        thread.setDaemon(true);
        thread.start();
    }

    private int bytesOf(T row) {
        return (int) Math.min(OVERHEAD_BYTES + size.applyAsLong(row), BUFFER_BYTES);
    }

    private void offer(T next) {
        try {
            // A driver may swallow the interrupt, so the wait also looks for itself.
            do {
                if (scan.isCancelled()) {
                    throw new CancellationException();
                }
            } while (!room.tryAcquire(bytesOf(next), 1, TimeUnit.SECONDS));
        } catch (InterruptedException e) {
            throw new CancellationException();
        }
        found.add(next);
    }

    /** Null if none comes within the time. */
    public @Nullable T poll(long waitMs) throws InterruptedException {
        T next = found.poll(waitMs, TimeUnit.MILLISECONDS);
        if (next != null) {
            room.release(bytesOf(next));
        }
        return next;
    }

    /** Whether nothing more will come. Then {@link #outcome} says how the scan has ended. */
    public boolean hasEnded() {
        return scan.isDone() && found.isEmpty();
    }

    /** Throws what ended the scan, if it failed. */
    public R outcome() throws Exception {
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
