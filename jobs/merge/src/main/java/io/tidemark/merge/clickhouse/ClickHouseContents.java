package io.tidemark.merge.clickhouse;

import static java.util.stream.Collectors.joining;

import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** Reads a target in slices by a hash of its key, since each answer is held whole. */
record ClickHouseContents(MergeTarget target, ClickHouseSession session, TargetLayout layout)
        implements TargetContents {
    private static final long SLICE_ROWS = 200_000;

    @Override
    public List<TargetColumn> columns() {
        return ColumnMapping.of(target, layout).declared(target);
    }

    @Override
    public void forEach(ThrowingConsumer<List<@Nullable String>, IOException> reader)
            throws SQLException, IOException {
        List<TargetColumn> columns = columns();
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        String table = session.name(layout.name());
        long slices = 1 + session.number("SELECT count() FROM " + table) / SLICE_ROWS;
        String cells =
                all.stream().map(i -> selected(columns.get(i), typeAt(i))).collect(joining(", "));
        List<Integer> key = target.shape().hasKey() ? target.shape().key() : all;
        String hashed =
                key.stream()
                        .map(i -> session.quote(columns.get(i).name()))
                        .map(name -> "ifNull(toString(" + name + "), '')")
                        .collect(joining(", "));
        String source = target.strategy() == MergeStrategy.APPEND ? table : table + " FINAL";
        String query =
                "SELECT %s FROM %s WHERE %s AND cityHash64(%s) %% %s = "
                        .formatted(cells, source, isCurrent(), hashed, slices);
        for (long slice = 0; slice < slices; slice++) {
            for (List<@Nullable String> row : session.query(query + slice)) {
                for (int i : all) {
                    String cell = row.get(i);
                    if (cell != null && typeAt(i).is(LogicalTypeFamily.BINARY_STRING)) {
                        byte[] bytes = HexFormat.of().parseHex(cell);
                        row.set(i, Base64.getEncoder().encodeToString(bytes));
                    }
                }
                reader.accept(row);
            }
        }
    }

    private LogicalType typeAt(int column) {
        return target.shape().rowType().getTypeAt(column);
    }

    private String selected(TargetColumn column, LogicalType declared) {
        String name = session.quote(column.name());
        if (declared.is(LogicalTypeFamily.BINARY_STRING)) {
            return "hex(" + name + ")";
        }
        boolean instant =
                declared.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        && column.type().contains("DateTime");
        return "toString(" + name + (instant ? ", 'UTC')" : ")");
    }

    private String isCurrent() {
        Optional<String> end = ColumnMapping.of(target, layout).endOfRow();
        if (end.isPresent()) {
            return session.quote(end.get()) + " IS NULL";
        }
        return BoundTable.deleteMarker(target, layout, columns())
                .map(marker -> session.quote(marker.name()) + " = 0")
                .orElse("1");
    }
}
