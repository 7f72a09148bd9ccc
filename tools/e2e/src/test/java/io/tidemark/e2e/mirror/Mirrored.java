package io.tidemark.e2e.mirror;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Databases;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestDatabase;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;

/**
 * A source database and its copy, with the scripts that keep it, and a comparison by their own
 * queries.
 */
final class Mirrored implements AutoCloseable {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+\\.\\d*");

    final TestDatabase source;
    final TargetDatabase target;
    final String job = Servers.freshName("job");

    Mirrored(DatabaseProduct from, DatabaseProduct to) throws SQLException {
        this(TestDatabase.create(from), to);
    }

    Mirrored(TestDatabase source, DatabaseProduct to) throws SQLException {
        this.source = source;
        this.target = new TargetDatabase(to);
        source.execute(
                source.pick(
                        "SET TIME ZONE 'UTC'",
                        "SET time_zone = '+00:00', sql_mode = 'ANSI_QUOTES'"));
    }

    String shop(String... options) {
        return "SET 'tidemark.name' = '"
                + job
                + "';\n"
                + Databases.connect("shop", "capture", source, options);
    }

    String copyOf(String database, String... options) {
        return "CREATE DATABASE dw WITH ('connector' = 'merge', 'url' = '%s', 'username' = '%s'%s) AS DATABASE %s;\n"
                .formatted(
                        target.url(),
                        target.user(),
                        Stream.of(options).map(option -> ", " + option).collect(joining()),
                        database);
    }

    String oneJob(String... options) {
        return shop() + copyOf("shop", options);
    }

    String ingest() {
        return shop()
                + "SET 'tidemark.kafka' = '%s'; CREATE TOPIC %s WITH META AS DATABASE shop;"
                        .formatted(Servers.kafka(), job);
    }

    String merge(String... options) {
        return "SET 'tidemark.name' = '%s-merge'; SET 'tidemark.kafka' = '%s'; CREATE DATABASE changes WITH ('connector' = 'changelog', 'topic' = '%1$s');\n"
                        .formatted(job, Servers.kafka())
                + copyOf("changes", options);
    }

    /** Its log holds whole rows. */
    void createBag(String table, String columns) throws SQLException {
        source.execute(
                "CREATE TABLE "
                        + table
                        + " ("
                        + columns
                        + ")"
                        + source.pick("; ALTER TABLE " + table + " REPLICA IDENTITY FULL", ""));
    }

    private String ofSchema() {
        return "table_schema = " + source.pick("current_schema()", "database()");
    }

    List<String> tables() throws SQLException {
        return source.rows(
                "SELECT table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE'"
                        + " AND "
                        + ofSchema());
    }

    void assertAllEqual() throws SQLException {
        for (String table : tables()) {
            assertEqual(table);
        }
    }

    void assertEqual(String table) throws SQLException {
        assertEqual(table, target.merged(Sql.quote(table)));
    }

    /** Compares the columns that the source has now. */
    void assertEqual(String table, String copy) throws SQLException {
        String columns =
                Sql.quoteAll(
                        source.rows(
                                "SELECT column_name FROM information_schema.columns WHERE"
                                        + " table_name = '"
                                        + table
                                        + "' AND "
                                        + ofSchema()));
        List<String> expected =
                plain(
                        source.rows("SELECT " + columns + " FROM " + Sql.quote(table)).stream()
                                .map(row -> List.of(row.split(",", -1)))
                                .toList());
        assertThat(plain(rowsOrNone("SELECT " + columns + " FROM " + copy)))
                .as(table)
                .isEqualTo(expected);
    }

    /** A table or a column that is not there yet fails the assertion, and not the wait for it. */
    private List<List<String>> rowsOrNone(String query) {
        try {
            return target.rawCells(query).stream()
                    .map(row -> List.of(String.join(",", row).split(",", -1)))
                    .toList();
        } catch (SQLException e) {
            throw new AssertionError(query + ": " + e.getMessage(), e);
        }
    }

    List<String> rows(String query) {
        return plain(rowsOrNone(query));
    }

    private static List<String> plain(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Mirrored::plain).collect(joining(",")))
                .sorted()
                .toList();
    }

    private static String plain(String cell) {
        return switch (cell) {
            case "t" -> "1";
            case "f" -> "0";
            default ->
                    NUMBER.matcher(cell).matches()
                            ? new BigDecimal(cell).stripTrailingZeros().toPlainString()
                            : TargetDatabase.plainTime(cell);
        };
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(source, target);
    }
}
