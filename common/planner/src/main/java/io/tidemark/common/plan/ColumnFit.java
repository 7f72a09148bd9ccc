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
                    "table '"
                            + target
                            + "' takes "
                            + wanted.size()
                            + " columns ("
                            + wanted.stream().map(RowType.RowField::getName).collect(joining(", "))
                            + "), but gets "
                            + given.size()
                            + " ("
                            + given.stream().map(Column::getName).collect(joining(", "))
                            + "). Make the two lists match.");
        }
        for (int i = 0; i < given.size(); i++) {
            LogicalType from = given.get(i).getDataType().getLogicalType().copy(true);
            LogicalType to = wanted.get(i).getType().copy(true);
            if (!LogicalTypeCasts.supportsImplicitCast(from, to)) {
                throw position.error(
                        "column '"
                                + wanted.get(i).getName()
                                + "' of table '"
                                + target
                                + "' is "
                                + to.asSummaryString()
                                + ", but gets '"
                                + given.get(i).getName()
                                + "', which is "
                                + from.asSummaryString()
                                + ". Change the column's type or the order, or add a CAST.");
            }
        }
    }
}
