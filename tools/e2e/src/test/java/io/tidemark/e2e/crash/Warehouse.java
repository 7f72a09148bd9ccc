package io.tidemark.e2e.crash;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CuttingProxy;
import io.tidemark.e2e.support.TargetDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** One database with a target of each strategy, which the merge job reaches through a proxy. */
final class Warehouse implements AutoCloseable {
    private final TargetDatabase database;
    private final CuttingProxy proxy;

    Warehouse(DatabaseProduct product) throws SQLException, IOException {
        database = new TargetDatabase(product);
        proxy = new CuttingProxy(database);
    }

    TargetDatabase database() {
        return database;
    }

    CuttingProxy proxy() {
        return proxy;
    }

    /** What sql/merge.sql gains, behind a table {@code meters} on that topic. */
    String statements() {
        return """
        CREATE TABLE windows_%1$s WITH (%2$s) LIKE topics.voltage_10m (EXCLUDING OPTIONS);
        INSERT INTO windows_%1$s SELECT * FROM topics.voltage_10m;
        CREATE TABLE changes_%1$s WITH (%3$s, 'updates' = 'store') LIKE meters (EXCLUDING ALL);
        INSERT INTO changes_%1$s SELECT * FROM meters;
        CREATE TABLE versions_%1$s WITH (%4$s, 'strategy' = 'snapshot') LIKE meters (EXCLUDING OPTIONS);
        INSERT INTO versions_%1$s SELECT * FROM meters;
        """
                .formatted(
                        database.name(),
                        database.options(proxy.url(), "windows"),
                        database.options(proxy.url(), "changes"),
                        database.options(proxy.url(), "versions"));
    }

    void assertHasCity(String city) throws SQLException {
        for (String table : List.of("windows", "changes", "versions")) {
            assertThat(
                            database.number(
                                    "SELECT count(*) FROM "
                                            + table
                                            + " WHERE location = '"
                                            + city
                                            + "'"))
                    .as("%s in %s", table, database.product())
                    .isPositive();
        }
    }

    /** One statement, and so one moment: how far each target is from what the ledger says. */
    String distanceFromLedger() throws SQLException {
        return database.rows(
                        """
                        SELECT (SELECT count(*) FROM changes) - (SELECT sum(changes) FROM tidemark_commits WHERE target = 'changes'),
                          (SELECT count(*) FROM windows WHERE load_version > (SELECT max(load_version) FROM tidemark_commits WHERE target = 'windows')),
                          (SELECT greatest(max(load_version), coalesce(max(end_version), 0)) FROM versions) - (SELECT max(load_version) FROM tidemark_commits WHERE target = 'versions')
                        """)
                .get(0);
    }

    void assertWindowsEqual(List<List<String>> batch) throws SQLException {
        assertSame(
                "windows",
                database
                        .cells(
                                "SELECT window_start, location, readings, avg_voltage, min_voltage,"
                                        + " max_voltage FROM "
                                        + database.merged("windows"))
                        .stream()
                        .map(Warehouse::rounded)
                        .toList(),
                batch.stream().map(Warehouse::rounded).toList());
    }

    private static String rounded(List<String> window) {
        return TargetDatabase.plainTime(window.get(0))
                + ","
                + window.get(1)
                + window.stream()
                        .skip(2)
                        .map(number -> String.format(Locale.ROOT, ",%.9f", Double.valueOf(number)))
                        .collect(joining());
    }

    void assertHoldsEachChangeOnce(List<JsonNode> messages) throws SQLException {
        assertSame(
                "changes",
                database
                        .cells("SELECT meter_id, ts, voltage, location, operation FROM changes")
                        .stream()
                        .map(row -> key(row) + value(row) + row.get(4))
                        .toList(),
                messages.stream()
                        .map(
                                message ->
                                        key(image(message))
                                                + value(image(message))
                                                + message.get("op").asText())
                        .toList());
    }

    /**
     * Each key has its values in their order. One ends where the next begins, unless it was
     * deleted.
     */
    void assertHistoryHasNoGapOrOverlap(List<JsonNode> messages) throws SQLException {
        Map<String, String> expected = new HashMap<>();
        for (JsonNode message : messages) {
            expected.merge(
                    key(image(message)),
                    message.get("after").isNull() ? "deleted;" : value(image(message)),
                    String::concat);
        }
        Map<String, String> actual = new HashMap<>();
        List<List<String>> rows =
                database.cells(
                        "SELECT meter_id, ts, voltage, location, valid_from, valid_to FROM "
                                + database.merged("versions")
                                + " ORDER BY meter_id, ts, valid_from");
        for (int i = 0; i < rows.size(); i++) {
            List<String> row = rows.get(i);
            String next =
                    i + 1 < rows.size() && key(rows.get(i + 1)).equals(key(row))
                            ? rows.get(i + 1).get(4)
                            : "null";
            actual.merge(key(row), value(row) + ending(row.get(5), next), String::concat);
        }
        assertSame(
                "versions",
                actual.entrySet().stream().map(Object::toString).toList(),
                expected.entrySet().stream().map(Object::toString).toList());
    }

    private static String ending(String validTo, String nextFrom) {
        if (validTo.equals(nextFrom)) {
            return "";
        }
        return !validTo.equals("null")
                        && (nextFrom.equals("null")
                                || LocalDateTime.parse(validTo)
                                        .isBefore(LocalDateTime.parse(nextFrom)))
                ? "deleted;"
                : "overlaps;";
    }

    private static List<String> image(JsonNode message) {
        return message.get(message.get("after").isNull() ? "before" : "after")
                .valueStream()
                .map(cell -> TargetDatabase.plainTime(cell.asText()))
                .toList();
    }

    private static String key(List<String> row) {
        return row.get(0) + " at " + row.get(1) + ": ";
    }

    private static String value(List<String> row) {
        return Double.valueOf(row.get(2)) + " in " + row.get(3) + ";";
    }

    /** Names only some of the rows that are too many or too few. */
    private void assertSame(String table, List<String> actual, List<String> expected) {
        Map<String, Integer> surplus = new TreeMap<>();
        actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        assertThat(expected).isNotEmpty();
        assertThat(surplus.entrySet().stream().filter(row -> row.getValue() != 0).limit(20))
                .as("%s in %s", table, database.product())
                .isEmpty();
    }

    @Override
    public void close() throws IOException, SQLException {
        try (database) {
            proxy.close();
        }
    }
}
