package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink refuses a savepoint while a task still starts. */
public class EarlyStopIT {
    private static final CompletableFuture<Void> OPENING = new CompletableFuture<>();
    private static final CompletableFuture<Void> MAY_OPEN = new CompletableFuture<>();

    @TempDir Path folder;

    /** Holds up the start of its task. */
    public static final class Tardy extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        @Override
        public void open(FunctionContext context) {
            OPENING.complete(null);
            MAY_OPEN.join();
        }

        public Integer eval(Integer n) {
            return n;
        }
    }

    @Test
    void aStopDuringTheStartStillTakesASavepoint() throws IOException {
        String script =
                """
                CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10');
                CREATE FUNCTION tardy AS '%s';
                SELECT tardy(n) FROM g;
                """
                        .formatted(Tardy.class.getName());
        try (Cli job = Cli.start(folder, script, "--state", folder.resolve("state").toString())) {
            job.until(() -> assertThat(OPENING).isDone());
            CompletableFuture<Outcome> stopped =
                    CompletableFuture.supplyAsync(job::stop, stop -> new Thread(stop).start());
            try {
                Eventually.holds(
                        () ->
                                assertThat(job.err())
                                        .containsAnyOf(
                                                "waiting for its tasks", "took no savepoint"));
            } finally {
                MAY_OPEN.complete(null);
            }
            assertThat(stopped.join().err()).contains("stopped with savepoint");
        }
    }
}
