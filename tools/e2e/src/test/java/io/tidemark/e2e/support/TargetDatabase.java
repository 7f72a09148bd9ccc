package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.sandbox.ClickHouseServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A new database in any of the three servers that merge writes. It outlives their restarts. Names
 * are quoted as in standard SQL, and times are in UTC. ClickHouse is 18.16, unless the test has
 * {@link CurrentClickHouse}.
 */
public final class TargetDatabase implements AutoCloseable {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:\\d\\d:[\\d.]+)(\\+00)?");

    private final DatabaseProduct product;
    private final String name;
    private final ClickHouseServer clickHouse;
    private Connection connection;

    public TargetDatabase(DatabaseProduct product) throws SQLException {
        this(product, Servers.freshName("target"));
    }

    public TargetDatabase(DatabaseProduct product, String name) throws SQLException {
        this.product = product;
        this.name = name;
        this.clickHouse = product == DatabaseProduct.CLICKHOUSE ? CurrentClickHouse.orOld() : null;
        if (product == DatabaseProduct.CLICKHOUSE) {
            clickHouse.send("default", "CREATE DATABASE " + name);
        } else {
            TestDatabase.create(product, name).close();
        }
    }

    public DatabaseProduct product() {
        return product;
    }

    public String name() {
        return name;
    }

    public <T> T pick(T forPostgres, T forMySql, T forClickHouse) {
        return switch (product) {
            case POSTGRESQL -> forPostgres;
            case MYSQL -> forMySql;
            case CLICKHOUSE -> forClickHouse;
        };
    }

    public String url() {
        return switch (product) {
            case POSTGRESQL -> Servers.sandbox().jdbcUrl(name);
            case MYSQL -> Servers.mysql().jdbcUrl(name);
            case CLICKHOUSE -> clickHouse.jdbcUrl(name);
        };
    }

    public String user() {
        return pick("postgres", "root", "default");
    }

    /** The options of a merge table. The URL may lead through a proxy. */
    public String options(String url, String table) {
        return "'connector' = 'merge', 'url' = '%s', 'table-name' = '%s', 'username' = '%s'"
                .formatted(url, table.replace("'", "''"), user());
    }

    /** What a reader of an upsert or snapshot table writes after FROM. */
    public String merged(String table) {
        return pick(table, table, table + " FINAL");
    }

    public Connection connect() throws SQLException {
        Connection opened =
                product == DatabaseProduct.MYSQL
                        ? Servers.mysql().connect(name)
                        : Servers.sandbox().connect(name);
        Sql.execute(
                opened,
                product == DatabaseProduct.MYSQL
                        ? "SET sql_mode = 'ANSI_QUOTES', time_zone = '+00:00'"
                        : "SET TIME ZONE 'UTC'");
        return opened;
    }

    private Connection connection() throws SQLException {
        if (connection == null || !connection.isValid(10)) {
            connection = connect();
        }
        return connection;
    }

    public synchronized void execute(String... statements) throws SQLException {
        for (String sql : statements) {
            if (product == DatabaseProduct.CLICKHOUSE) {
                clickHouse.send(name, sql);
            } else {
                try (Statement statement = connection().createStatement()) {
                    statement.execute(sql);
                }
            }
        }
    }

    /** In the query's order, as the database spells them. NULL is "null". */
    public synchronized List<List<String>> rawCells(String query) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        if (product == DatabaseProduct.CLICKHOUSE) {
            try {
                Json.parse(clickHouse.send(name, query + " FORMAT JSONCompact").getBytes(UTF_8))
                        .path("data")
                        .forEach(row -> rows.add(row.valueStream().map(JsonNode::asText).toList()));
            } catch (MalformedException e) {
                throw new SQLException(e);
            }
            return rows;
        }
        try (Statement statement = connection().createStatement();
                ResultSet row = statement.executeQuery(query)) {
            while (row.next()) {
                List<String> cells = new ArrayList<>();
                for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                    cells.add(String.valueOf(row.getString(i)));
                }
                rows.add(cells);
            }
        }
        return rows;
    }

    /** The same, with each time as {@link LocalDateTime} prints it. */
    public List<List<String>> cells(String query) throws SQLException {
        return rawCells(query).stream()
                .map(row -> row.stream().map(TargetDatabase::plainTime).toList())
                .toList();
    }

    public static String plainTime(String cell) {
        Matcher time = TIME.matcher(cell);
        return time.matches()
                ? LocalDateTime.parse(time.group(1) + "T" + time.group(2)).toString()
                : cell;
    }

    /** Each row as its cells joined by commas, sorted. */
    public List<String> rows(String query) throws SQLException {
        return cells(query).stream().map(row -> String.join(",", row)).sorted().toList();
    }

    /** 0 for none. */
    public long number(String query) throws SQLException {
        return rows(query).stream()
                .filter(cell -> !cell.equals("null"))
                .mapToLong(Long::parseLong)
                .sum();
    }

    /** Without views. */
    public List<String> tables() throws SQLException {
        String standard =
                "SELECT table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE'"
                        + " AND table_schema = '%s'";
        return rows(
                pick(
                        standard.formatted("public"),
                        standard.formatted(name),
                        "SELECT name FROM system.tables WHERE engine <> 'View' AND database = '"
                                + name
                                + "'"));
    }

    public void restartServer() throws IOException, InterruptedException {
        switch (product) {
            case POSTGRESQL -> Servers.sandbox().restartPostgres();
            case MYSQL -> Servers.mysql().restart();
            case CLICKHOUSE -> clickHouse.restart();
        }
    }

    @Override
    public synchronized void close() throws SQLException {
        if (product == DatabaseProduct.CLICKHOUSE) {
            // Each table slows the server's next start.
            execute("DROP DATABASE " + name);
        } else if (connection != null) {
            connection.close();
        }
    }
}
