package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Slots that bear the job's name, but cannot give it its changes. */
class SlotsIT extends OnPostgres18 {
    @BeforeEach
    void createTable() throws SQLException {
        database.execute(
                "CREATE TABLE m (id int PRIMARY KEY, v text); INSERT INTO m VALUES (1, 'a')");
        capture.copy(database, "m");
    }

    @Test
    void aSlotThatTheServerInvalidatedIsReplacedAndItsReasonIsTold() throws Exception {
        capture.startAndCatchUp().close();
        database.execute("ALTER SYSTEM SET idle_replication_slot_timeout = '1s'");
        try {
            database.execute("SELECT pg_reload_conf()");
            Eventually.holds(
                    () -> {
                        database.execute("CHECKPOINT");
                        assertThat(
                                        database.rows(
                                                "SELECT wal_status FROM pg_replication_slots WHERE"
                                                        + " database = current_database()"))
                                .containsExactly("lost");
                    });
        } finally {
            database.execute("ALTER SYSTEM RESET idle_replication_slot_timeout");
            database.execute("SELECT pg_reload_conf()");
        }
        database.execute("UPDATE m SET id = 2");

        try (Cli job = capture.startAndCatchUp()) {
            assertThat(job.err()).contains("idle_replication_slot_timeout");
        }
    }

    @Test
    void aPhysicalSlotOfThatNameIsRefusedAndKept() throws Exception {
        install().lines();
        database.execute("SELECT pg_create_physical_replication_slot('" + publication() + "')");

        assertThat(Refusals.atStart(capture)).contains("is not for this database", "tidemark.name");
        database.execute("SELECT pg_drop_replication_slot('" + publication() + "')");
    }

    @Test
    @Tag("long")
    void aSlotWithAnotherPluginIsReplacedOnRestore() throws Exception {
        capture.startAndCatchUp().close();
        String slot = publication();
        Eventually.holds(() -> database.execute("SELECT pg_drop_replication_slot('" + slot + "')"));
        database.execute(
                "SELECT pg_create_logical_replication_slot('" + slot + "', 'test_decoding')");

        database.execute("UPDATE m SET id = 2");
        try (Cli job = capture.startAndCatchUp()) {
            assertThat(job.err()).contains("test_decoding");
        }
    }
}
