package io.tidemark.bench.capture;

import io.tidemark.common.change.Change;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureMethod;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A table of readings on a real server, which any method can capture.
 *
 * @param connection an administrator's, that commits each statement
 */
record Readings(DatabaseProduct product, String url, String user, Connection connection) {
    /** A table as its number of rows and a sum that depends on each row's key and value. */
    record Total(long rows, long sum) {
        static final Total EMPTY = new Total(0, 0);

        Total plus(long id, int value, int sign) {
            return new Total(rows + sign, sum + sign * id * value);
        }

        Total plus(Change change) {
            return plus(change.before(), -1).plus(change.after(), 1);
        }

        private Total plus(@Nullable RowData row, int sign) {
            return row == null ? this : plus(row.getLong(0), row.getInt(1), sign);
        }
    }

    private boolean isMySql() {
        return product == DatabaseProduct.MYSQL;
    }

    void create(int rows) throws SQLException {
        Sql.execute(
                connection,
                "CREATE TABLE readings (id bigint PRIMARY KEY, v int, site varchar(20), changed %s, version bigint, flag int)"
                        .formatted(isMySql() ? "datetime(3)" : "timestamp(3)"));
        int step = 1_000_000;
        for (long from = 0; from < rows; from += step) {
            insert(from, Math.min(step, rows - from));
        }
        analyze();
    }

    /** Adds the indexes that polling needs. */
    void indexCursors() throws SQLException {
        for (String column : List.of("changed", "version", "flag")) {
            Sql.execute(
                    connection, "CREATE INDEX by_%1$s ON readings (%1$s, id)".formatted(column));
        }
        analyze();
    }

    private void analyze() throws SQLException {
        Sql.execute(connection, isMySql() ? "ANALYZE TABLE readings" : "ANALYZE readings");
    }

    /** One row in a hundred is an outlier, whose value does not fit into two bytes. */
    private void insert(long after, long count) throws SQLException {
        Sql.execute(
                connection,
                "INSERT INTO readings SELECT i, i % 997 + CASE WHEN i % 100 = 0 THEN 40000 ELSE 0"
                        + " END, concat('site ', i % 500), '2025-01-01', 0, 0 FROM "
                        + Numbers.between(after + 1, after + count, product, connection));
    }

    long countOutliers() throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT count(*) FROM readings WHERE v > 32767",
                        row -> row.getLong(1))
                .orElseThrow();
    }

    /** Rewrites the table, and logs no row. */
    void clampOutliers() throws SQLException {
        Sql.execute(
                connection,
                isMySql()
                        ? "SET sql_mode = ''; ALTER TABLE readings MODIFY v smallint"
                        : "ALTER TABLE readings ALTER v TYPE smallint USING least(v, 32767)");
    }

    /** Writes so many rows in one transaction, as the method needs them written. */
    void change(CaptureMethod method, int count) throws SQLException {
        if (method == CaptureMethod.ID) {
            insert(total().rows(), count);
            return;
        }
        String cursor =
                switch (method) {
                    case TIMESTAMP -> ", changed = now()";
                    case VERSION -> ", version = 1";
                    case FLAG -> ", flag = 1";
                    default -> "";
                };
        Sql.execute(connection, "UPDATE readings SET v = v + 1" + cursor + " WHERE id <= " + count);
    }

    /** The expected total, computed by the database. */
    Total total() throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT count(*), sum(id * v) FROM readings",
                        row -> new Total(row.getLong(1), row.getLong(2)))
                .orElseThrow();
    }

    /** The baseline: one query that streams the captured columns, and keeps nothing. */
    Total readPlainly() throws SQLException {
        Total total = Total.EMPTY;
        connection.setAutoCommit(false);
        try (Statement query = connection.createStatement()) {
            query.setFetchSize(isMySql() ? Integer.MIN_VALUE : 10_000);
            try (ResultSet rows = query.executeQuery("SELECT id, v, site, changed FROM readings")) {
                while (rows.next()) {
                    long id = rows.getLong(1);
                    int value = rows.getInt(2);
                    boolean complete = rows.getString(3) != null && rows.getString(4) != null;
                    total = total.plus(id, value, complete ? 1 : 0);
                }
            }
        }
        connection.setAutoCommit(true);
        return total;
    }

    String script(CaptureMethod method) {
        return """
        CREATE TABLE readings (id BIGINT PRIMARY KEY NOT ENFORCED, v INT, site STRING, changed TIMESTAMP(3))
        WITH ('connector' = 'capture', 'url' = '%s', 'username' = '%s', 'table-name' = 'readings', 'method' = '%s', 'cursor-column' = '%s');
        SELECT id, v FROM readings;
        """
                .formatted(
                        url, user, method, method == CaptureMethod.TIMESTAMP ? "changed" : method);
    }
}
