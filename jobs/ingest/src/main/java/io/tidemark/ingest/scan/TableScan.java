package io.tidemark.ingest.scan;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.LongPredicate;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** One reading of a table, in pages that other threads read. */
public interface TableScan {
    /**
     * Some rows.
     *
     * @param end the key up to which all has been read with it; empty at the table's end
     * @param more whether its range has further rows
     */
    record Page(List<Sighting> rows, List<String> end, boolean more, long tookMs) {}

    /** Has up to so many pages read, which bounds the heap that the scan takes. */
    void readAhead(Connection connection, int pages) throws SQLException;

    /** Notes where the log ends now, for each page that has been read since the last call. */
    void stamp(SupplierWithException<Long, SQLException> logEnd) throws SQLException;

    /** The next page, once the follower has passed its stamp. */
    @Nullable Page next(LongPredicate passed) throws SQLException, InterruptedException;

    void cancel();

    /** Throws what another thread has failed with. */
    static <T> T resultOf(Future<T> read) throws SQLException, InterruptedException {
        try {
            return read.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            }
            ExceptionUtils.rethrow(e.getCause());
            throw new IllegalStateException(e);
        }
    }
}
