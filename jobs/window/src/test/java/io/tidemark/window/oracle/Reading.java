package io.tidemark.window.oracle;

import org.jspecify.annotations.Nullable;

/**
 * A row of the table under test. An event window starts where the state is 0 or 3, and ends where
 * it is 2 or 3. WHERE drops the rows whose value is 9.
 */
public record Reading(
        int id, long timeMs, int place, @Nullable Integer value, @Nullable Integer state) {
    public boolean passesWhere() {
        return value == null || value != 9;
    }
}
