package io.tidemark.common.change;

import org.jspecify.annotations.Nullable;

/**
 * What the reader of an exact topic tells its key index, which holds no rows for as long as the
 * topic's changes can be trusted.
 *
 * @param seed the change of a {@link Kind#SEED}
 */
public record IndexEvent(Kind kind, @Nullable Change seed) implements Event {
    public enum Kind {
        /** The changes that follow have their true old rows, and come once. */
        DORMANT,
        /** A change that the index's readers have had, and that it must now store. */
        SEED,
        /** The index has every row, and is needed from here on. */
        AWAKE
    }

    public static final IndexEvent DORMANT = new IndexEvent(Kind.DORMANT, null);
    public static final IndexEvent AWAKE = new IndexEvent(Kind.AWAKE, null);

    public static IndexEvent seed(Change change) {
        return new IndexEvent(Kind.SEED, change);
    }
}
