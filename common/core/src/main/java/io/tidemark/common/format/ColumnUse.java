package io.tidemark.common.format;

import java.io.Serializable;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of a table a job reads. An unreadable value rejects its row only in such a column.
 *
 * @param unused the columns that no statement reads. An unreadable value becomes NULL there
 * @param version the table's {@code version-column}, if it has one
 */
public record ColumnUse(Set<String> unused, @Nullable String version) implements Serializable {
    public static final ColumnUse ALL = new ColumnUse(Set.of(), null);

    public boolean uses(String column) {
        return !unused.contains(column);
    }
}
