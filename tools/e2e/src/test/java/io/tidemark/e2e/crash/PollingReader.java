package io.tidemark.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Reads the databases that have transactions, again and again, and notes any half of a checkpoint.
 */
final class PollingReader implements AutoCloseable {
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Queue<String> halves = new ConcurrentLinkedQueue<>();
    private final AtomicInteger reads = new AtomicInteger();
    private final Future<?> polling;

    PollingReader(List<Warehouse> warehouses) {
        polling =
                thread.scheduleWithFixedDelay(
                        () ->
                                warehouses.stream()
                                        .filter(
                                                warehouse ->
                                                        warehouse.database().product()
                                                                != DatabaseProduct.CLICKHOUSE)
                                        .forEach(this::read),
                        0,
                        300,
                        TimeUnit.MILLISECONDS);
    }

    private void read(Warehouse warehouse) {
        try {
            String distance = warehouse.distanceFromLedger();
            reads.incrementAndGet();
            if (!distance.equals("0,0,0")) {
                halves.add(warehouse.database().product() + ": " + distance);
            }
        } catch (SQLException restarting) {
            // Not counted as a read.
        }
    }

    /** Gives the number of reads. */
    int assertSawWholeCheckpoints() {
        assertThat(polling).isNotDone();
        assertThat(halves).isEmpty();
        assertThat(reads).hasValueGreaterThan(20);
        return reads.get();
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
