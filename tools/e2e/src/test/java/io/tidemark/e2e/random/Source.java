package io.tidemark.e2e.random;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.TestDatabase;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;

/** A database, with the users of a job and of the application that writes to it. */
final class Source implements AutoCloseable {
    private final TestDatabase database;
    private final String product;
    private final int version;
    private final String jobUser;
    private final String applicationUser;
    private final Connection application;

    Source(TestDatabase database) throws SQLException {
        this.database = database;
        this.application = database.connect();
        DatabaseMetaData server = application.getMetaData();
        this.product = server.getDatabaseProductName();
        this.version = server.getDatabaseMajorVersion();
        this.jobUser = database.createUser();
        this.applicationUser = database.createUser();
        database.execute(
                database.pick(
                                """
                                ALTER ROLE %s REPLICATION; GRANT CREATE ON DATABASE %s TO %1$s; GRANT CREATE ON SCHEMA public TO %1$s;
                                GRANT pg_read_all_stats TO %1$s; ALTER ROLE %s BYPASSRLS;
                                """
                                        + ColumnType.POSTGRES_TYPES,
                                "GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS, SUPER ON *.*"
                                    + " TO %s; GRANT ALL ON %s.* TO %1$s; ALTER DATABASE CHARACTER"
                                    + " SET utf8mb4")
                        .formatted(jobUser, database.name(), applicationUser));
        write(database.pick("SET ROLE " + applicationUser, "DO 0"));
    }

    TestDatabase database() {
        return database;
    }

    boolean isPostgres() {
        return product.equals("PostgreSQL");
    }

    boolean hasVirtualColumns() {
        return !isPostgres() || version >= 18;
    }

    String jobUser() {
        return jobUser;
    }

    String applicationUser() {
        return applicationUser;
    }

    String quote(String name) {
        return database.pick(Sql.quote(name), "`" + name + "`");
    }

    String options(String table) {
        return "'connector' = 'capture', 'url' = '%s', 'table-name' = '%s', %s"
                .formatted(database.url(), table, TestDatabase.loginAs(jobUser));
    }

    /** Runs statements as the application. */
    void write(String sql) throws SQLException {
        try (Statement statement = application.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Frees what ended jobs have left, of which a server has only so much. */
    void dropSlots() throws SQLException {
        database.execute(
                database.pick(
                        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE"
                                + " database = current_database()",
                        "DO 0"));
    }

    @Override
    public void close() throws SQLException {
        application.close();
        database.close();
    }

    @Override
    public String toString() {
        return product + " " + version;
    }
}
