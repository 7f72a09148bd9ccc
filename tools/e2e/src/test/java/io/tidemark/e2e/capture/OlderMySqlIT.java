package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.MySqlServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that speak MySQL's protocol, and lack what capture needs to follow changes. */
@Tag("long")
class OlderMySqlIT {
    private static final String[] LOGGING = {
        "--log-bin=binlog", "--server-id=1", "--binlog-format=ROW"
    };

    @TempDir Path folder;

    @Test
    void mySql57GivesASnapshotAndNoChanges() throws Exception {
        Path home = Installed.folder("MYSQL57_HOME", "the folder above a MySQL 5.7's bin/mysqld");
        try (MySqlServer server = MySqlServer.startFrom(home, folder.resolve("server"), LOGGING)) {
            assertOnlySnapshots(server, "MySQL 5.7");
        }
    }

    @Test
    void mariaDbGivesASnapshotAndNoChanges() throws Exception {
        Path home = Installed.folder("MARIADB_HOME", "the folder above sbin/mariadbd");
        try (MySqlServer server =
                MySqlServer.startMariaDb(home, folder.resolve("server"), LOGGING)) {
            assertOnlySnapshots(server, "MariaDB 1");
        }
    }

    private void assertOnlySnapshots(MySqlServer server, String product) throws Exception {
        try (TestDatabase database = new TestDatabase(server, "shop")) {
            database.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, v text, n int); INSERT INTO m VALUES (1,"
                            + " 'a', 1)");
            for (String method : List.of("log", "trigger", "timestamp", "id", "version", "flag")) {
                CaptureJob capture = new CaptureJob(folder);
                capture.copy(database, "m", "method=" + method, "cursor-column=n");
                assertThat(capture.refusal())
                        .contains(
                                "the server is " + product,
                                "MySQL 8.0 or later",
                                "'startup' = 'snapshot'");
            }
            assertThat(database.rows("SHOW TABLES")).containsExactly("m");

            String snapshot =
                    "CREATE TABLE m (%s) WITH (%s, 'startup' = 'snapshot'); SELECT * FROM m;"
                            .formatted(CaptureJob.ID_AND_V, database.options("capture", "m"));
            assertThat(Cli.run(folder, snapshot, "--output", "csv").lines())
                    .containsExactly("id,v", "1,a");
        }
    }
}
