package io.tidemark.common.join;

import io.tidemark.common.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows that one input has lost and gained under one key. */
final class RowDelta {
    final List<Bytes> removed = new ArrayList<>(0);
    final List<Bytes> added = new ArrayList<>(1);

    void take(JoinRecord change) {
        if (change.removed() != null) {
            removed.add(change.removed());
        }
        if (change.added() != null) {
            added.add(change.added());
        }
    }

    boolean isEmpty() {
        return removed.isEmpty() && added.isEmpty();
    }

    /** Drops each removal together with an addition of the same row. */
    void cancelOut() {
        if (removed.isEmpty() || added.isEmpty()) {
            return;
        }
        Map<Bytes, Integer> copies = new LinkedHashMap<>();
        removed.forEach(row -> copies.merge(row, -1, Integer::sum));
        added.forEach(row -> copies.merge(row, 1, Integer::sum));
        removed.clear();
        added.clear();
        copies.forEach(
                (row, count) ->
                        (count < 0 ? removed : added)
                                .addAll(Collections.nCopies(Math.abs(count), row)));
    }
}
