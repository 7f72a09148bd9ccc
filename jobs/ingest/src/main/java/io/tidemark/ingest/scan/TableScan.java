package io.tidemark.ingest.scan;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.LongPredicate;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a table. It cuts the keys into ranges of about a page, which are read side by side
 * and handed out in key order. So one key says how far it has come.
 */
public final class TableScan {
    /**
     * The rows of one query.
     *
     * @param end the key up to which all has been read with it; empty at the table's end
     * @param more whether its range has further rows
     */
    public record Page(List<Sighting> rows, List<String> end, boolean more, long tookMs) {}

    interface Reader {
        Future<Page> read(List<String> after, List<String> upTo, int mostRows);
    }

    private static final long UNKNOWN = Long.MAX_VALUE;

    private static final class Range {
        final List<String> upTo;
        final Future<Page> page;

        /** Where the log ended once the page had been read. */
        long logEnd = UNKNOWN;

        Range(List<String> upTo, Future<Page> page) {
            this.upTo = upTo;
            this.page = page;
        }
    }

    private final KeysetScan keys;
    private final Reader reader;
    private final Deque<Range> ranges = new ArrayDeque<>();
    private List<String> planned;
    private boolean allPlanned;

    TableScan(KeysetScan keys, List<String> after, Reader reader) {
        this.keys = keys;
        this.planned = after;
        this.reader = reader;
    }

    /** Has up to so many pages read, which bounds the heap that the scan takes. */
    public void readAhead(Connection connection, int pages) throws SQLException {
        while (!allPlanned && ranges.size() < pages) {
            int rows = keys.pageRows();
            List<String> upTo = keys.skip(connection, planned, rows);
            // With room for inserts, and to show that the range has ended.
            ranges.add(new Range(upTo, reader.read(planned, upTo, rows + rows / 8 + 1)));
            planned = upTo;
            allPlanned = upTo.isEmpty();
        }
    }

    /** Notes where the log ends now, for each page that has been read since the last call. */
    public void stamp(SupplierWithException<Long, SQLException> logEnd) throws SQLException {
        List<Range> read =
                ranges.stream()
                        .filter(range -> range.logEnd == UNKNOWN && range.page.isDone())
                        .toList();
        if (!read.isEmpty()) {
            long end = logEnd.get();
            read.forEach(range -> range.logEnd = end);
        }
    }

    /** The next page, once the follower has passed its stamp. */
    public @Nullable Page next(LongPredicate passed) throws SQLException, InterruptedException {
        Range first = ranges.peek();
        if (first == null || first.logEnd == UNKNOWN || !passed.test(first.logEnd)) {
            return null;
        }
        try {
            Page page = first.page.get();
            ranges.remove();
            if (page.more) {
                ranges.push(
                        new Range(first.upTo, reader.read(page.end, first.upTo, keys.pageRows())));
            }
            return page;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            }
            ExceptionUtils.rethrow(e.getCause());
            return null;
        }
    }

    public void cancel() {
        ranges.forEach(range -> range.page.cancel(false));
    }
}
