package io.tidemark.e2e.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StoredSavepoint;
import io.tidemark.e2e.support.TableDump;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FileUtils;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the sinks have stored in a release opens in this one. A missing sample is written first. */
class StoredMergeIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/merge-v1");

    private final List<TargetDatabase> targets = new ArrayList<>();
    private final TestTopic topic = new TestTopic(Servers.kafka(), "stored_merge_copy");

    @TempDir Path folder;
    @AutoClose TestDatabase source;

    @BeforeEach
    void createDatabases() throws SQLException {
        source = TestDatabase.create(DatabaseProduct.POSTGRESQL, "stored_merge_source");
        source.execute(
                "CREATE TABLE m (id int PRIMARY KEY, ver int, seq serial); INSERT INTO m VALUES (1,"
                        + " 5), (2, 5)");
        for (DatabaseProduct product : DatabaseProduct.values()) {
            targets.add(new TargetDatabase(product, "stored_merge"));
        }
    }

    @AfterEach
    void closeDatabases() throws Exception {
        IOUtils.closeAll(targets);
    }

    private Cli start(String behind) throws IOException {
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                "--state",
                                folder.resolve("state").toString(),
                                "-D",
                                "SOURCE=" + source.url(),
                                "-D",
                                "tidemark.kafka=" + topic.brokers(),
                                "-D",
                                "tidemark.restore.behind=" + behind));
        targets.forEach(
                target ->
                        Collections.addAll(
                                arguments, "-D", target.product().name() + "=" + target.url()));
        return Cli.start(
                folder,
                Files.readString(SAMPLE.resolve("job.sql")),
                arguments.toArray(String[]::new));
    }

    private static Path tablesOf(TargetDatabase target) {
        return SAMPLE.resolve(target.product().name().toLowerCase(Locale.ROOT) + ".sql");
    }

    private void awaitCurrent(Cli job, String... rows) {
        targets.forEach(
                target ->
                        job.until(
                                () ->
                                        assertThat(
                                                        target.rows(
                                                                "SELECT id, ver FROM"
                                                                        + " versions_current"))
                                                .containsExactly(rows)));
    }

    @Test
    void aSavepointResumesOnItsHistoryAndTombstones() throws Exception {
        if (!Files.exists(SAMPLE.resolve("savepoint"))) {
            record();
        }
        for (TargetDatabase target : targets) {
            target.execute(Files.readString(tablesOf(target)).split(";\n"));
        }
        FileUtils.copyDirectory(
                SAMPLE.resolve("savepoint").toFile(),
                folder.resolve("state/stored-merge/savepoints/sample").toFile());
        source.execute("UPDATE m SET ver = CASE id WHEN 1 THEN 6 ELSE 4 END, seq = seq + 10");

        try (Cli job = start("refuse")) {
            assertThat(job.outcome().error(1))
                    .contains(
                            "topic 'stored_merge_copy'",
                            "is not the one that the saved state has written");
        }
        try (Cli job = start("replay")) {
            awaitCurrent(job, "1,6");
        }
        for (TargetDatabase target : targets) {
            assertThat(target.rows("SELECT id, ver FROM " + target.merged("versions")))
                    .containsExactly("1,5", "1,6", "2,5");
        }
    }

    private void record() throws Exception {
        try (Cli job = start("refuse")) {
            awaitCurrent(job, "1,5", "2,5");
            source.execute("DELETE FROM m WHERE id = 2");
            awaitCurrent(job, "1,5");
        }
        StoredSavepoint.keep(
                folder.resolve("state/stored-merge"), folder, SAMPLE.resolve("savepoint"));
        for (TargetDatabase target : targets) {
            Files.writeString(tablesOf(target), TableDump.of(target));
        }
        throw new AssertionError(
                "The sample was missing and has been written. Commit it, and run again.");
    }
}
