package io.tidemark.merge.table;

import java.util.Locale;

/** What a target keeps of the changes. */
public enum MergeStrategy {
    UPSERT,
    APPEND,
    SNAPSHOT;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
