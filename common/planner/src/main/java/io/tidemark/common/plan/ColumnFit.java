package io.tidemark.common.plan;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.Position;
import java.util.List;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/** Checks that the columns of a query fit those of its target, by position. */
final class ColumnFit {
    private ColumnFit() {}

    static void check(
            List<Column> given, List<RowType.RowField> wanted, String target, Position position) {
        if (given.size() != wanted.size()) {
            throw position.error(
                    "table '%s' takes %s columns (%s), but gets %s (%s). Make the two lists match."
                            .formatted(
                                    target,
                                    wanted.size(),
                                    wanted.stream()
                                            .map(RowType.RowField::getName)
                                            .collect(joining(", ")),
                                    given.size(),
                                    given.stream().map(Column::getName).collect(joining(", "))));
        }
        for (int i = 0; i < given.size(); i++) {
            LogicalType from = given.get(i).getDataType().getLogicalType().copy(true);
            LogicalType to = wanted.get(i).getType().copy(true);
            if (!LogicalTypeCasts.supportsImplicitCast(from, to)) {
                throw position.error(
                        "column '%s' of table '%s' is %s, but gets '%s', which is %s. Change the column's type or the order, or add a CAST."
                                .formatted(
                                        wanted.get(i).getName(),
                                        target,
                                        to.asSummaryString(),
                                        given.get(i).getName(),
                                        from.asSummaryString()));
            }
        }
    }
}
