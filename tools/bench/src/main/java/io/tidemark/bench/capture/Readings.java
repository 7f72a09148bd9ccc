package io.tidemark.bench.capture;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureMethod;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * A table of readings on a real server, which any method can capture.
 *
 * @param connection an administrator's, that commits each statement
 */
record Readings(DatabaseProduct product, String url, String user, Connection connection) {
    /** A table as its number of rows and a sum that depends on each row's key and value. */
    record Total(long rows, long sum) {
        Total plus(long id, int value, int sign) {
            return new Total(rows + sign, sum + sign * id * value);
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
        for (String column : List.of("changed", "version", "flag")) {
            Sql.execute(
                    connection, "CREATE INDEX by_%1$s ON readings (%1$s, id)".formatted(column));
        }
        Sql.execute(
                connection,
                isMySql()
                        ? "ANALYZE TABLE readings"
                        : "ALTER TABLE readings REPLICA IDENTITY FULL; ANALYZE readings");
    }

    private void insert(long after, long count) throws SQLException {
        String numbers = "generate_series(%d, %d) i".formatted(after + 1, after + count);
        if (isMySql()) {
            Sql.execute(connection, "SET cte_max_recursion_depth = " + count);
            numbers =
                    "(WITH RECURSIVE n(i) AS (SELECT %d UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT i FROM n) n"
                            .formatted(after + 1, after + count);
        }
        Sql.execute(
                connection,
                "INSERT INTO readings SELECT i, i % 997, concat('site ', i % 500), '2025-01-01', 0,"
                        + " 0 FROM "
                        + numbers);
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
        Total total = new Total(0, 0);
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
