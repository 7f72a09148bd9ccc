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

    /** Runs statements on a table with its log switched off. No catalog is left changed. */
    static void changeUnlogged(TestDatabase database, String table, String statements)
            throws SQLException {
        String persistence =
                "UPDATE pg_class SET relpersistence = '%s' WHERE relname ~ '^"
                        + table
                        + "(_[a-d])?$' AND relkind = 'r'";
        database.execute(
                String.join(
                        "; ",
                        database.pick(
                                "BEGIN; " + persistence.formatted("u"), "SET sql_log_bin = 0"),
                        statements.replace("$t", table),
                        database.pick(
                                persistence.formatted("p") + "; COMMIT", "SET sql_log_bin = 1")));
    }

    /** Runs statements, and takes back what its triggers have noted. Nobody else may write. */
    static void changeUntriggered(TestDatabase database, String table, String statements)
            throws SQLException {
        List<String> logs =
                database.rows(
                        "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'tidemark%%' AND table_schema = '%s'"
                                .formatted(database.pick("public", database.name())));
        assertThat(logs).isNotEmpty();
        StringBuilder all = new StringBuilder("BEGIN; " + statements.replace("$t", table));
        for (String log : logs) {
            all.append(
                    "; DELETE FROM %s WHERE tidemark_id > %d"
                            .formatted(
                                    log, database.number("SELECT max(tidemark_id) FROM " + log)));
        }
        database.execute(all + "; COMMIT");
    }
}
