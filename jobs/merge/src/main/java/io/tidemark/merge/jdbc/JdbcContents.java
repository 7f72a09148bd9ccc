package io.tidemark.merge.jdbc;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetLayout;
import io.tidemark.merge.table.TypeFamily;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** Reads a target in one query, which sees whole commits. */
record JdbcContents(JdbcDialect dialect, TargetLayout layout) implements TargetContents {
    private static final int FETCHED_ROWS = 1_000;

    @Override
    public List<TargetColumn> columns() {
        return ColumnMapping.of(dialect.target(), layout).declared(dialect.target());
    }

    @Override
    public void forEach(ThrowingConsumer<List<@Nullable String>, IOException> reader)
            throws SQLException, IOException {
        List<TargetColumn> columns = columns();
        try (JdbcSession session = new JdbcSession(dialect, ConnectionPool.Purpose.SCAN);
                Statement statement = session.connection().createStatement()) {
            // Either driver would otherwise hold the whole answer.
            session.begin();
            session.executeAll(
                    dialect.target().nativeTypes().isEmpty()
                            ? List.of()
                            : dialect.statements().beforeExactValues());
            boolean mysql = dialect.target().database().product() == DatabaseProduct.MYSQL;
            statement.setFetchSize(mysql ? Integer.MIN_VALUE : FETCHED_ROWS);
            try (ResultSet rows = statement.executeQuery(query(columns))) {
                while (rows.next()) {
                    reader.accept(cells(rows, columns));
                }
            }
        }
    }

    private String query(List<TargetColumn> columns) {
        MergeTarget target = dialect.target();
        String cells =
                IntStream.range(0, columns.size())
                        .mapToObj(
                                i ->
                                        selected(
                                                columns.get(i),
                                                target.shape().rowType().getTypeAt(i)))
                        .collect(joining(", "));
        String query = "SELECT " + cells + " FROM " + layout.name().sql();
        return query
                + ColumnMapping.of(target, layout)
                        .endOfRow()
                        .map(column -> " WHERE " + Sql.quote(column) + " IS NULL")
                        .orElse("");
    }

    /**
     * MySQL would show a float with only six digits, and bits as bytes, and its driver fails on a
     * time that is none of Java's.
     */
    private String selected(TargetColumn column, LogicalType declared) {
        String name = Sql.quote(column.name());
        if (column.isArray() && declared.is(LogicalTypeRoot.ARRAY)) {
            return "to_json(" + name + ")";
        } else if (column.family() == TypeFamily.TIME
                && dialect.target().database().product() == DatabaseProduct.MYSQL) {
            return "CAST(" + name + " AS CHAR)";
        } else if (column.family() != TypeFamily.NUMBER) {
            return name;
        }
        return column.type().startsWith("float")
                ? name + " + 0e0"
                : column.type().startsWith("bit") || column.type().equals("year")
                        ? name + " + 0"
                        : name;
    }

    private static List<@Nullable String> cells(ResultSet row, List<TargetColumn> columns)
            throws SQLException {
        List<@Nullable String> cells = new ArrayList<>();
        for (TargetColumn column : columns) {
            if (column.family() == TypeFamily.BINARY) {
                byte[] bytes = row.getBytes(cells.size() + 1);
                cells.add(bytes == null ? null : Base64.getEncoder().encodeToString(bytes));
            } else {
                cells.add(row.getString(cells.size() + 1));
            }
        }
        return cells;
    }
}
