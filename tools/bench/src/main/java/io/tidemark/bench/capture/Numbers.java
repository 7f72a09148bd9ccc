package io.tidemark.bench.capture;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** Rows that the database makes itself. */
final class Numbers {
    private Numbers() {}

    /**
     * What follows {@code FROM} on this connection, to give a column {@code i} with both bounds.
     */
    static String between(long first, long last, DatabaseProduct product, Connection connection)
            throws SQLException {
        if (product != DatabaseProduct.MYSQL) {
            return "generate_series(%d, %d) i".formatted(first, last);
        }
        Sql.execute(connection, "SET cte_max_recursion_depth = " + (last - first + 1));
        return "(WITH RECURSIVE n(i) AS (SELECT %d UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT i FROM n) n"
                .formatted(first, last);
    }
}
