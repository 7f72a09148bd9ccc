package io.tidemark.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink ends a TaskManager when a task fails to close. */
public class FatalErrorIT {
    @TempDir Path folder;

    /** Fails its task, and then its close. */
    public static final class Stubborn extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        @SuppressWarnings("DoNotCallSuggester") // Flink calls it.
        public Long eval(Long count) {
            throw new IllegalStateException("It refuses " + count + ".");
        }

        @Override
        public void close() {
            throw new IllegalStateException("It does not close.");
        }
    }

    @Test
    void aLocalRunThatLosesItsTaskManagerEnds() throws IOException {
        String script =
                """
                CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10');
                CREATE FUNCTION stubborn AS '%s';
                SELECT stubborn(count(*)) FROM g;
                """
                        .formatted(Stubborn.class.getName());

        assertThat(Cli.run(folder, script).error(1)).contains("lost its embedded TaskManager");
    }
}
