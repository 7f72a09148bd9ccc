package io.tidemark.merge.clickhouse;

import org.jspecify.annotations.Nullable;

/** The highest version of one key, as its changes pass. NULL is the lowest. */
final class RowVersion {
    private @Nullable Object buried;
    private @Nullable Object highest;

    RowVersion(@Nullable Object ofTombstone, @Nullable Object ofRow) {
        this.buried = ofTombstone;
        this.highest = compare(ofRow, ofTombstone) > 0 ? ofRow : ofTombstone;
    }

    @Nullable Object highest() {
        return highest;
    }

    /**
     * Whether a change counts. A delete wins at an equal version, and one without takes the
     * highest.
     */
    boolean admit(@Nullable Object version, boolean delete) {
        Object its = delete && version == null ? highest : version;
        if (compare(its, highest) < 0 || (!delete && buried != null && compare(its, buried) == 0)) {
            return false;
        }
        highest = its;
        buried = delete ? its : buried;
        return true;
    }

    @SuppressWarnings("unchecked") // Both are values of one column.
    private static int compare(@Nullable Object one, @Nullable Object other) {
        return one == null || other == null
                ? Boolean.compare(one != null, other != null)
                : ((Comparable<Object>) one).compareTo(other);
    }
}
