package io.tidemark.common.change;

import io.tidemark.common.mirror.MirrorTable;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table's name, columns and key.
 *
 * @param key the positions of the key's columns; empty if it has none
 */
public record TableShape(String name, RowType rowType, List<Integer> key) implements Serializable {
    public static TableShape of(String name, ResolvedSchema schema) {
        RowType rowType = (RowType) schema.toPhysicalRowDataType().getLogicalType();
        List<String> keyNames =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
        return new TableShape(
                name, rowType, keyNames.stream().map(rowType::getFieldIndex).toList());
    }

    public static TableShape of(MirrorTable table) {
        return new TableShape(
                table.name(),
                new RowType(
                        table.columns().stream()
                                .map(column -> new RowType.RowField(column.name(), column.type()))
                                .toList()),
                table.keyPlaces());
    }

    public boolean hasKey() {
        return !key.isEmpty();
    }

    public List<String> keyNames() {
        return key.stream().map(rowType.getFieldNames()::get).toList();
    }

    public TableShape withKey(List<Integer> newKey) {
        return new TableShape(name, rowType, newKey);
    }

    public static boolean isTimestamp(LogicalType type) {
        return type.isAnyOf(
                LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
                LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }
}
