package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log of a long run. */
class LogIT {
    private static final String CHECKPOINT = "Completed checkpoint";
    private static final int IDLE_CHECKPOINTS = 20;

    @TempDir Path folder;

    private List<String> log() throws IOException {
        Path file = folder.resolve("state/copy/tidemark.log");
        assertThat(file).exists();
        return Files.readAllLines(file);
    }

    private long checkpoints() throws IOException {
        return log().stream().filter(line -> line.contains(CHECKPOINT)).count();
    }

    private void awaitCheckpoints(int more) throws IOException {
        long wanted = checkpoints() + more;
        Eventually.holds(() -> assertThat(checkpoints()).isGreaterThanOrEqualTo(wanted));
    }

    private Child run() throws IOException {
        return Child.tidemark(folder, Map.of(), "run", "copy.sql", "--state", "state");
    }

    @Test
    void theLogInTheJobsFolderTellsOfStartsAndStopsAndAnIdleCheckpointAddsOneLine()
            throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY FULL;"
                            + " INSERT INTO t VALUES (1)");
            Files.writeString(
                    folder.resolve("copy.sql"),
                    """
                    SET 'execution.checkpointing.interval' = '200 ms';
                    CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH (%s);
                    CREATE TABLE written WITH (%s) LIKE t (EXCLUDING OPTIONS);
                    CREATE TABLE read_back WITH (%2$s) LIKE t (EXCLUDING OPTIONS);
                    CREATE TABLE target WITH (%s) LIKE t (EXCLUDING OPTIONS);
                    INSERT INTO written SELECT * FROM t;
                    INSERT INTO target SELECT * FROM read_back;
                    """
                            .formatted(
                                    database.options("capture", "t"),
                                    TestTopic.unborn().create(1).options(),
                                    database.options("merge", "target")));
            try (Child job = run()) {
                Eventually.holds(
                        () ->
                                assertThat(database.rows("SELECT id FROM target"))
                                        .as(job.err())
                                        .hasSize(1));
                // This row comes through the write-ahead log, so the start-up is over.
                database.execute("INSERT INTO t VALUES (2)");
                Eventually.holds(
                        () -> assertThat(database.rows("SELECT id FROM target")).hasSize(2));
                awaitCheckpoints(5);
                int before = log().size();
                awaitCheckpoints(IDLE_CHECKPOINTS);
                List<String> all = log();
                List<String> idle = all.subList(before, all.size());

                assertThat(idle).noneMatch(line -> line.matches("\\S+ (WARN|ERROR) .*"));
                assertThat(idle)
                        .filteredOn(line -> !line.contains(CHECKPOINT))
                        .as("a few lines come by the clock, and none with each checkpoint")
                        .hasSizeLessThan(IDLE_CHECKPOINTS / 2);
                assertThat(job.interrupt().status()).isZero();
            }
            try (Child job = run()) {
                awaitCheckpoints(1);
                assertThat(job.interrupt().status()).isZero();
            }

            assertThat(String.join("\n", log()))
                    .containsSubsequence(
                            "Starting job 'copy'",
                            "without saved state",
                            "Job 'copy' stopped with savepoint",
                            "Starting job 'copy'",
                            ", from ",
                            "/savepoints/savepoint-")
                    .contains("Job 'copy' has ended: SUCCEEDED")
                    .doesNotContain(Servers.PASSWORD);
            Child.assertNothingIsLeftOf(folder);
        }
    }

    @Test
    void theKubernetesManifestsSilenceTheSameLines() throws IOException {
        String local =
                Files.readString(
                        Project.HOME.resolve("tools/cli/src/main/resources/log4j2.properties"));

        assertThat(
                        Files.readString(Project.HOME.resolve("k8s/base/every-job.yaml"))
                                .lines()
                                .map(String::strip))
                .containsSubsequence(
                        local.substring(local.indexOf("logger.kafka."))
                                .lines()
                                .filter(line -> line.startsWith("logger."))
                                .toList());
    }
}
