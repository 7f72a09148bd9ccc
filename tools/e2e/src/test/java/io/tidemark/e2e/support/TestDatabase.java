package io.tidemark.e2e.support;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.MySqlServer;
import io.tidemark.sandbox.PostgresServer;
import io.tidemark.sandbox.Sandbox;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.util.function.SupplierWithException;

/** A new, empty database. */
public final class TestDatabase implements AutoCloseable {
    private final DatabaseProduct product;
    private final String name;
    private final String url;
    private final SupplierWithException<Connection, SQLException> connector;
    private Connection connection;

    public TestDatabase(Sandbox sandbox, String name) throws SQLException {
        this(
                DatabaseProduct.POSTGRESQL,
                name,
                sandbox.jdbcUrl(name),
                sandbox.connect("postgres"),
                () -> sandbox.connect(name));
    }

    public TestDatabase(PostgresServer server, String name) throws SQLException {
        this(
                DatabaseProduct.POSTGRESQL,
                name,
                server.jdbcUrl(name),
                DriverManager.getConnection(server.jdbcUrl("postgres"), "postgres", ""),
                () -> DriverManager.getConnection(server.jdbcUrl(name), "postgres", ""));
    }

    public TestDatabase(InstalledPostgres server, String name) throws SQLException {
        this(
                DatabaseProduct.POSTGRESQL,
                name,
                server.jdbcUrl(name),
                server.connect("postgres"),
                () -> server.connect(name));
    }

    public TestDatabase(MySqlServer server, String name) throws SQLException {
        this(
                DatabaseProduct.MYSQL,
                name,
                server.jdbcUrl(name),
                server.connect("mysql"),
                () -> server.connect(name));
    }

    TestDatabase(
            DatabaseProduct product,
            String name,
            String url,
            Connection admin,
            SupplierWithException<Connection, SQLException> connector)
            throws SQLException {
        this.product = product;
        this.name = name;
        this.url = url;
        this.connector = connector;
        try (admin) {
            Sql.execute(admin, "CREATE DATABASE " + name);
        }
        this.connection = connect();
    }

    public static TestDatabase create() throws SQLException {
        return create(DatabaseProduct.POSTGRESQL);
    }

    public static TestDatabase create(DatabaseProduct product) throws SQLException {
        return create(product, Servers.freshName("db"));
    }

    public static TestDatabase create(DatabaseProduct product, String name) throws SQLException {
        if (product == DatabaseProduct.POSTGRESQL) {
            return new TestDatabase(Servers.sandbox(), name);
        }
        return new TestDatabase(Servers.mysql(), name);
    }

    public String name() {
        return name;
    }

    public String url() {
        return url;
    }

    /** The one of two texts that is for this kind of database. */
    public String pick(String forPostgres, String forMySql) {
        return product == DatabaseProduct.POSTGRESQL ? forPostgres : forMySql;
    }

    /** The options that log in as the administrator. */
    public String login() {
        return pick("'username' = 'postgres', 'password' = 'unused'", "'username' = 'root'");
    }

    /** The options of a table in this database. */
    public String options(String connector, String table) {
        return "'connector' = '%s', 'url' = '%s', 'table-name' = '%s', %s"
                .formatted(connector, url(), table.replace("'", "''"), login());
    }

    public Connection connect() throws SQLException {
        return connector.get();
    }

    /** After a restart of the server. */
    public void reconnect() throws SQLException {
        connection.close();
        connection = connect();
    }

    /** A new user with a password, who may do nothing but connect to this database. */
    public String createUser() throws SQLException {
        String user = Servers.freshName("user");
        execute(
                pick(
                                "CREATE USER %s PASSWORD '%s'",
                                "CREATE USER %s IDENTIFIED BY '%s'; GRANT SHOW VIEW ON %s.* TO"
                                        + " %1$s")
                        .formatted(user, Servers.PASSWORD, name));
        return user;
    }

    public static String loginAs(String user) {
        return "'username' = '%s', 'password' = '%s'".formatted(user, Servers.PASSWORD);
    }

    /** Ends the other sessions in this database, and on MySQL those that read the binary log. */
    public void cutOtherConnections() throws SQLException {
        for (String statement :
                rows(
                        pick(
                                "SELECT 'SELECT pg_terminate_backend(' || pid || ')' FROM"
                                    + " pg_stat_activity WHERE datname = current_database() AND pid"
                                    + " <> pg_backend_pid()",
                                "SELECT concat('KILL ', id) FROM information_schema.processlist"
                                    + " WHERE (db = database() OR command LIKE 'Binlog%') AND id <>"
                                    + " connection_id()"))) {
            try {
                execute(statement);
            } catch (SQLException e) {
                // MySQL's error for a session that has ended by itself.
                if (e.getErrorCode() != 1094) {
                    throw e;
                }
            }
        }
    }

    /** A transaction that has run a statement and is still open. */
    public Connection begin(String sql) throws SQLException {
        Connection open = connect();
        open.setAutoCommit(false);
        Sql.execute(open, sql);
        return open;
    }

    public void execute(String sql) throws SQLException {
        try (java.sql.Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Each row as its columns joined by commas, sorted. */
    public List<String> rows(String query) throws SQLException {
        return Sql.list(
                        connection,
                        query,
                        row -> {
                            StringJoiner columns = new StringJoiner(",");
                            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                                columns.add(row.getString(i));
                            }
                            return columns.toString();
                        })
                .stream()
                .sorted()
                .toList();
    }

    public long number(String query) throws SQLException {
        return Sql.first(connection, query, row -> row.getLong(1)).orElseThrow();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
