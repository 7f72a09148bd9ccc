package io.tidemark.e2e.operate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run that was killed leaves, as the next command finds it. */
class KilledRunIT {
    @TempDir Path folder;

    private List<String> temporaryFiles() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("tmp"))) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    private Outcome call(String... args) throws Exception {
        try (Child command = Child.tidemark(folder, Map.of(), args)) {
            return command.outcome();
        }
    }

    @Test
    void itShowsAsKilledWithTheLogThatItHoldsBackAndItsTemporaryFilesGo() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute("CREATE TABLE t (id int PRIMARY KEY)");
            Files.writeString(
                    folder.resolve("copy.sql"),
                    Workshop.connect("src", "capture", database)
                            + Workshop.connect("dw", "merge", database)
                            + "CREATE TABLE dw.copy AS SELECT * FROM src.t;");
            try (Child job =
                    Child.tidemark(folder, Map.of(), "run", "copy.sql", "--state", "state")) {
                job.until(() -> assertThat(job.err()).contains("copy: caught up"));
                assertThat(call("status", "other", "--state", "state").error(1))
                        .contains("no job 'other'. It has: copy.");
                assertThat(temporaryFiles()).as("those of a process that runs stay").hasSize(1);
                job.kill();
            }
            database.execute(
                    "CREATE TABLE filler AS SELECT md5(i::text) FROM generate_series(1, 100000) i");

            Outcome status = call("status", "copy.sql", "--state", "state", "--output", "jsonl");

            JsonNode report = Json.parse(status.out().getBytes(UTF_8));
            assertThat(report.path("state").asText()).isEqualTo("KILLED");
            assertThat(report.path("logHeldBytes").asLong()).isGreaterThan(3_200_000);
            assertThat(status.status()).isOne();
            assertThat(temporaryFiles()).isEmpty();
        }
    }

    @Test
    void theCheckpointsThatFollowARestoredSavepointCanBeRestoredThemselves() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            // Enough for files of state, which are not stored inside the metadata.
            database.execute(
                    "CREATE TABLE t AS SELECT i id, md5(i::text) v FROM generate_series(1, 20000)"
                            + " i; ALTER TABLE t ADD PRIMARY KEY (id)");
            Workshop pipeline =
                    new Workshop(folder, Servers.kafka())
                            .add(
                                    "job",
                                    Workshop.connect("src", "capture", database)
                                            + Workshop.connect("dw", "merge", database)
                                            + "CREATE TABLE dw.copy AS SELECT id, upper(v) AS v"
                                            + " FROM src.t;");
            pipeline.run().stop();
            try (Child job =
                    Child.tidemark(folder, Map.of(), "run", "job.sql", "--state", "state")) {
                job.until(() -> assertThat(job.err()).contains("resuming from", "caught up"));
                assertThat(pipeline.call("check", "--against", pipeline.state()).lines().get(0))
                        .endsWith(": ok");
                job.kill();
            }
            assertThat(folder.resolve("state/job/savepoints")).isEmptyDirectory();
            database.execute("DELETE FROM t WHERE id > 10");

            try (Cli job = pipeline.run()) {
                assertThat(job.err()).containsPattern("resuming from .*chk-");
                assertThat(database.number("SELECT count(*) FROM copy")).isEqualTo(10);
            }
        }
    }
}
