package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What cannot be healed stops that table alone, deletes nothing, and ends with its cause. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class StoppedTablesIT extends OnEachDatabase {
    /** Statements on a table {@code $t}, and a word of the warning that they cause. */
    private record Obstacle(String name, String statements, String word, String remedy) {}

    private List<Obstacle> obstacles() {
        List<Obstacle> obstacles = new ArrayList<>();
        obstacles.add(
                new Obstacle(
                        "missing",
                        "ALTER TABLE $t RENAME TO $t_away; DELETE FROM $t_away WHERE id = 1",
                        "$t",
                        "ALTER TABLE $t_away RENAME TO $t"));
        obstacles.add(
                new Obstacle(
                        "narrow",
                        "ALTER TABLE $t RENAME COLUMN v TO w; UPDATE $t SET w = 0 WHERE id = 1",
                        "'v'",
                        "ALTER TABLE $t RENAME COLUMN w TO v"));
        if (product == DatabaseProduct.POSTGRESQL) {
            obstacles.add(
                    new Obstacle(
                            "hidden",
                            "ALTER TABLE $t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
                                    + " CREATE POLICY few ON $t USING (id < 5); "
                                    + Tables.rewrite(database, "$t"),
                            "BYPASSRLS",
                            "ALTER TABLE $t DISABLE ROW LEVEL SECURITY"));
        }
        return obstacles;
    }

    @Test
    void aTableStopsAloneKeepsItsRowsAndResumes() throws Exception {
        Tables.create(database, "bystander");
        TestTopic bystander = capture.copy(database, "bystander");
        Map<String, Obstacle> tables = new LinkedHashMap<>();
        List<TestTopic> copies = new ArrayList<>();
        for (Obstacle obstacle : obstacles()) {
            for (String method : METHODS) {
                String table = obstacle.name + "_by_" + method;
                Tables.create(database, table);
                tables.put(table, obstacle);
                copies.add(capture.copy(database, table, "method=" + method, AUDIT_OFTEN));
            }
        }
        if (product == DatabaseProduct.POSTGRESQL) {
            logInAsOwner();
        }
        List<String> rowsBefore = database.rows("SELECT id, v FROM bystander");
        try (Cli job = capture.startAndCatchUp()) {
            for (var table : tables.entrySet()) {
                database.execute(table.getValue().statements.replace("$t", table.getKey()));
            }
            int number = 1;
            for (var table : tables.entrySet()) {
                String warning =
                        "table 't%d' has stopped: .*%s"
                                .formatted(
                                        number++,
                                        table.getValue().word.replace("$t", table.getKey()));
                job.until(() -> assertThat(job.err()).containsPattern(warning));
            }
            database.execute("INSERT INTO bystander VALUES (0, 0)");
            job.until(() -> assertThat(bystander.table()).contains("0,0"));
            for (TestTopic copy : copies) {
                copy.assertTable(rowsBefore);
            }

            for (var table : tables.entrySet()) {
                database.execute(table.getValue().remedy.replace("$t", table.getKey()));
            }
            job.until(capture::assertCopies);
            for (String table : tables.keySet()) {
                database.execute("INSERT INTO " + table + " VALUES (0, 0)");
            }
            job.until(capture::assertCopies);
            for (TestTopic copy : copies) {
                assertThat(Versions.in(copy).get(10)).containsExactly("100");
            }
        }
    }

    /** No policy hides a row from a superuser. */
    private void logInAsOwner() throws SQLException {
        String user = database.createUser();
        database.execute(
                "ALTER ROLE %s REPLICATION; GRANT CREATE ON DATABASE %s TO %1$s; GRANT CREATE ON SCHEMA public TO %1$s"
                        .formatted(user, database.name()));
        for (String table :
                database.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
            database.execute("ALTER TABLE " + table + " OWNER TO " + user);
        }
        capture.replace(database.login(), TestDatabase.loginAs(user));
    }
}
