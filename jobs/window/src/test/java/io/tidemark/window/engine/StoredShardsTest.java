package io.tidemark.window.engine;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.oracle.BruteForce;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Statement.Cut;
import io.tidemark.window.oracle.Write;
import io.tidemark.window.tree.HeapBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shards that the first release stored, of every kind and with every function, still open. */
class StoredShardsTest {
    private static final Path SAMPLES = Path.of("src/test/resources/stored/v1");
    private static final HeapBudget.Limits DEEP_TREES = new HeapBudget.Limits(1 << 20, 3, 3, 40);
    private static final int STORED_WRITES = 45;

    /** The samples were made from this history, so it must never change. */
    private static Write write(int number) {
        int id = number % 4 == 3 ? Math.max(number - 1 - number % 9, 0) : number;
        long timeMs = number / 2L + (number > 20 ? 12 : 0) - number * 7 % 5;
        return new Write(
                id,
                number % 11 == 10
                        ? null
                        : new Reading(id, timeMs, 0, number * 5 % 8, number / 14 % 4),
                false);
    }

    @ParameterizedTest
    @CsvSource({
        "INTERVAL, 6, LINEAR, true",
        "INTERVAL, 2, NONE, false",
        "SESSION, 6, NONE, false",
        "STATE, 6, NONE, true",
        "EVENT, 6, NONE, false",
        "COUNT, 4, NONE, true"
    })
    void aSampleResumes(Cut cut, int step, String fill, boolean byValues) throws IOException {
        Statement statement =
                new Statement(
                        cut,
                        6,
                        step,
                        0,
                        fill,
                        "MAX_DELAY",
                        new Statement.Options(1, false, 8L, null, false, true),
                        false,
                        byValues);
        List<Write> history =
                IntStream.range(0, 2 * STORED_WRITES).mapToObj(StoredShardsTest::write).toList();
        Pipeline pipeline = new Pipeline(statement, DEEP_TREES, true);
        history.subList(0, STORED_WRITES).forEach(pipeline::write);
        pipeline.restart();
        pipeline.endDelays();
        pipeline.restart();
        Path sample = SAMPLES.resolve((cut + "-" + step).toLowerCase(Locale.ROOT) + ".bin");
        if (!Files.exists(sample)) {
            ByteWriter stored = new ByteWriter();
            pipeline.store.write(stored);
            Files.createDirectories(sample.getParent());
            Files.write(sample, stored.toArray());
            throw new AssertionError(
                    sample + " was missing and has been written. Commit it, and run again.");
        }

        pipeline.store.replaceBy(new ByteReader(Files.readAllBytes(sample)));
        pipeline.restart();
        history.subList(STORED_WRITES, history.size()).forEach(pipeline::write);
        pipeline.restart();
        pipeline.endDelays();

        BruteForce truth = new BruteForce(statement, history, true);
        history.forEach(truth::write);
        Line.assertSame(pipeline.results.table(), truth.table(true));
    }
}
