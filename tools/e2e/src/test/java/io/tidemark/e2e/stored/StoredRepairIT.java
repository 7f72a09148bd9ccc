package io.tidemark.e2e.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.StoredSavepoint;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A savepoint from the middle of a second reading opens in this release. A missing one is written.
 */
class StoredRepairIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/repair-v1");
    private static final String[] FLAGS = {"--rebuild", "counts@1", "--resnapshot", "plain@1"};

    @TempDir Path folder;

    @Test
    void theRowsThatWereReadAgainComeFromTheSavedState() throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, "repair", folder);
        // A new server, whose slots can still start before the saved positions.
        try (Sandbox servers = Sandbox.start(folder.resolve("servers"), 0, 0);
                TestDatabase database = new TestDatabase(servers, "stored_repair")) {
            database.execute(
                    """
                    CREATE TABLE r (id int PRIMARY KEY, ts timestamp); ALTER TABLE r REPLICA IDENTITY FULL;
                    CREATE TABLE copied (id int PRIMARY KEY, ts timestamp); INSERT INTO copied VALUES (9, NULL)
                    """);
            if (stored.isMissing()) {
                write(stored, database);
            }
            StoredSavepoint.recreateSlot(ResourceNames.of("repair", "indexed"), "r", database);
            StoredSavepoint.recreateSlot(ResourceNames.of("repair", "plain"), "r", database);
            StoredSavepoint.moveLogPast("0/6000000", database);
            database.execute("INSERT INTO r VALUES (3, '2025-01-01')");

            try (Cli job = stored.resume("URL=" + database.url(), FLAGS)) {
                job.until(
                        () -> assertThat(StoredJob.changes(job)).last().asString().endsWith(",3"));
                job.until(
                        () ->
                                assertThat(database.rows("SELECT id FROM copied"))
                                        .containsExactly("1", "2", "3"));
            }
        }
    }

    /** A snapshot ends only after a checkpoint, and the savepoint is the first. */
    private static void write(StoredJob stored, TestDatabase database) throws Exception {
        StoredSavepoint.moveLogPast("0/4000000", database);
        database.execute("INSERT INTO r VALUES (1, '2025-01-01'), (2, '2025-01-01')");
        String[] arguments =
                Stream.concat(
                                Stream.of(FLAGS),
                                Stream.of(
                                        "-D",
                                        "execution.checkpointing.interval=24h",
                                        "-D",
                                        "execution.checkpointing.min-pause=24h"))
                        .toArray(String[]::new);
        long chunksBefore = chunksRead();
        try (Cli job = stored.start("URL=" + database.url(), arguments)) {
            job.until(() -> assertThat(chunksRead()).isEqualTo(chunksBefore + 2));
        }
        stored.keep();
    }

    /** Without a checkpoint, only the log tells that a table's one chunk has been read. */
    private static long chunksRead() throws IOException {
        try (Stream<String> log = Files.lines(Path.of(System.getProperty("tidemark.log")))) {
            return log.filter(line -> line.contains("Finished reading split(s) [public.r:"))
                    .count();
        }
    }
}
