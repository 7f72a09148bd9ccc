package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.Relay;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.MySqlServer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** An empty database behind the URL deletes nothing, although it has the same tables. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class OtherDatabaseIT extends OnEachDatabase {
    private static final String EMPTY_TABLES =
            "CREATE TABLE by_log (id int PRIMARY KEY, v int); CREATE TABLE by_trigger (id int"
                    + " PRIMARY KEY, v int)";

    private final List<TestTopic> copies = new ArrayList<>();

    @BeforeEach
    void captureTables() throws SQLException {
        for (String method : METHODS) {
            Tables.create(database, "by_" + method);
            copies.add(capture.copy(database, "by_" + method, "method=" + method, AUDIT_OFTEN));
        }
    }

    private static void awaitBothStopped(Cli job) {
        job.until(
                () ->
                        assertThat(job.err())
                                .contains("table 't0' has stopped", "table 't1' has stopped"));
    }

    private void assertNothingWasDeleted() throws MalformedException {
        for (TestTopic copy : copies) {
            assertThat(Versions.in(copy)).hasSizeGreaterThanOrEqualTo(30);
            assertThat(Versions.in(copy).values()).noneMatch(values -> values.contains("deleted"));
        }
    }

    @Test
    void anotherServerStopsTheTablesUntilTheAddressLeadsBack() throws Exception {
        try (Relay relay = new Relay();
                MySqlServer mysql =
                        product == DatabaseProduct.MYSQL
                                ? MySqlServer.start(
                                        folder.resolve("mysql"),
                                        "--gtid-mode=ON",
                                        "--enforce-gtid-consistency=ON",
                                        "--performance-schema=OFF")
                                : null;
                TestDatabase empty =
                        mysql == null
                                ? new TestDatabase(Postgres18.server(), database.name())
                                : new TestDatabase(mysql, database.name())) {
            empty.execute(EMPTY_TABLES);
            capture.replace(
                    database.url(), database.url().replaceFirst("//[^/]+", "//" + relay.address()));
            relay.leadTo(port(database));
            try (Cli job = capture.startAndCatchUp()) {
                relay.leadTo(port(empty));
                onEach("UPDATE $t SET v = 0 WHERE id = 1");
                awaitBothStopped(job);
                relay.leadTo(port(database));
                job.until(capture::assertCopies);
                onEach("INSERT INTO $t VALUES (0, 0)");
                job.until(capture::assertCopies);
            }
            assertNothingWasDeleted();
            assertNothingIsInstalledIn(empty);
        }
    }

    private static int port(TestDatabase database) {
        return Integer.parseInt(database.url().replaceFirst(".*:(\\d+)/.*", "$1"));
    }

    private static void assertNothingIsInstalledIn(TestDatabase database) throws SQLException {
        assertThat(
                        database.rows(
                                database.pick(
                                        "SELECT tablename FROM pg_tables WHERE schemaname ="
                                                + " 'public' UNION ALL SELECT slot_name FROM"
                                                + " pg_replication_slots WHERE database ="
                                                + " current_database()",
                                        "SHOW TABLES")))
                .containsExactly("by_log", "by_trigger");
    }

    @Test
    void aUrlThatNamesAnotherDatabaseDeletesNothingWithOrWithoutState() throws Exception {
        capture.startAndCatchUp().close();
        try (TestDatabase empty = TestDatabase.create(product)) {
            empty.execute(EMPTY_TABLES);
            capture.replace(database.url(), empty.url());
            try (Cli job = capture.start()) {
                Eventually.holds(
                        () ->
                                assertThat(job.err())
                                        .containsPattern("error: |(?s)(has stopped.*){2}"));
            }
            assertNothingWasDeleted();

            FileUtils.deleteDirectory(capture.state().toFile());
            empty.execute("INSERT INTO by_log VALUES (0, 0); INSERT INTO by_trigger VALUES (0, 0)");
            try (Cli job = capture.start()) {
                Eventually.holds(
                        () -> {
                            if (!job.err().matches("(?s).*(error: |has stopped).*")) {
                                assertThat(copies).allMatch(copy -> snapshotsIn(copy) == 2);
                            }
                        });
            }
            assertNothingWasDeleted();
        }
    }

    private static long snapshotsIn(TestTopic copy) {
        return copy.read().stream()
                .filter(message -> message.key().contains("snapshot-end"))
                .count();
    }
}
