package io.tidemark.bench.speed.database;

import java.sql.SQLException;

/** The source table of the first load, and what its target must hold before and after the burst. */
record LoadedTable(Postgres.Scratch database, Keys keys, int rows) {
    static final String RESULT_COLUMNS =
            "start_time TIMESTAMP(3), city STRING, n BIGINT, high DOUBLE, PRIMARY KEY (city,"
                    + " start_time) NOT ENFORCED";

    /** Rows are picked by their time, so that both kinds of key meet the same changes. */
    private static final String ROW_NUMBER =
            "(date_part('epoch', ts - '2025-01-01') * %d / 201600)::bigint";

    enum Keys {
        UUID("uuid keys", "uuid", "STRING", "md5(i::text)::uuid"),
        RISING("rising ids", "bigint", "BIGINT", "i");

        final String title;
        private final String postgresType;
        private final String flinkType;
        private final String value;

        Keys(String title, String postgresType, String flinkType, String value) {
            this.title = title;
            this.postgresType = postgresType;
            this.flinkType = flinkType;
            this.value = value;
        }
    }

    String columns() {
        return "id %s, ts TIMESTAMP(3), city STRING, volts DOUBLE, PRIMARY KEY (id) NOT ENFORCED"
                .formatted(keys.flinkType);
    }

    /**
     * 50 cities over 56 hours. Flink CDC needs whole old rows in the log, so every contestant gets
     * them.
     */
    void create() throws SQLException {
        database.execute(
                """
                CREATE TABLE readings (id %s, ts timestamp(3), city text, volts float8);
                INSERT INTO readings
                SELECT %s, timestamp '2025-01-01' + i * 201600.0 / %d * interval '1 s', 'city ' || abs(hashint8(-i) %% 50),
                  200 + abs(hashint8(i) %% 4000) / 100.0
                FROM generate_series(0::bigint, %3$d - 1) i;
                ALTER TABLE readings ADD PRIMARY KEY (id), REPLICA IDENTITY FULL;
                CREATE TABLE hourly (start_time timestamp(3), city text, n bigint, high float8, PRIMARY KEY (city, start_time))
                """
                        .formatted(keys.postgresType, keys.value, rows));
        database.execute("VACUUM ANALYZE readings");
        recompute("loaded", "volts", "true");
        recompute(
                "burst",
                "volts + CASE WHEN " + updated() + " THEN 1.5 ELSE 0 END",
                "NOT " + deleted());
        database.execute("CHECKPOINT");
    }

    private void recompute(String name, String volts, String where) throws SQLException {
        database.execute(
                "CREATE TABLE %s AS SELECT date_trunc('hour', ts) AS start_time, city, count(*) AS n, max(%s) AS high FROM readings WHERE %s GROUP BY 1, 2"
                        .formatted(name, volts, where));
    }

    private String updated() {
        return ROW_NUMBER.formatted(rows) + " % 10 = 3";
    }

    private String deleted() {
        return ROW_NUMBER.formatted(rows) + " % 50 = 7";
    }

    void updateATenth() throws SQLException {
        database.execute("UPDATE readings SET volts = volts + 1.5 WHERE " + updated());
    }

    void deleteAFiftieth() throws SQLException {
        database.execute("DELETE FROM readings WHERE " + deleted());
    }

    int burstChanges() {
        return rows / 10 + rows / 50;
    }

    long wrongAfterLoad() throws SQLException {
        return wrong("loaded");
    }

    long wrongAfterBurst() throws SQLException {
        return wrong("burst");
    }

    private long wrong(String right) throws SQLException {
        return database.number(
                "SELECT count(*) FROM hourly h FULL JOIN %s r USING (city, start_time) WHERE (h.n, h.high) IS DISTINCT FROM (r.n, r.high)"
                        .formatted(right));
    }
}
