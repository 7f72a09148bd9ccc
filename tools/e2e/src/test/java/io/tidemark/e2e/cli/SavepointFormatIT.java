package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavepointFormatIT {
    private static final String HEAP = "state.backend.type=hashmap";

    private final TestTopic topic = TestTopic.unborn();

    @TempDir Path folder;

    private Cli start(String... more) throws IOException {
        return Cli.start(
                folder,
                "CREATE TABLE t (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) WITH (%s); SELECT * FROM t;"
                        .formatted(topic.options()),
                Stream.concat(
                                Stream.of(
                                        "--state",
                                        folder.resolve("state").toString(),
                                        "--output",
                                        "csv"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private void awaitUpdate(Cli job, int from) {
        topic.send(0, "{'id':1,'v':" + (from + 1) + "}");
        job.until(
                () ->
                        assertThat(StoredJob.changes(job))
                                .containsExactly("-U,1," + from, "+U,1," + (from + 1)));
    }

    @Test
    void anotherBackendRefusesANativeSavepointAndOpensACanonicalOne() throws Exception {
        topic.create(1).send(0, "{'id':1,'v':1}");
        try (Cli job = start()) {
            job.until(() -> assertThat(StoredJob.changes(job)).containsExactly("+I,1,1"));
        }
        try (Cli job = start("-D", HEAP)) {
            assertThat(job.outcome().err()).contains("RocksDB's files", "--canonical");
        }

        try (Cli job = start("--canonical")) {
            awaitUpdate(job, 1);
        }
        try (Cli job = start("-D", HEAP)) {
            awaitUpdate(job, 2);
        }
    }
}
