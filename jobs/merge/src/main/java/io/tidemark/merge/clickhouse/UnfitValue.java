package io.tidemark.merge.clickhouse;

import io.tidemark.merge.table.TargetColumn;

/** Why a row goes to the rejects. */
final class UnfitValue extends Exception {
    UnfitValue(TargetColumn column, String value) {
        super(
                "column '%s' is %s, which cannot hold %s"
                        .formatted(column.name(), column.type(), value),
                null,
                false,
                false);
    }
}
