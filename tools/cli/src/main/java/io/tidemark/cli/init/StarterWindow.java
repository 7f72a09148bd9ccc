package io.tidemark.cli.init;

import io.tidemark.common.change.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;

/**
 * A first aggregate for a table: its rows per 10 minutes, and the range of its first few numbers.
 */
final class StarterWindow {
    private static final int MEASURES = 3;

    /** The names of ids and versions, which are not worth averaging. */
    private static final Pattern NO_MEASURE =
            Pattern.compile("(?i:(^|[_ ])(id|no|version))$|[a-z](Id|ID)$");

    private final List<RowType.RowField> columns = new ArrayList<>();
    private final List<String> items = new ArrayList<>();

    private StarterWindow(TableShape table, LogicalType time) {
        add(
                "window_start",
                time.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
                        ? new TimestampType(3)
                        : new LocalZonedTimestampType(3),
                "_wstart");
        add("row_count", new BigIntType(), "count(*)");
        table.rowType().getFields().stream()
                .filter(
                        field ->
                                field.getType().is(LogicalTypeFamily.NUMERIC)
                                        && !table.keyNames().contains(field.getName())
                                        && !NO_MEASURE.matcher(field.getName()).find())
                .limit(MEASURES)
                .forEach(this::measure);
    }

    /** Empty if the table has no timestamp. */
    static Optional<StarterWindow> of(TableShape table) {
        return table.rowType().getChildren().stream()
                .filter(TableShape::isTimestamp)
                .findFirst()
                .map(time -> new StarterWindow(table, time));
    }

    private void measure(RowType.RowField field) {
        String plain = StarterScripts.stemOf(field.getName());
        String stem =
                shape().rowType().getFieldNames().contains("avg_" + plain)
                        ? plain + "_" + columns.size()
                        : plain;
        String column = ScriptText.name(field.getName());
        add(
                "avg_" + stem,
                new DoubleType(),
                field.getType().is(LogicalTypeRoot.DECIMAL)
                        ? "CAST(avg(" + column + ") AS DOUBLE)"
                        : "avg(" + column + ")");
        add("min_" + stem, field.getType(), "min(" + column + ")");
        add("max_" + stem, field.getType(), "max(" + column + ")");
    }

    private void add(String name, LogicalType type, String item) {
        columns.add(new RowType.RowField(name, type));
        items.add(item);
    }

    TableShape shape() {
        return new TableShape("windows", new RowType(List.copyOf(columns)), List.of(0));
    }

    String selectList() {
        return String.join(",\n  ", items);
    }
}
