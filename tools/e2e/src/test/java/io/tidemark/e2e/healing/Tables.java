package io.tidemark.e2e.healing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The tables of these tests, which have an {@code id} and a {@code v}. */
final class Tables {
    private Tables() {}

    /** Each has the ids 1 to 30, with ten times the id as its value. */
    static void create(TestDatabase database, String... tables) throws SQLException {
        for (String table : tables) {
            database.execute("CREATE TABLE " + table + " (id int PRIMARY KEY, v int)");
            database.execute("INSERT INTO " + table + values(1, 30, id -> id * 10));
        }
    }

    /** The end of an {@code INSERT}. Both ids are included. */
    static String values(int firstId, int lastId, IntFunction<Object> rest) {
        return IntStream.rangeClosed(firstId, lastId)
                .mapToObj(id -> "(" + id + ", " + rest.apply(id) + ")")
                .collect(joining(", ", " VALUES ", ""));
    }

    /** As the job's warnings name it. */
    static String fullName(TestDatabase database, String table) {
        return database.pick("public", database.name()) + "." + table;
    }

    /** Changes every value of {@link #create} above 120, and logs no row. */
    static String rewrite(TestDatabase database, String table) {
        return database.pick(
                        "ALTER TABLE %s ALTER v TYPE bigint USING least(v, 127)",
                        "SET sql_mode = ''; ALTER TABLE %s MODIFY v tinyint")
                .formatted(table);
    }

    /** Runs a statement whose changes the log does not deliver. No catalog is left changed. */
    static void changeUnlogged(TestDatabase database, String statement) throws SQLException {
        if (database.pick("postgres", "mysql").equals("mysql")) {
            database.execute("SET sql_log_bin = 0; " + statement + "; SET sql_log_bin = 1");
            return;
        }
        String publish =
                "ALTER PUBLICATION "
                        + database.rows("SELECT pubname FROM pg_publication").get(0)
                        + " SET (publish = '%s')";
        database.execute(
                String.join(
                        "; ",
                        "BEGIN",
                        publish.formatted(""),
                        statement,
                        publish.formatted("insert, update, delete, truncate"),
                        "COMMIT"));
    }

    /** Runs a statement, and takes back what its triggers have noted. Nobody else may write. */
    static void changeUntriggered(TestDatabase database, String statement) throws SQLException {
        List<String> logTables =
                database.rows(
                        "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'tidemark%%' AND table_schema = '%s'"
                                .formatted(database.pick("public", database.name())));
        assertThat(logTables).isNotEmpty();
        database.execute(
                logTables.stream()
                        .map(table -> "DELETE FROM " + table + "; ")
                        .collect(joining("", "BEGIN; " + statement + "; ", "COMMIT")));
    }
}
