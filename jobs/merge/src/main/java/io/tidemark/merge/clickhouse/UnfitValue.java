package io.tidemark.merge.clickhouse;

import io.tidemark.merge.table.TargetColumn;

/** Why a row goes to the rejects. */
final class UnfitValue extends Exception {
    private static final long serialVersionUID = 1L;

    UnfitValue(TargetColumn column, String value) {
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
