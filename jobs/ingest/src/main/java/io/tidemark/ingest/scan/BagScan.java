package io.tidemark.ingest.scan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.Condition;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a table without a key. Nothing tells where a page ends, so it is one query, which
 * sees one moment, and starts over if it is cut short. Only its first page waits for the follower.
 */
final class BagScan implements TableScan {
    private static final int PAGE_CHARS = 1 << 20;
    private static final int MOST_ROWS = 10_000;
    private static final long UNKNOWN = Long.MAX_VALUE;

    /**
     * The query keeps the application from altering the table, so it must not outwait a target that
     * is down.
     */
    private static final Duration LONGEST_STALL = Duration.ofMinutes(2);

    /** In place of a key, in all pages but the last. */
    private static final List<String> GOES_ON = List.of("");

    private final CaptureSpec capture;
    private final SourceTable table;
    private final Runnable onPage;
    private final BlockingQueue<Page> pages = new ArrayBlockingQueue<>(2);
    private final FutureTask<Boolean> query;

    private long logEnd = UNKNOWN;

    /** Only the query's thread uses these. */
    private final List<TextRow> rows = new ArrayList<>();

    private long chars;
    private long pageStartMs;

    BagScan(
            CaptureSpec capture,
            SourceTable table,
            Supplier<Connections.Loan> loans,
            Executor threads,
            Runnable onPage) {
        this.capture = capture;
        this.table = table;
        this.onPage = onPage;
        this.query = new FutureTask<>(() -> read(loans));
        threads.execute(
                () -> {
                    query.run();
                    onPage.run();
                });
    }

    private boolean read(Supplier<Connections.Loan> loans) throws SQLException {
        CaptureDialect dialect = capture.dialect();
        String select =
                table.declared().stream()
                        .map(column -> KeysetScan.Term.of("t", column, dialect).select())
                        .collect(
                                joining(
                                        ", ",
                                        "SELECT ",
                                        " FROM " + dialect.sql(table.ref()) + " t"));
        // It is closed, and so ends its transaction, which keeps the columns as they were checked.
        try (Connections.Loan loan = loans.get();
                Connection connection = loan.get()) {
            dialect.begin(connection);
            Sql.execute(connection, dialect.allowLongQuery());
            Sql.execute(connection, select + " LIMIT 0");
            TableChecks checks = new TableChecks(capture, connection);
            checks.demandAllRows(table.ref());
            checks.demandSameColumns(table);
            pageStartMs = System.currentTimeMillis();
            if (dialect.stream(connection, Condition.of(select), this::take) && offer(List.of())) {
                return true;
            }
            throw new SQLException(
                    "its rows were not taken for " + LONGEST_STALL.toMinutes() + " minutes",
                    "HYT00");
        }
    }

    private boolean take(List<@Nullable String> texts) {
        rows.add(new TextRow(false, texts, 0));
        for (String text : texts) {
            chars += text == null ? 1 : text.length() + 8;
        }
        return (chars < PAGE_CHARS && rows.size() < MOST_ROWS) || offer(GOES_ON);
    }

    /** False if the scan has been given up. */
    private boolean offer(List<String> end) {
        Page page =
                new Page(
                        RowSightings.of(capture, true).of(table.ref(), rows),
                        end,
                        false,
                        System.currentTimeMillis() - pageStartMs);
        rows.clear();
        chars = 0;
        try {
            Deadline stall = Deadline.fromNow(LONGEST_STALL);
            while (!pages.offer(page, 100, TimeUnit.MILLISECONDS)) {
                if (query.isCancelled() || stall.isOverdue()) {
                    return false;
                }
            }
        } catch (InterruptedException e) {
            query.cancel(false);
            return false;
        }
        onPage.run();
        pageStartMs = System.currentTimeMillis();
        return true;
    }

    @Override
    public void readAhead(Connection connection, int most) {}

    @Override
    public void stamp(SupplierWithException<Long, SQLException> end) throws SQLException {
        if (logEnd == UNKNOWN && !pages.isEmpty()) {
            logEnd = end.get();
        }
    }

    @Override
    public @Nullable Page next(LongPredicate passed) throws SQLException, InterruptedException {
        if (query.isDone()) {
            TableScan.resultOf(query);
        }
        return logEnd != UNKNOWN && passed.test(logEnd) ? pages.poll() : null;
    }

    @Override
    public void cancel() {
        query.cancel(false);
    }
}
