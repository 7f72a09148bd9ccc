package io.tidemark.ingest.scan;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.LongPredicate;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a table with a key. It cuts the keys into ranges of about a page, which are read
 * side by side and handed out in key order. So one key says how far it has come.
 */
final class RangeScan implements TableScan {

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

    RangeScan(KeysetScan keys, List<String> after, Reader reader) {
        this.keys = keys;
        this.planned = after;
        this.reader = reader;
    }

    @Override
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

    @Override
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

    @Override
    public @Nullable Page next(LongPredicate passed) throws SQLException, InterruptedException {
        Range first = ranges.peek();
        if (first == null || first.logEnd == UNKNOWN || !passed.test(first.logEnd)) {
            return null;
        }
        Page page = TableScan.resultOf(first.page);
        ranges.remove();
        if (page.more()) {
            ranges.push(
                    new Range(first.upTo, reader.read(page.end(), first.upTo, keys.pageRows())));
        }
        return page;
    }

    @Override
    public void cancel() {
        ranges.forEach(range -> range.page.cancel(false));
    }
}
