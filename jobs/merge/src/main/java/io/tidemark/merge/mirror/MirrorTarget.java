package io.tidemark.merge.mirror;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.settings.Settings;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.Membership;
import io.tidemark.merge.table.MergeTarget;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a whole database, as its script declares it.
 *
 * @param name what the ledger calls it
 * @param template the options of its tables
 * @param presets those of the tables that have their own, by their names
 */
public record MirrorTarget(
        String name,
        MergeTarget template,
        Map<String, MergeTarget> presets,
        Settings.StaleRows staleRows)
        implements Serializable {
    /** A string of a key takes as much room as the database has for it. */
    private static final LogicalType KEY_STRING = new VarCharType(1 << 16);

    private static final LogicalType MICROSECONDS = new TimeType(6);

    /** Stands for all its tables, and has the columns of a stage that is this wide. */
    MergeTarget whole(int width) {
        TableShape stage =
                new TableShape(
                        template.shape().name(),
                        new RowType(
                                MergeTarget.columnsOfSharedStage(width).stream()
                                        .map(
                                                column ->
                                                        new RowType.RowField(
                                                                column, VarCharType.STRING_TYPE))
                                        .toList()),
                        List.of());
        return template.forTable(name, stage, Map.of(), new Membership(name, "", List.of()));
    }

    /** The same copy, with the schema that its server has given it. */
    MirrorTarget in(TargetSchema schema) {
        MergeTarget placed = template.inSchema(schema.name());
        Map<String, MergeTarget> others = new HashMap<>();
        presets.forEach((table, preset) -> others.put(table, preset.inSchema(schema.name())));
        return new MirrorTarget(name, placed, others, staleRows);
    }

    TargetSchema openCreatedSchema() throws SQLException {
        TargetSchema schema = openSchema();
        try {
            if (!schema.exists()) {
                create(schema);
            }
            return schema;
        } catch (SQLException | RuntimeException e) {
            schema.close();
            throw e;
        }
    }

    private void create(TargetSchema schema) throws SQLException {
        try {
            schema.create();
        } catch (SQLException e) {
            // Another subtask may have been quicker.
            if (MirroredCopy.isOutage(e)) {
                throw e;
            } else if (!schema.exists()) {
                throw template.refusal(
                        "there is no schema '%s', and it could not be created: %s. Create it, or"
                                + " correct 'schema'.",
                        schema.name(), Causes.withoutSeverity(e));
            }
        }
    }

    TargetSchema openSchema() throws SQLException {
        return TargetDialects.of(whole(0)).openSchema();
    }

    /**
     * For statements that touch only our own columns, and so hold whatever has become of the
     * others.
     */
    MergeTarget withoutColumns(MirrorTable table) {
        return optionsOf(table)
                .forTable(
                        table.name(),
                        new TableShape(table.name(), RowType.of(), List.of()),
                        Map.of(),
                        new Membership(name, "", List.of()));
    }

    /** Gives the cells that the copy is to hold. Only MySQL has dates with a zero part. */
    UnaryOperator<List<@Nullable String>> cellsOf(MirrorTable table) {
        List<Integer> dates =
                IntStream.range(0, table.columns().size())
                        .filter(
                                place ->
                                        hasZeroDates(table.columns().get(place))
                                                && !table.keyPlaces().contains(place))
                        .boxed()
                        .toList();
        return dates.isEmpty()
                ? UnaryOperator.identity()
                : cells -> {
                    List<@Nullable String> held = new ArrayList<>(cells);
                    dates.forEach(
                            place ->
                                    held.set(
                                            place,
                                            held(cells.get(place), table.columns().get(place))));
                    return held;
                };
    }

    /** The column with the fill that the copy is to hold. */
    MirrorColumn held(MirrorColumn column) {
        return new MirrorColumn(
                column.id(),
                column.name(),
                column.type(),
                column.nativeType(),
                held(column.fill(), column));
    }

    private @Nullable String held(@Nullable String text, MirrorColumn column) {
        return text != null && hasZeroDates(column) && NativeType.isZeroDate(text, column.type())
                ? null
                : text;
    }

    private boolean hasZeroDates(MirrorColumn column) {
        return column.type().is(LogicalTypeFamily.DATETIME)
                && column.nativeType().product().equals(NativeType.MYSQL)
                && template.database().product() != DatabaseProduct.MYSQL;
    }

    /** Whether its copy has one, which that of {@code append} has not. */
    boolean hasKey(MirrorTable table) {
        return optionsOf(table).shape().hasKey();
    }

    private MergeTarget optionsOf(MirrorTable table) {
        return presets.getOrDefault(table.name(), template);
    }

    MergeTarget of(MirrorTable table) {
        return of(table, table.columns(), table);
    }

    /**
     * With these columns in place of its own, for rows that are older than the newest definition.
     */
    MergeTarget of(MirrorTable table, List<MirrorColumn> columns, MirrorTable newest) {
        MergeTarget options = optionsOf(table);
        List<Integer> key = table.keyPlaces();
        List<RowType.RowField> fields = new ArrayList<>();
        Map<String, NativeType> types = new LinkedHashMap<>();
        for (MirrorColumn column : columns) {
            boolean inKey = key.contains(fields.size());
            LogicalType type =
                    column.type().is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                            ? MICROSECONDS
                            : inKey
                                            && column.type().is(LogicalTypeRoot.VARCHAR)
                                            && !column.equals(MirrorColumn.BAG_KEY)
                                    ? KEY_STRING
                                    : column.type();
            // A delete has only its key, and a column that is dropped gets no more values.
            fields.add(new RowType.RowField(column.name(), type.copy(!inKey)));
            types.put(column.name(), column.nativeType());
        }
        return options.forTable(
                table.name(),
                new TableShape(
                        table.name(),
                        new RowType(fields),
                        options.shape().hasKey() ? key : List.of()),
                types,
                new Membership(
                        name,
                        CopyStamp.of(
                                        table,
                                        options.deletes() == DeletePolicy.IGNORE
                                                || staleRows == Settings.StaleRows.KEEP)
                                .comment(),
                        newest.names()));
    }
}
