package io.tidemark.ingest.table;

import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.util.function.SupplierWithException;

/** A server's list of open transactions, which all who wait for some share. */
public final class OpenTransactions {
    private Set<String> open = Set.of();
    private long listedMs;
    private long nextListMs;

    /** Those that were open at some moment since the given one, if that is known yet. */
    public Optional<Set<String>> since(
            long sinceMs, SupplierWithException<Optional<Set<String>>, SQLException> list)
            throws SQLException {
        long nowMs = System.currentTimeMillis();
        if (nowMs >= Math.max(sinceMs, nextListMs)) {
            Optional<Set<String>> listed = list.get();
            if (listed.isPresent()) {
                open = listed.get();
                listedMs = nowMs;
            }
            // With jitter: MySQL refreshes its list only after 100 ms in which nobody has read it.
            nextListMs =
                    System.currentTimeMillis()
                            + ThreadLocalRandom.current()
                                    .nextLong(150, listed.isPresent() ? 300 : 1_500);
        }
        return listedMs >= sinceMs ? Optional.of(open) : Optional.empty();
    }
}
