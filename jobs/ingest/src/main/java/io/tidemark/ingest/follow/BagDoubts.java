package io.tidemark.ingest.follow;

import io.tidemark.common.codec.Bytes;
import io.tidemark.ingest.scan.Sighting;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says when a bag has to be counted again.
 *
 * <p>Its scan is one query. A change that the log gives before that query's first page may or may
 * not be in it, so the scan cannot count such a row. That does no harm if the row's count was right
 * before, since the log keeps it right. So scans follow each other until no row has been in doubt
 * in all of them.
 */
final class BagDoubts {
    /** Bounds the heap. Past it, every row is in doubt. */
    private static final int MOST_ROWS = 200_000;

    /** The rows whose counts may be wrong, or null for all. */
    private @Nullable Set<Bytes> doubted;

    /** Those of them that this scan cannot count either. */
    private final Set<Bytes> uncounted = new HashSet<>();

    private boolean awaitsFirstPage;

    void beginScan(ScanKind kind) {
        if (kind != ScanKind.RECOUNT) {
            doubted = kind == ScanKind.AUDIT ? Set.of() : null;
        }
        uncounted.clear();
        awaitsFirstPage = true;
    }

    void abandonScan() {
        awaitsFirstPage = false;
    }

    void note(Report.Via via, List<Sighting> rows) {
        awaitsFirstPage &= via != Report.Via.SCAN;
        for (Sighting row : awaitsFirstPage ? rows : List.<Sighting>of()) {
            if (uncounted.size() < MOST_ROWS && (doubted == null || doubted.contains(row.key()))) {
                uncounted.add(row.key());
            }
        }
    }

    /** Says whether another scan must follow. */
    boolean endScan() {
        awaitsFirstPage = false;
        doubted = uncounted.size() < MOST_ROWS ? Set.copyOf(uncounted) : null;
        uncounted.clear();
        return doubted == null || !doubted.isEmpty();
    }
}
