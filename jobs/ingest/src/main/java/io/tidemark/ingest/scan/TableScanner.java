package io.tidemark.ingest.scan;

import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.SourceTable;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** The threads that read the pages of one source's scans. They end while there is none. */
public final class TableScanner implements AutoCloseable {
    private static final int MOST_THREADS = 8;

    private final Connections connections;
    private final boolean logged;
    private final Runnable onPage;
    private final ThreadPoolExecutor threads;

    /** {@code onPage} is called from those threads, each time that one has read a page. */
    public TableScanner(Connections connections, int parallelism, boolean logged, Runnable onPage) {
        int size = Math.min(parallelism, MOST_THREADS);
        this.connections = connections;
        this.logged = logged;
        this.onPage = onPage;
        this.threads =
                new ThreadPoolExecutor(
                        size,
                        size,
                        10,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new ExecutorThreadFactory("tidemark-scan"));
        threads.allowCoreThreadTimeOut(true);
    }

    /** Starts behind a key, or at the table's start if that is empty. */
    public TableScan scan(
            CaptureSpec capture, DatabaseIdentity identity, SourceTable table, List<String> after) {
        KeysetScan keys = KeysetScan.of(capture, table, table.key());
        return new TableScan(
                keys,
                after,
                (from, to, mostRows) -> {
                    FutureTask<TableScan.Page> page =
                            new FutureTask<>(
                                    () -> {
                                        long startMs = System.currentTimeMillis();
                                        try (Connections.Loan loan =
                                                connections.borrow(capture, identity)) {
                                            KeysetScan.Page read =
                                                    keys.page(
                                                            loan::get,
                                                            keys.bound(false, to),
                                                            from,
                                                            mostRows);
                                            keys.demandUniqueKeys(loan.get(), read);
                                            long tookMs = System.currentTimeMillis() - startMs;
                                            return new TableScan.Page(
                                                    new Sightings(capture, logged)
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
    }
}
