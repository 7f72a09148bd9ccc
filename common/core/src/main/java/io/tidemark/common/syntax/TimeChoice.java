package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import java.util.List;

/**
 * Which time a stream's windows go by.
 *
 * @param column what {@code ON} names, perhaps with its table; empty for the source's own event
 *     time
 * @param asTimestamp whether a date or an instant counts as the {@code TIMESTAMP} that it casts to
 * @param groupsNulls whether rows without a time form a window whose bounds are NULL, as under
 *     {@code GROUP BY}
 */
public record TimeChoice(List<Token> column, boolean asTimestamp, boolean groupsNulls) {
    public static TimeChoice of(List<Token> column) {
        return new TimeChoice(column, false, false);
    }

    public boolean isGiven() {
        return !column.isEmpty();
    }

    /** The column, without its table. */
    public Token name() {
        return column.get(column.size() - 1);
    }

    public TimeChoice on(List<Token> other) {
        return new TimeChoice(other, asTimestamp, groupsNulls);
    }
}
