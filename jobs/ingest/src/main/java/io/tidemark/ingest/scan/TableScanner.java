package io.tidemark.ingest.scan;

import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** The threads that read the pages of one source's scans. They end while there is none. */
public final class TableScanner implements AutoCloseable {
    private static final int MOST_THREADS = 8;

    /** Beside those that read bags, and the source's own two connections. */
    public static final int MOST_THREADS_OF_A_MIRROR = 4;

    private static final int BAG_THREADS = 2;

    private final Connections connections;
    private final boolean logged;
    private final Runnable onPage;
    private final ThreadPoolExecutor threads;

    /** A bag keeps its thread to its end, and would starve the other tables. */
    private final ThreadPoolExecutor bagThreads = poolOf(BAG_THREADS);

    /** {@code onPage} is called from those threads, each time that one has read a page. */
    public TableScanner(Connections connections, int parallelism, boolean logged, Runnable onPage) {
        this.connections = connections;
        this.logged = logged;
        this.onPage = onPage;
        this.threads = poolOf(Math.min(parallelism, MOST_THREADS));
    }

    private static ThreadPoolExecutor poolOf(int size) {
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(
                        size,
                        size,
                        10,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new ExecutorThreadFactory("tidemark-scan"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Starts behind a key, or at the table's start if that is empty. */
    public TableScan scan(
            CaptureSpec capture, DatabaseIdentity identity, SourceTable table, List<String> after) {
        Supplier<Connections.Loan> loans = () -> connections.borrow(capture, identity);
        if (table.key().isEmpty()) {
            return new BagScan(capture, table, loans, bagThreads, onPage);
        }
        KeysetScan keys = KeysetScan.of(capture, table, table.key());
        return new RangeScan(
                keys,
                after,
                (from, to, mostRows) -> {
                    FutureTask<TableScan.Page> page =
                            new FutureTask<>(
                                    () -> {
                                        long startMs = System.currentTimeMillis();
                                        try (Connections.Loan loan = loans.get()) {
                                            KeysetScan.Page read =
                                                    keys.page(
                                                            loan::get,
                                                            keys.bound(false, to),
                                                            from,
                                                            mostRows);
                                            keys.demandUniqueKeys(loan.get(), read);
                                            if (capture.tracked() != null) {
                                                new TableChecks(capture, loan.get())
                                                        .demandSameColumns(table);
                                            }
                                            long tookMs = System.currentTimeMillis() - startMs;
                                            return new TableScan.Page(
                                                    RowSightings.of(capture, logged)
                                                            .of(table.ref(), read.rows()),
                                                    read.more() ? read.end() : to,
                                                    read.more(),
                                                    tookMs);
                                        }
                                    });
                    threads.execute(
                            () -> {
                                page.run();
                                onPage.run();
                            });
                    return page;
                });
    }

    @Override
    public void close() {
        threads.shutdownNow();
        bagThreads.shutdownNow();
    }
}
