package io.tidemark.merge.clickhouse;

import io.tidemark.merge.table.Column;

/** Why a row goes to the rejects. */
final class UnfitValue extends Exception {
    private static final long serialVersionUID = 1L;

    UnfitValue(Column column, String value) {
        super(
                "column '"
                        + column.name()
                        + "' is "
                        + column.type()
                        + ", which cannot hold "
                        + value,
                null,
                false,
                false);
    }
}
