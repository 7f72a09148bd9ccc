package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.workload.RowTable;
import io.tidemark.bench.speed.workload.WindowTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The tables that the races fill, and the checks of their content. They are created before a
 * contestant starts.
 */
final class RaceTables {
    static final String READINGS =
            "CREATE TABLE readings (id bigint PRIMARY KEY, meter int, ts timestamp(3), voltage"
                    + " float8)";
    static final String RESULTS =
            "CREATE TABLE results (meter int, start_time timestamp(3), n bigint, mean float8, low"
                    + " float8, high float8, PRIMARY KEY (meter, start_time))";

    private RaceTables() {}

    static long wrongReadings(Postgres.Scratch database, RowTable right) throws SQLException {
        try (Statement query = database.connection().createStatement();
                ResultSet rows =
                        query.executeQuery(
                                "SELECT id, meter, extract(epoch FROM ts) * 1000, voltage FROM"
                                        + " readings")) {
            while (rows.next()) {
                right.put(rows.getInt(1), rows.getInt(2), rows.getLong(3), rows.getDouble(4));
            }
        }
        return right.wrong();
    }

    static long wrongResults(Postgres.Scratch database, WindowTable right) throws SQLException {
        try (Statement query = database.connection().createStatement();
                ResultSet rows =
                        query.executeQuery(
                                "SELECT meter, extract(epoch FROM start_time) * 1000, n, mean, low,"
                                        + " high FROM results")) {
            while (rows.next()) {
                right.put(
                        rows.getInt(1),
                        rows.getLong(2),
                        rows.getLong(3),
                        rows.getDouble(4),
                        rows.getDouble(5),
                        rows.getDouble(6));
            }
        }
        return right.wrong();
    }

    /** How many readings the results hold, which is cheap to ask often. */
    static long countedReadings(Postgres.Scratch database) throws SQLException {
        return database.number("SELECT sum(n) FROM results");
    }
}
