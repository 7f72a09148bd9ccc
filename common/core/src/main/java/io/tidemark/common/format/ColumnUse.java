package io.tidemark.common.format;

import java.io.Serializable;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a job does with a table's columns, which decides what a value costs that cannot be read.
 *
 * @param unused the columns that no statement reads. Such a value is NULL there, and its row counts
 * @param version the column that orders the changes of a key, if one does
 */
public record ColumnUse(Set<String> unused, @Nullable String version) implements Serializable {
    public static final ColumnUse ALL = new ColumnUse(Set.of(), null);

    public boolean uses(String column) {
        return !unused.contains(column);
    }
}
