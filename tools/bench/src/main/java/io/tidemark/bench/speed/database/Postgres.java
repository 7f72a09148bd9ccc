package io.tidemark.bench.speed.database;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.common.jdbc.Sql;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A PostgreSQL server, on which each lap gets a database of its own. */
public final class Postgres {
    static final String USER = "postgres";

    private final String adminUrl;
    private int databases;

    public Postgres(String adminUrl) {
        this.adminUrl = adminUrl;
    }

    /** An empty database, with a connection that commits each statement. Closing it drops it. */
    record Scratch(Postgres server, String name, String url, Connection connection)
            implements AutoCloseable {
        void execute(String sql) throws SQLException {
            Sql.execute(connection, sql);
        }

        long number(String query) throws SQLException {
            return Sql.first(connection, query, row -> row.getLong(1)).orElseThrow();
        }

        /** Declares a table of a Tidemark connector. */
        String table(String name, String columns, String connector) {
            return "CREATE TABLE %s (%s) WITH ('connector' = '%s', 'url' = '%s', 'username' = '%s', 'table-name' = '%1$s');\n"
                    .formatted(name, columns, connector, url, USER);
        }

        /** The statement that connects a script to this database. */
        String connect(String name, String connector) {
            return "CREATE DATABASE %s WITH ('connector' = '%s', 'url' = '%s', 'username' = '%s');\n"
                    .formatted(name, connector, url, USER);
        }

        /** Declares a source of Flink CDC. */
        String stockSource(String table, String columns) {
            URI address = URI.create(url.substring("jdbc:".length()));
            return """
            CREATE TABLE %1$s (%2$s) WITH ('connector' = 'postgres-cdc', 'hostname' = '%3$s', 'port' = '%4$d', 'username' = '%5$s',
              'password' = 'unused', 'database-name' = '%6$s', 'schema-name' = 'public', 'table-name' = '%1$s', 'slot.name' = '%6$s_%1$s',
              'decoding.plugin.name' = 'pgoutput', 'scan.incremental.snapshot.enabled' = 'true', 'debezium.poll.interval.ms' = '50');
            """
                    .formatted(table, columns, address.getHost(), address.getPort(), USER, name);
        }

        /**
         * Declares a sink of Flink's JDBC connector, with large batches that the driver makes into
         * few statements.
         */
        String stockTable(String name, String columns) {
            return """
            CREATE TABLE %s (%s) WITH ('connector' = 'jdbc', 'url' = '%s?reWriteBatchedInserts=true', 'table-name' = '%1$s',
              'username' = '%s', 'password' = 'unused', 'sink.buffer-flush.max-rows' = '50000', 'sink.buffer-flush.interval' = '1 s');
            """
                    .formatted(name, columns, url, USER);
        }

        @Override
        public void close() throws Exception {
            connection.close();
            server.drop(name);
        }
    }

    Scratch newDatabase() throws SQLException {
        String name = "lap" + ++databases;
        try (Connection admin = connect(adminUrl)) {
            // So that no lap pays for the writes of the one before it.
            Sql.execute(admin, "CHECKPOINT");
            Sql.execute(admin, "CREATE DATABASE " + name);
        }
        String url = adminUrl.substring(0, adminUrl.lastIndexOf('/') + 1) + name;
        return new Scratch(this, name, url, connect(url));
    }

    /** Its replication slots go with it, once their readers have left. */
    private void drop(String name) throws Exception {
        try (Connection admin = connect(adminUrl)) {
            String endReaders =
                    "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE"
                            + " database = ? AND active";
            FlinkJob.await(
                    () -> Sql.list(admin, endReaders, row -> row.getBoolean(1), name).isEmpty());
            Sql.execute(admin, "DROP DATABASE " + name + " WITH (FORCE)");
        }
    }

    static Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url, USER, "");
    }
}
