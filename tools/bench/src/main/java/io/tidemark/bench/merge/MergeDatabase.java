package io.tidemark.bench.merge;

import io.tidemark.bench.support.BenchDatabase;
import io.tidemark.common.error.Position;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.flink.util.function.FunctionWithException;

/**
 * A database with upsert targets {@code (id, v)}.
 *
 * @param admin runs a statement, and gives its answer if that is one value
 */
record MergeDatabase(Database database, FunctionWithException<String, String, SQLException> admin) {
    static MergeDatabase of(
            String url, String user, FunctionWithException<String, String, SQLException> admin) {
        return new MergeDatabase(
                new Database(url, user, null, new Position("bench.sql", 1, 1)), admin);
    }

    static MergeDatabase of(BenchDatabase database) {
        Connection connection = database.connection();
        return of(
                database.url(),
                database.user(),
                sql -> {
                    if (sql.startsWith("SELECT")) {
                        return Sql.first(connection, sql, row -> row.getString(1)).orElseThrow();
                    }
                    return String.valueOf(Sql.execute(connection, sql));
                });
    }

    String name() {
        return database.product().toString();
    }

    boolean isClickHouse() {
        return database.product() == DatabaseProduct.CLICKHOUSE;
    }

    void execute(String sql) throws SQLException {
        String unused = admin.apply(sql);
    }

    long number(String query) throws SQLException {
        return Long.parseLong(admin.apply(query).strip());
    }

    /** Evaluates an SQL aggregate over the table's current rows. */
    long aggregate(String value, String table, boolean marksDeletes) throws SQLException {
        String rows = table + (isClickHouse() ? " FINAL" : "");
        String filter = marksDeletes ? " WHERE is_deleted = 0" : "";
        return number("SELECT " + value + " FROM " + rows + filter);
    }

    /** The baseline: the database generates and inserts rows with {@code v} = 0 by itself. */
    void fill(String table, long from, long to) throws SQLException {
        String numbers =
                switch (database.product()) {
                    case POSTGRESQL -> "generate_series(%d, %d) number".formatted(from, to - 1);
                    case MYSQL ->
                            "(WITH RECURSIVE n(number) AS (SELECT %d UNION ALL SELECT number + 1 FROM n WHERE number < %d) SELECT number FROM n) n"
                                    .formatted(from, to - 1);
                    case CLICKHOUSE -> "numbers(%d, %d)".formatted(from, to - from);
                };
        execute("INSERT INTO " + table + " (id, v) SELECT number, 0 FROM " + numbers);
    }

    /** Vacuums or compacts the table, as time would. */
    void compact(String table) throws SQLException {
        execute(
                switch (database.product()) {
                    case POSTGRESQL -> "VACUUM ANALYZE " + table;
                    case MYSQL -> "ANALYZE TABLE " + table;
                    case CLICKHOUSE -> "OPTIMIZE TABLE " + table + " FINAL";
                });
    }
}
