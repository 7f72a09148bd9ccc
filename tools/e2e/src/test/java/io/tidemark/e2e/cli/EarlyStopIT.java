package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stop that comes before the work has begun. */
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

    /** Flink refuses a savepoint while a task still starts. */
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

    @Test
    void aCheckEndsAtOnceWhateverItWaitsFor() throws Exception {
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            mute.setSoTimeout(120_000);
            Files.writeString(
                    folder.resolve("mute.sql"),
                    "CREATE DATABASE db WITH ('connector' = 'capture', 'url' = 'jdbc:postgresql://127.0.0.1:%d/db', 'username' = 'u'); SELECT * FROM db.t;"
                            .formatted(mute.getLocalPort()));
            try (Child check = Child.tidemark(folder, Map.of(), "check", "mute.sql");
                    Socket unused = mute.accept()) {
                assertThat(check.interrupt()).isEqualTo(new Outcome(128 + 15, "", ""));
            }
        }
    }
}
