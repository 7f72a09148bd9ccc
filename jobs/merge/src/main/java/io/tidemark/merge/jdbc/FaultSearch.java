package io.tidemark.merge.jdbc;

import io.tidemark.merge.store.StagedBatch;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Merges rows in their order, and finds those that the database refuses, at a cost that grows with
 * the rows and no faster.
 *
 * <p>The first attempt takes all rows. One that fails is halved until the refused row stands alone.
 * After that row an attempt takes half as many rows as have passed since. So where refusals are
 * dense each row is tried once, and where they are rare the attempts are soon large again.
 */
final class FaultSearch {
    /** Merges all of some rows, or else none and gives the reason. */
    interface Attempt {
        Optional<String> merge(StagedBatch rows) throws SQLException;
    }

    private FaultSearch() {}

    /** Gives the reason for each refused row, by its sequence number. */
    static Map<Long, String> mergeAll(StagedBatch rows, Attempt attempt) throws SQLException {
        Map<Long, String> refused = new LinkedHashMap<>();
        long passed = 2 * rows.rows();
        long suspects = 0;
        for (long done = 0; done < rows.rows(); ) {
            long wanted = (suspects > 0 ? suspects : passed) / 2;
            long size = Math.max(1, Math.min(rows.rows() - done, wanted));
            long first = rows.firstSequence() + done;
            Optional<String> fault = attempt.merge(new StagedBatch(rows.attempt(), first, size));
            if (fault.isEmpty()) {
                done += size;
                passed += size;
                suspects = Math.max(0, suspects - size);
            } else if (size > 1) {
                suspects = size;
            } else {
                refused.put(first, fault.get());
                done++;
                passed = 0;
                suspects = 0;
            }
        }
        return refused;
    }
}
