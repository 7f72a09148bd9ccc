package io.tidemark.merge.table;

import java.util.Locale;

/** What a target does with a delete. */
public enum DeletePolicy {
    APPLY,
    IGNORE,

    /** The row stays, and gets its {@link OwnColumn#DELETED_AT}. */
    MARK;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
