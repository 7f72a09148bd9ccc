package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import io.tidemark.window.oracle.Functions;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Statement.Cut;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The values across rows, {@code HAVING} and {@code ON} in seeded statements, against the brute
 * force.
 */
class AcrossRowsIT {
    /** Always NULL, so that only {@code ON} finds the event time. */
    private static final String DECOY = "created TIMESTAMP_LTZ(3),";

    private static final int COUNT = 0;
    private static final int DELTA = 1;

    /** Each kind of {@code HAVING}. */
    private enum Having {
        NONE(""),
        BEFORE_LAG(" HAVING count(*) <> 2"),
        AFTER_LAG(" HAVING count(*) >= lag(count(*))");

        final String sql;

        Having(String sql) {
            this.sql = sql;
        }
    }

    @TempDir Path folder;

    @Test
    void windowsOfEveryKindGiveTheBruteForcesTable() throws Exception {
        compareWithBruteForce(1, 2, "keep-open");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"2, 1, keep-open", "3, 3, close", "4, 1, close", "5, 2, keep-open"})
    void furtherSeedsAndParallelismsGiveItToo(long seed, int parallelism, String endOfInput)
            throws Exception {
        compareWithBruteForce(seed, parallelism, endOfInput);
    }

    private void compareWithBruteForce(long seed, int parallelism, String endOfInput)
            throws Exception {
        Random random = new Random(seed);
        Map<DrawnStream, Having> streams = new LinkedHashMap<>();
        StringBuilder script = new StringBuilder(DrawnStream.ZONE);
        List<String> items = new ArrayList<>(Functions.ACROSS_ROWS);
        items.add("delta(v) - lag(delta(v))");
        for (Cut cut : Cut.values()) {
            for (boolean frees : List.of(false, cut != Cut.STATE)) {
                // The brute force does not know which steps a final window had, if others share its
                // rows.
                DrawnStream drawn =
                        DrawnStream.draw(
                                "c" + streams.size(),
                                cut,
                                statement ->
                                        DrawnStream.frees(statement) == frees
                                                && !(frees
                                                        && cut.isInterval()
                                                        && statement.step() < statement.size()),
                                random);
                Having having = List.of(Having.values()).get(random.nextInt(3));
                streams.put(drawn, having);
                script.append(drawn.source(folder, DECOY))
                        .append(
                                drawn.stream(
                                        items,
                                        drawn.window(items.size() - 1) + " ON ts" + having.sql));
            }
        }

        DrawnStream.run(folder, script, parallelism, endOfInput);

        int windows = 0;
        for (Map.Entry<DrawnStream, Having> stream : streams.entrySet()) {
            DrawnStream drawn = stream.getKey();
            List<Line> expected =
                    withLag(
                            drawn.truth().tableAcrossRows(drawn.showsOpen(endOfInput)),
                            stream.getValue());
            drawn.assertResult(folder, expected);
            windows += expected.size();
        }
        assertThat(windows).isGreaterThan(1_000);
    }

    private static List<Line> withLag(List<Line> windows, Having having) {
        List<Line> seen =
                windows.stream()
                        .filter(
                                line ->
                                        having != Having.BEFORE_LAG
                                                || (valueOf(line, COUNT) != null
                                                        && valueOf(line, COUNT) != 2))
                        .sorted(
                                Comparator.comparingInt(Line::place)
                                        .thenComparingLong(Line::startMs)
                                        .thenComparingLong(Line::endMs)
                                        .thenComparingInt(Line::sequence))
                        .toList();
        List<Line> result = new ArrayList<>();
        for (int i = 0; i < seen.size(); i++) {
            Line line = seen.get(i);
            Line previous =
                    i > 0 && seen.get(i - 1).place() == line.place() ? seen.get(i - 1) : null;
            Long moreRows = difference(line, previous, COUNT);
            if (having != Having.AFTER_LAG || (moreRows != null && moreRows >= 0)) {
                List<@Nullable Number> values = new ArrayList<>(line.values());
                values.add(difference(line, previous, DELTA));
                result.add(
                        new Line(
                                line.place(),
                                line.startMs(),
                                line.endMs(),
                                line.sequence(),
                                values));
            }
        }
        return result;
    }

    private static @Nullable Long difference(Line line, @Nullable Line previous, int column) {
        return previous == null
                        || valueOf(line, column) == null
                        || valueOf(previous, column) == null
                ? null
                : valueOf(line, column) - valueOf(previous, column);
    }

    private static @Nullable Long valueOf(Line line, int column) {
        return (Long) line.values().get(column);
    }

    @Test
    void eachRowGetsItsValuesFromThePreviousOneThatHasAValue() throws Exception {
        Statement.Options defaults = new Statement.Options(0, false, null, null, false, true);
        DrawnStream drawn =
                DrawnStream.draw(
                        "m",
                        Cut.INTERVAL,
                        statement -> statement.options().equals(defaults),
                        new Random(6));

        Cli.run(
                        folder,
                        drawn.source(folder, "")
                                + """
                                CREATE TABLE steps (place INT, id INT, step BIGINT, earlier INT, rate DOUBLE, rise DOUBLE, PRIMARY KEY (place, id) NOT ENFORCED)
                                WITH ('connector' = 'changelog', 'path' = '${DIR}/steps');
                                CREATE STREAM s INTO steps AS SELECT place, id, diff(v), lag(v), derivative(v, 1a, 0), derivative(v, 1a, 1)
                                FROM m WHERE v IS DISTINCT FROM 9 PARTITION BY place;
                                """,
                        "-D",
                        "parallelism.default=2")
                .lines();

        List<String> expected = new ArrayList<>();
        for (int place = 0; place < 2; place++) {
            Reading previous = null;
            for (Reading row : drawn.truth().rowsOf(place)) {
                Integer step =
                        row.value() == null || previous == null
                                ? null
                                : row.value() - previous.value();
                Double rate =
                        step == null || row.timeMs() == previous.timeMs()
                                ? null
                                : step / (double) (row.timeMs() - previous.timeMs());
                expected.add(
                        "%d,%d,%s,%s,%s,%s"
                                .formatted(
                                        place,
                                        row.id(),
                                        step,
                                        previous == null ? null : previous.value(),
                                        rate,
                                        rate == null || step < 0 ? null : rate));
                previous = row.value() == null ? previous : row;
            }
        }
        assertThat(ChangeFiles.lines(folder.resolve("steps"), "place", "id"))
                .hasSizeGreaterThan(300)
                .containsExactlyInAnyOrderElementsOf(expected);
    }
}
