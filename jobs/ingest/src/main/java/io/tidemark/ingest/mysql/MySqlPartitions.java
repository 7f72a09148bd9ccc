package io.tidemark.ingest.mysql;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Reads a table's partitions by range or by list. Those by hash cannot be dropped. */
final class MySqlPartitions {
    private static final String QUERY =
            """
            SELECT DISTINCT partition_ordinal_position, partition_name, partition_method LIKE 'RANGE%',
              partition_expression, partition_description
            FROM information_schema.partitions
            WHERE table_schema = ? AND table_name = ? AND partition_method REGEXP 'RANGE|LIST' ORDER BY 1
            """;

    private record Bound(String name, boolean range, String expression, String values) {
        String condition() {
            if (!range) {
                return "(%s) IN (%s)".formatted(expression, values)
                        + (values.matches("(.*,)?NULL(,.*)?")
                                ? " OR (" + expression + ") IS NULL"
                                : "");
            }
            return values.startsWith("MAXVALUE")
                    ? "true"
                    : "coalesce((%s) < (%s), true)"
                            .formatted(expression, values.replaceAll("(?<=,)MAXVALUE\\b", "1e308"));
        }
    }

    private MySqlPartitions() {}

    static Partitions of(Connection connection, TableRef table) throws SQLException {
        List<Bound> bounds =
                Sql.list(
                        connection,
                        QUERY,
                        row ->
                                new Bound(
                                        row.getString(2),
                                        row.getBoolean(3),
                                        row.getString(4),
                                        row.getString(5)),
                        table.namespace(),
                        table.name());
        List<Partitions.Partition> all = new ArrayList<>();
        String lower = "";
        for (Bound bound : bounds) {
            all.add(
                    new Partitions.Partition(
                            bound.name + " " + bound.values,
                            bound.name,
                            bound.condition() + lower));
            lower = bound.range ? " AND NOT " + bound.condition() : "";
        }
        return bounds.isEmpty() ? Partitions.NONE : new Partitions(bounds.get(0).expression, all);
    }
}
