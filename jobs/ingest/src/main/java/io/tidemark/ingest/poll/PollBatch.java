package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.Optional;

/**
 * The pages that one poll of one table found, and the positions of all tables after it. A
 * checkpoint holds a batch whole or not at all.
 *
 * @param number counts from 1 at each start
 */
record PollBatch(long number, List<PolledPage> pages, PollSplit after) {
    static final PollBatch NONE = new PollBatch(0, List.of(), PollSplit.NEW);

    PollBatch withoutPages() {
        return new PollBatch(number, List.of(), after);
    }

    Optional<PollPosition> positionOf(TableRef table) {
        return after.positions().stream()
                .filter(position -> position.table().equals(table))
                .findFirst();
    }
}
