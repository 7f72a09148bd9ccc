package io.tidemark.common.input;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.Metadata;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.utils.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/** Widens a source's rows by the table's {@code METADATA} columns, from each change's origin. */
final class MetadataOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final RowType rowType;
    private final HashMap<String, Metadata> metadata;

    private transient BinaryRows rows;
    private transient List<ColumnValue> columns;

    private interface ColumnValue {
        @Nullable Object of(RowData data, Change change);
    }

    MetadataOperator(DeclaredTable table) {
        this.rowType = table.shape().rowType();
        this.metadata = new HashMap<>(table.metadata());
    }

    @Initializer
    @Override
    public void open() {
        rows = new BinaryRows(rowType);
        columns = new ArrayList<>();
        int dataColumns = 0;
        for (RowType.RowField column : rowType.getFields()) {
            Metadata kind = metadata.get(column.getName());
            if (kind == null) {
                RowData.FieldGetter getter =
                        RowData.createFieldGetter(column.getType().copy(true), dataColumns++);
                columns.add((data, change) -> getter.getFieldOrNull(data));
            } else {
                columns.add((data, change) -> valueOf(kind, column.getType(), change));
            }
        }
    }

    @Override
    protected void process(Event event) {
        emit(
                event instanceof Change change
                        ? change.withRows(
                                widen(change.before(), change), widen(change.after(), change))
                        : event);
    }

    private @Nullable BinaryRowData widen(@Nullable BinaryRowData data, Change change) {
        if (data == null) {
            return null;
        }
        GenericRowData wide = new GenericRowData(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            wide.setField(i, columns.get(i).of(data, change));
        }
        return rows.copyOf(wide);
    }

    private static @Nullable Object valueOf(Metadata kind, LogicalType type, Change change) {
        Origin origin = change.origin();
        return switch (kind) {
            case OPERATION -> StringData.fromString(change.operation());
            case COMMIT_TIME -> time(origin.commitMs(), type);
            case PROCESS_TIME -> time(origin.processMs(), type);
            case SERVER, DATABASE, SCHEMA, TABLE -> {
                String name = kind.of(origin.shard());
                // A key cannot be NULL.
                yield name.isEmpty() && type.isNullable() ? null : StringData.fromString(name);
            }
        };
    }

    private static @Nullable TimestampData time(long epochMs, LogicalType type) {
        return epochMs == 0 && type.isNullable()
                ? null
                : DateTimeUtils.truncate(
                        TimestampData.fromEpochMillis(epochMs),
                        LogicalTypeChecks.getPrecision(type));
    }
}
