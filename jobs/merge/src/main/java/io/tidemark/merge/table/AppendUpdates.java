package io.tidemark.merge.table;

import java.util.Locale;

/** What {@link MergeStrategy#APPEND} does with an update or a delete. */
public enum AppendUpdates {
    REFUSE,
    REJECT,
    STORE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
