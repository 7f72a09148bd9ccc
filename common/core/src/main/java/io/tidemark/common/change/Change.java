package io.tidemark.common.change;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * One insert, update or delete: an insert has no {@code before}, a delete no {@code after}, and an
 * update has both. Upstream of the key index, a change without {@code before} may be an upsert, and
 * {@code before} may hold only the key.
 *
 * @param snapshot whether the row was found by a snapshot, and so comes in no time order
 * @param clocks each stream's clock just before this change, to judge whether it is late; empty if
 *     the table has several splits, which have no common order
 * @param unchanged the columns that {@code after} has no value for, since they keep their old one.
 *     The key index fills them in, so the list is empty downstream of it
 */
public record Change(
        @Nullable BinaryRowData before,
        @Nullable BinaryRowData after,
        boolean snapshot,
        Origin origin,
        Clocks clocks,
        List<String> unchanged)
        implements Event {
    public Change(
            @Nullable BinaryRowData before,
            @Nullable BinaryRowData after,
            boolean snapshot,
            Origin origin,
            Clocks clocks) {
        this(before, after, snapshot, origin, clocks, List.of());
    }

    public static Change of(
            @Nullable BinaryRowData before, @Nullable BinaryRowData after, Origin origin) {
        return new Change(before, after, false, origin, Clocks.NONE);
    }

    public Change withRows(@Nullable BinaryRowData newBefore, @Nullable BinaryRowData newAfter) {
        return new Change(
                newBefore,
                newAfter,
                snapshot,
                origin,
                clocks,
                newAfter == null ? List.of() : unchanged);
    }

    public Change withClocks(Clocks newClocks) {
        return new Change(before, after, snapshot, origin, newClocks, unchanged);
    }

    public Change asSnapshot() {
        return new Change(before, after, true, origin, clocks, unchanged);
    }

    /** As Debezium spells it: r (snapshot), c, u or d. */
    public String operation() {
        if (before == null) {
            return snapshot ? "r" : "c";
        }
        return after == null ? "d" : "u";
    }

    /** The newest image of the row. */
    public BinaryRowData row() {
        return requireNonNull(after != null ? after : before);
    }
}
