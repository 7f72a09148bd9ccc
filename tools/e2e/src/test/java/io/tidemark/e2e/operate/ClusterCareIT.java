package io.tidemark.e2e.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.FlinkCluster;
import io.tidemark.e2e.support.Leftovers;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands of day two, on a Flink cluster. */
@Order(1)
class ClusterCareIT {
    @TempDir Path folder;

    @Test
    void aJobIsWatchedRepairedAndRemoved() throws Exception {
        try (FlinkCluster cluster =
                        new FlinkCluster(
                                folder.resolve("flink"),
                                Map.of("metrics.fetcher.update-interval", "300"),
                                Map.of());
                TestDatabase database = TestDatabase.create()) {
            cluster.startSession();
            database.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2,"
                            + " 2), (3, 0)");
            String script =
                    "SET 'tidemark.name' = 'shares'; SET 'execution.checkpointing.interval' ="
                            + " '500ms';"
                            + Workshop.connect("src", "capture", database)
                            + Workshop.connect("dw", "merge", database)
                            + "CREATE TABLE dw.shares AS SELECT id, 10 / v AS share FROM src.t;";
            Workshop job =
                    new Workshop(folder, Servers.kafka())
                            .add("job", script.replace(", 'password' = 'unused'", ""));
            String at = "--cluster=" + cluster.url();
            assertThat(job.call("rejects", at).error(1)).contains("has no job 'shares'");

            assertThat(job.call("submit", at).err()).contains("shares: sending the job's jar");
            Eventually.holds(
                    () ->
                            assertThat(job.call("status", at).lines())
                                    .last()
                                    .asString()
                                    .matches("shares +RUNNING +yes .* 1 +[\\d,]+ .*B"));
            Eventually.holds(() -> assertThat(job.call("rejects", at).out()).contains("by zero"));
            assertThat(job.call("status", at, "--output", "jsonl").out())
                    .contains(
                            "\"reads\":[{\"kind\":\"table\",\"name\":\"t\"}]",
                            "\"writes\":[{\"kind\":\"table\",\"name\":\"shares\"}]");

            database.execute("DELETE FROM t WHERE id = 3; DELETE FROM shares WHERE id = 1");
            assertThat(job.call("verify", at, "--repair", "--settle", "0").lines()).isEmpty();
            assertThat(database.rows("SELECT id, share FROM shares"))
                    .containsExactly("1,10", "2,5");

            assertThat(job.call("remove", at, "--yes").error(1)).contains("job 'shares' runs");
            Path savepoint = Path.of(URI.create(job.call("stop", at).lines().get(0)));
            assertThat(job.call("verify", at, "--repair").error(1))
                    .contains("does not run: it is FINISHED");
            assertThat(savepoint).exists();
            job.call("remove", at, "--yes").lines();
            assertThat(savepoint).doesNotExist();
            assertThat(Leftovers.in(database)).isEmpty();
            assertThat(job.call("remove", at, "--yes").status()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "rejects", "remove", "verify --repair"})
    void aClusterThatIsNotThereIsNamedBeforeAnyDatabaseIsAsked(String command) throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve("job.sql"),
                        "SET 'tidemark.name' = 'job'; SELECT * FROM no_such_table;");
        String[] arguments =
                (command + " " + script + " --cluster 127.0.0.1:" + Ports.free()).split(" ", -1);

        assertThat(Cli.call(arguments).error(1)).contains("cannot reach Flink at");
    }
}
