package io.tidemark.e2e.stored;

import static io.tidemark.e2e.support.StoredJob.changes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What capture has stored in a release opens in this one. A missing sample is written first. */
class StoredCaptureIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/capture-v1");

    @TempDir Path folder;

    @Test
    void polledTablesResumeWithOnlyWhatHasChanged() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "polled", folder);
        try (TestDatabase database =
                TestDatabase.create(DatabaseProduct.POSTGRESQL, "stored_polled")) {
            database.execute(
                    """
                    CREATE TABLE m1 (id int PRIMARY KEY, version int, changed timestamp DEFAULT '2025-01-01'); CREATE TABLE m2 (LIKE m1 INCLUDING ALL);
                    INSERT INTO m1 VALUES (1, 1), (2, 1), (3, 1), (4, 5)
                    """);
            if (stored.isMissing()) {
                Files.writeString(
                        SAMPLE.resolve("triggers.sql"),
                        Cli.call(
                                        "capture",
                                        "install",
                                        SAMPLE.resolve("polled.sql").toString(),
                                        "-D",
                                        "URL=" + database.url())
                                .out()
                                .replaceAll("--.*\n", ""));
                try (Cli job = stored.start("URL=" + database.url())) {
                    job.until(() -> assertThat(changes(job)).hasSize(8));
                    database.execute("DELETE FROM m1 WHERE id = 4");
                    job.until(() -> assertThat(changes(job)).hasSize(10));
                }
                stored.keep();
            }
            database.execute(
                    "DELETE FROM m1 WHERE id = 2; UPDATE m1 SET version = 2 WHERE id IN (3, 4)");
            database.execute(Files.readString(SAMPLE.resolve("triggers.sql")));

            try (Cli job = stored.resume("URL=" + database.url())) {
                job.until(
                        () ->
                                assertThat(changes(job))
                                        .containsExactlyInAnyOrder(
                                                "-D,time,2,1",
                                                "-U,time,3,1",
                                                "+U,time,3,2",
                                                "-D,trigger,2,1",
                                                "-U,trigger,3,1",
                                                "+U,trigger,3,2",
                                                "+I,trigger,4,2"));
                database.execute("INSERT INTO m2 VALUES (1, 1)");
                assertThat(job.outcome().error(1)).contains("m1 and", "m2 both hold the key");
            }
        }
    }

    /** No test can have the sample's server, so its position is read only to be refused. */
    @Test
    void aPositionInAnotherServersBinaryLogIsRefused() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "binlog", folder);
        try (TestDatabase database = TestDatabase.create(DatabaseProduct.MYSQL, "stored_binlog")) {
            database.execute("CREATE TABLE m (id int PRIMARY KEY); INSERT INTO m VALUES (1)");
            if (stored.isMissing()) {
                try (Cli job = stored.start("URL=" + database.url())) {
                    job.until(() -> assertThat(changes(job)).hasSize(1));
                    database.execute("INSERT INTO m VALUES (2)");
                    job.until(() -> assertThat(changes(job)).hasSize(2));
                }
                stored.keep();
            }

            try (Cli job = stored.resume("URL=" + database.url())) {
                assertThat(job.outcome().error(1))
                        .contains("the saved state is from another server");
            }
        }
    }
}
