package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.MySqlServer;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Capture works, or gives advice that can be followed, on MySQL servers as they are set up. */
@Tag("long")
class MySqlSetupsIT {
    @TempDir static Path data;
    @AutoClose static MySqlServer server;

    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;

    /** It imitates Amazon RDS, by its data folder and by the table of its settings. */
    @BeforeAll
    static void start() throws Exception {
        server =
                MySqlServer.startFrom(
                        Installed.folder("MYSQL_HOME", "the folder above a MySQL 8.4's bin/mysqld"),
                        data.resolve("rdsdbdata"),
                        "--gtid-mode=ON",
                        "--enforce-gtid-consistency=ON",
                        "--log-replica-updates=OFF");
    }

    @BeforeEach
    void createTable() throws SQLException {
        database = new TestDatabase(server, Servers.freshName("db"));
        database.execute(
                """
                CREATE TABLE m (id int PRIMARY KEY, v text); INSERT INTO m VALUES (1, 'a');
                CREATE TABLE IF NOT EXISTS mysql.rds_configuration (name varchar(100) PRIMARY KEY, value varchar(100));
                REPLACE INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL); RESET BINARY LOGS AND GTIDS
                """);
        capture = new CaptureJob(folder);
    }

    @Test
    void taggedGtidsAreFollowedIntoTheNextLogAndAfterAResume() throws Exception {
        String tagged =
                "SET gtid_next = 'AUTOMATIC:nightly'; INSERT INTO m VALUES (%d, 't'); SET gtid_next"
                        + " = AUTOMATIC; FLUSH BINARY LOGS";
        capture.copy(database, "m");
        database.execute(tagged.formatted(2));

        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute(tagged.formatted(3) + "; " + tagged.formatted(4));
            job.until(capture::assertCopies);
        }
        database.execute(tagged.formatted(5) + "; DELETE FROM m WHERE id = 2");
        capture.catchUp();
    }

    @Test
    void aReplicaThatDoesNotLogWhatItAppliesIsRefusedAfterAReconnectAndAtTheStart()
            throws Exception {
        capture.copy(database, "m");
        try {
            try (Cli job = capture.start()) {
                job.until(capture::assertCopies);
                database.execute("INSERT INTO m VALUES (2, 'b')");
                job.until(capture::assertCopies);
                database.execute(
                        "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = "
                                + database.number("SELECT @@port"));
                database.cutOtherConnections();
                assertRefusesTheReplica(job);
            }
            try (Cli job = capture.start()) {
                assertRefusesTheReplica(job);
            }
        } finally {
            database.execute("RESET REPLICA ALL");
        }
    }

    private static void assertRefusesTheReplica(Cli job) {
        Eventually.holds(() -> assertThat(job.err()).contains("is a replica"));
        assertThat(job.outcome().error(1)).contains("log_replica_updates = ON");
    }

    @Test
    void aTableWithoutRollbackGetsNoTriggers() throws Exception {
        database.execute("ALTER TABLE m ENGINE = MyISAM");
        capture.copy(database, "m", "method=trigger");
        try (Cli job = capture.start()) {
            Eventually.holds(() -> assertThat(job.err()).contains("MyISAM"));
            assertThat(job.outcome().error(1)).contains("`m` ENGINE = InnoDB;");
        }
        assertThat(database.rows("SHOW TRIGGERS")).isEmpty();
    }

    @Test
    void onRdsTheAdviceOnRetentionNamesItsProcedure() throws Exception {
        String remedy = "CALL mysql.rds_set_configuration('binlog retention hours', 168);";
        capture.copy(database, "m");
        try (Cli job = capture.start()) {
            job.until(capture::assertCopies);
            database.execute("INSERT INTO m VALUES (2, 'b')");
            job.until(capture::assertCopies);
            assertThat(job.err()).contains("purges the binary log within minutes", remedy);
        }
        database.execute(
                "UPDATE mysql.rds_configuration SET value = '1'; RESET BINARY LOGS AND GTIDS TO 7");

        try (Cli job = capture.start()) {
            job.until(() -> assertThat(job.err()).contains("was purged", remedy));
            assertThat(job.err()).doesNotContain("binlog_expire_logs_seconds", "within minutes");
        }
    }

    @Test
    void onRdsASettingIsChangedInTheParameterGroup() throws Exception {
        capture.copy(database, "m");
        database.execute("SET GLOBAL binlog_format = MIXED");
        try {
            assertThat(capture.refusal())
                    .contains("binlog_format", "parameter group")
                    .doesNotContain("SET PERSIST");
        } finally {
            database.execute("SET GLOBAL binlog_format = ROW");
        }
    }
}
