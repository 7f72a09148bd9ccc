package io.tidemark.common.normalize;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.BinaryRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Converts stored rows after an edit of a table's column list. An edit may drop columns, add them,
 * or rename them in place. It may also widen types, as from INT to BIGINT.
 */
final class ColumnEdit {
    private static final List<LogicalTypeRoot> INTEGERS =
            List.of(
                    LogicalTypeRoot.TINYINT,
                    LogicalTypeRoot.SMALLINT,
                    LogicalTypeRoot.INTEGER,
                    LogicalTypeRoot.BIGINT);

    private static final int ADDED = -1;

    private final RowType from;
    private final RowType to;

    /** For each new column, the position of the old one, or {@link #ADDED}. */
    private final List<Integer> sources;

    private final List<RowData.FieldGetter> getters;
    private final BinaryRows rows;

    private ColumnEdit(RowType from, RowType to, List<Integer> sources) {
        this.from = from;
        this.to = to;
        this.sources = sources;
        this.getters =
                sources.stream()
                        .<RowData.FieldGetter>map(
                                i ->
                                        i == ADDED
                                                ? row -> null
                                                : RowData.createFieldGetter(
                                                        from.getTypeAt(i).copy(true), i))
                        .toList();
        this.rows = new BinaryRows(to);
    }

    /** Empty for any other edit. */
    static Optional<ColumnEdit> between(RowType from, RowType to) {
        List<Integer> sources = new ArrayList<>();
        int previous = -1;
        for (int i = 0; i < to.getFieldCount(); i++) {
            int source = from.getFieldIndex(to.getFieldNames().get(i));
            source = source < 0 && isRenamed(from, to, i) ? i : source;
            if (source != ADDED
                    && (source <= previous || !holds(to.getTypeAt(i), from.getTypeAt(source)))) {
                return Optional.empty();
            }
            sources.add(source);
            previous = Math.max(previous, source);
        }
        return Optional.of(new ColumnEdit(from, to, sources));
    }

    private static boolean isRenamed(RowType from, RowType to, int column) {
        return from.getFieldCount() == to.getFieldCount()
                && to.getFieldIndex(from.getFieldNames().get(column)) < 0
                && from.getTypeAt(column).equals(to.getTypeAt(column))
                && IntStream.range(0, from.getFieldCount())
                        .allMatch(
                                i ->
                                        List.of(-1, i)
                                                .contains(
                                                        to.getFieldIndex(
                                                                from.getFieldNames().get(i))));
    }

    /** Whether it adds a column that could also be one that it drops, under another name. */
    boolean isAmbiguous() {
        return sources.contains(ADDED) && !to.getFieldNames().containsAll(from.getFieldNames());
    }

    private static boolean holds(LogicalType wide, LogicalType narrow) {
        if (INTEGERS.contains(narrow.getTypeRoot())) {
            return INTEGERS.indexOf(wide.getTypeRoot()) >= INTEGERS.indexOf(narrow.getTypeRoot());
        }
        return wide.is(narrow.getTypeRoot())
                && switch (wide.getTypeRoot()) {
                    case VARCHAR, VARBINARY ->
                            LogicalTypeChecks.getLength(wide)
                                    >= LogicalTypeChecks.getLength(narrow);
                    case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                            LogicalTypeChecks.getPrecision(wide)
                                    >= LogicalTypeChecks.getPrecision(narrow);
                    case DECIMAL ->
                            scale(wide) >= scale(narrow)
                                    && LogicalTypeChecks.getPrecision(wide) - scale(wide)
                                            >= LogicalTypeChecks.getPrecision(narrow)
                                                    - scale(narrow);
                    default -> wide.equals(narrow);
                };
    }

    private static int scale(LogicalType type) {
        return type instanceof DecimalType decimal ? decimal.getScale() : 0;
    }

    /**
     * The old names of a key's columns. Empty if its bytes change, as a decimal's do with its
     * scale.
     */
    Optional<List<String>> earlierKey(List<Integer> key) {
        return key.stream()
                        .allMatch(
                                i ->
                                        sources.get(i) != ADDED
                                                && scale(to.getTypeAt(i))
                                                        == scale(from.getTypeAt(sources.get(i))))
                ? Optional.of(
                        key.stream().map(sources::get).map(from.getFieldNames()::get).toList())
                : Optional.empty();
    }

    boolean adds(int column) {
        return sources.get(column) == ADDED;
    }

    int earlierArity() {
        return from.getFieldCount();
    }

    BinaryRowData convert(BinaryRowData old) {
        GenericRowData row = new GenericRowData(getters.size());
        for (int i = 0; i < getters.size(); i++) {
            Object value = getters.get(i).getFieldOrNull(old);
            row.setField(i, value == null ? null : widen(value, to.getTypeAt(i)));
        }
        return rows.copyOf(row);
    }

    private static Object widen(Object value, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case SMALLINT -> ((Number) value).shortValue();
            case INTEGER -> ((Number) value).intValue();
            case BIGINT -> ((Number) value).longValue();
            case DECIMAL ->
                    requireNonNull(
                            DecimalData.fromBigDecimal(
                                    ((DecimalData) value).toBigDecimal(),
                                    LogicalTypeChecks.getPrecision(type),
                                    scale(type)));
            default -> value;
        };
    }
}
