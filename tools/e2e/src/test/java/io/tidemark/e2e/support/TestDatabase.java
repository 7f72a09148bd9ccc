package io.tidemark.e2e.support;

import io.tidemark.common.postgres.Sql;
import io.tidemark.sandbox.Sandbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;

/** A new, empty database. */
public final class TestDatabase implements AutoCloseable {
    private final Sandbox sandbox;
    private final String name;
    private final Connection connection;

    public TestDatabase(Sandbox sandbox, String name) throws SQLException {
        this.sandbox = sandbox;
        this.name = name;
        try (Connection admin = sandbox.connect("postgres")) {
            Sql.execute(admin, "CREATE DATABASE " + name);
        }
        this.connection = connect();
    }

    public static TestDatabase create() throws SQLException {
        return new TestDatabase(Servers.sandbox(), Servers.freshName("db"));
    }

    public String name() {
        return name;
    }

    public String url() {
        return sandbox.jdbcUrl(name);
    }

    /** The options of a table in this database. */
    public String options(String connector, String table) {
        return "'connector' = '%s', 'url' = '%s', 'table-name' = '%s', 'username' = 'postgres', 'password' = 'unused'"
                .formatted(connector, url(), table.replace("'", "''"));
    }

    public Connection connect() throws SQLException {
        return sandbox.connect(name);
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
