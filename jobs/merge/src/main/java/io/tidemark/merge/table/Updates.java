package io.tidemark.merge.table;

import java.util.Locale;

/** What {@link Strategy#APPEND} does with an update or a delete. */
public enum Updates {
    REFUSE,
    REJECT,
    STORE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
