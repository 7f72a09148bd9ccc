package io.tidemark.ingest.table;

import io.tidemark.common.mirror.NativeType;

/**
 * A column as a mirror reads it.
 *
 * @param column gives each value as a text that loses nothing
 * @param locator stays the same through a rename. Empty if the database has none
 * @param unlogged whether it is generated, and the log leaves such columns out
 */
public record ExactColumn(
        SourceColumn column, NativeType nativeType, String locator, boolean unlogged) {
    public String name() {
        return column.name();
    }
}
