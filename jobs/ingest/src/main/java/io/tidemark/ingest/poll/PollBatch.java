package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.Optional;

/**
 * What one table's turn has found, and where that leaves all tables. A checkpoint holds a turn
 * whole or not at all.
 *
 * @param number counts from 1 at each start
 */
record PollBatch(long number, List<PolledPage> pages, PollSplit after) {
    static final PollBatch NONE = new PollBatch(0, List.of(), PollSplit.NEW);

    PollBatch withoutPages() {
        return new PollBatch(number, List.of(), after);
    }

    Optional<PollPosition> bookmarkOf(TableRef table) {
        return after.bookmarks().stream()
                .filter(bookmark -> bookmark.table().equals(table))
                .findFirst();
    }
}
