package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.window.oracle.Functions;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Statement.Cut;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded statements of every kind, as SQL in one running job, against the engine's brute force. */
class WindowKindsIT {
    @TempDir Path folder;

    @Test
    void everyKindGivesTheBruteForcesTableByAValidChangelog() throws Exception {
        compareWithBruteForce(2, 3, "keep-open");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"1, 1, keep-open", "3, 2, close"})
    void furtherSeedsAndParallelismsGiveItToo(long seed, int parallelism, String endOfInput)
            throws Exception {
        compareWithBruteForce(seed, parallelism, endOfInput);
    }

    private void compareWithBruteForce(long seed, int parallelism, String endOfInput)
            throws Exception {
        Random random = new Random(seed);
        List<DrawnStream> streams = new ArrayList<>();
        StringBuilder script = new StringBuilder(DrawnStream.ZONE);
        for (Cut cut : Cut.values()) {
            for (boolean frees : List.of(false, true)) {
                // Where a state window becomes final depends on the order of the subtasks.
                DrawnStream drawn =
                        DrawnStream.draw(
                                "c" + streams.size(),
                                cut,
                                statement ->
                                        DrawnStream.frees(statement)
                                                == (frees
                                                        && (cut != Cut.STATE || parallelism == 1)),
                                random);
                streams.add(drawn);
                List<String> functions = Functions.sql(drawn.statement().byValues());
                script.append(drawn.source(folder, ""))
                        .append(drawn.stream(functions, drawn.window(functions.size())));
            }
        }

        DrawnStream.run(folder, script, parallelism, endOfInput);

        int windows = 0;
        for (DrawnStream drawn : streams) {
            List<Line> expected = drawn.truth().table(drawn.showsOpen(endOfInput));
            drawn.assertResult(folder, expected);
            windows += expected.size();
        }
        assertThat(windows).isGreaterThan(1_000);
    }
}
