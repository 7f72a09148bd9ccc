package io.tidemark.e2e.streams;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import io.tidemark.window.oracle.BruteForce;
import io.tidemark.window.oracle.Functions;
import io.tidemark.window.oracle.Histories;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Statement.Cut;
import io.tidemark.window.oracle.Write;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded statements of every kind, as SQL in one running job, against the engine's brute force. */
class WindowKindsIT {
    @TempDir Path folder;

    private record Case(String name, Statement statement, List<Write> history) {
        String[] key() {
            return new String[] {"place", statement.keyedByEnd() ? "we" : "ws", "seq"};
        }
    }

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
        List<Case> cases = new ArrayList<>();
        StringBuilder script =
                new StringBuilder("SET 'table.local-time-zone' = '" + Statement.ZONE + "';\n");
        for (Cut cut : Cut.values()) {
            for (boolean frees : List.of(false, true)) {
                Case drawn =
                        new Case(
                                "c" + cases.size(),
                                draw(cut, frees, parallelism, random),
                                Histories.random(cut, cut.tickMs() > 1 ? 150 : 1_500, random));
                cases.add(drawn);
                Files.write(
                        folder.resolve(drawn.name() + ".jsonl"),
                        drawn.history().stream().map(WindowKindsIT::message).toList());
                script.append(sql(drawn));
            }
        }

        Cli.run(
                        folder,
                        script.toString(),
                        "-D",
                        "parallelism.default=" + parallelism,
                        "-D",
                        "tidemark.end-of-input=" + endOfInput)
                .lines();

        int windows = 0;
        for (Case drawn : cases) {
            BruteForce truth = new BruteForce(drawn.statement(), drawn.history(), true);
            drawn.history().forEach(truth::write);
            List<Line> expected =
                    truth.table(
                            endOfInput.equals("close")
                                    || !drawn.statement().trigger().equals("WINDOW_CLOSE"));
            List<Line> result =
                    ChangeFiles.table(folder.resolve(drawn.name() + "-out"), drawn.key()).stream()
                            .map(WindowKindsIT::line)
                            .toList();
            assertThatCode(() -> Line.assertSame(result, expected))
                    .as("%s", drawn.statement())
                    .doesNotThrowAnyException();
            windows += expected.size();
        }
        assertThat(windows).isGreaterThan(1_000);
    }

    /**
     * Leaves out what depends on the wall clock, on when a key is freed, or on the order of
     * subtasks.
     */
    private static Statement draw(Cut cut, boolean frees, int parallelism, Random random) {
        return Stream.generate(() -> Statement.random(cut, random))
                .filter(statement -> !statement.trigger().equals("FORCE_WINDOW_CLOSE"))
                .filter(
                        statement ->
                                frees(statement)
                                        == (frees && (cut != Cut.STATE || parallelism == 1)))
                .filter(statement -> !frees(statement) || !statement.options().ignoreUpdate())
                .findFirst()
                .orElseThrow();
    }

    private static boolean frees(Statement statement) {
        return statement.options().ignoreExpired() || statement.options().deleteMarkMs() != null;
    }

    private static String message(Write write) {
        Reading row = write.row();
        return row == null
                ? "{\"op\":\"d\",\"before\":{\"id\":%d}}".formatted(write.id())
                : "{\"op\":\"%s\",\"after\":{\"id\":%d,\"ts\":%d,\"place\":%d,\"v\":%s,\"s\":%s}}"
                        .formatted(
                                write.snapshot() ? "r" : "u",
                                row.id(),
                                row.timeMs(),
                                row.place(),
                                row.value(),
                                row.state());
    }

    private static String sql(Case drawn) {
        Statement statement = drawn.statement();
        Statement.Options options = statement.options();
        List<String> functions = Functions.sql(statement.byValues());
        boolean sharesTimes = !statement.cut().isInterval() && statement.cut() != Cut.SESSION;
        return """
        CREATE TABLE %1$s (id INT, ts TIMESTAMP_LTZ(3), place INT, v INT, s INT, d AS v / 10E0, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector' = 'changelog', 'path' = '${DIR}/%1$s.jsonl');
        CREATE TABLE %1$s_out (place INT, ws TIMESTAMP_LTZ(3), we TIMESTAMP_LTZ(3), seq INT, %2$s, PRIMARY KEY (%3$s) NOT ENFORCED)
        WITH ('connector' = 'changelog', 'path' = '${DIR}/%1$s-out');
        CREATE STREAM %1$s_stream %4$s INTO %1$s_out
        AS SELECT place, _wstart, _wend, _wseq, %5$s FROM %1$s WHERE v IS DISTINCT FROM 9 PARTITION BY place %6$s;
        """
                .formatted(
                        drawn.name(),
                        IntStream.range(0, functions.size())
                                .mapToObj(i -> "f" + i + " DOUBLE")
                                .collect(joining(", ")),
                        String.join(", ", Arrays.copyOf(drawn.key(), sharesTimes ? 3 : 2)),
                        "TRIGGER %s%s WATERMARK %da IGNORE EXPIRED %d IGNORE UPDATE %d FILL_HISTORY %d %s %s"
                                .formatted(
                                        statement.trigger(),
                                        statement.trigger().equals("MAX_DELAY") ? " 1h" : "",
                                        options.watermarkDelayMs(),
                                        options.ignoreExpired() ? 1 : 0,
                                        options.ignoreUpdate() ? 1 : 0,
                                        options.fillHistory() ? 1 : 0,
                                        options.deleteMarkMs() == null
                                                ? ""
                                                : "DELETE_MARK " + options.deleteMarkMs() + "a",
                                        options.ignoreDeleteAfterMs() == null
                                                ? ""
                                                : "IGNORE DELETE AFTER "
                                                        + options.ignoreDeleteAfterMs()
                                                        + "a"),
                        String.join(", ", functions),
                        window(statement, functions.size()));
    }

    private static String window(Statement statement, int functions) {
        String unit = statement.cut() == Cut.DAYS ? "d" : statement.cut() == Cut.MONTHS ? "n" : "a";
        return switch (statement.cut()) {
            case SESSION -> "SESSION(ts, " + statement.size() + "a)";
            case STATE -> "STATE_WINDOW(s)";
            case EVENT -> "EVENT_WINDOW START WITH s IN (0, 3) END WITH s >= 2";
            case COUNT -> "COUNT_WINDOW(" + statement.size() + ", " + statement.step() + ")";
            case INTERVAL, DAYS, MONTHS ->
                    "INTERVAL(%2$d%1$s, %3$d%1$s) SLIDING(%4$d%1$s) FILL(%5$s%6$s)"
                            .formatted(
                                    unit,
                                    statement.size(),
                                    statement.offset(),
                                    statement.step(),
                                    statement.fill(),
                                    (", " + Line.FILL_VALUE)
                                            .repeat(
                                                    statement.fill().equals("VALUE")
                                                            ? functions
                                                            : 0));
        };
    }

    private static Line line(JsonNode row) {
        return new Line(
                row.get("place").asInt(),
                epochMs(row.get("ws")),
                epochMs(row.get("we")),
                row.get("seq").asInt(),
                row.valueStream().skip(4).map(JsonNode::numberValue).toList());
    }

    private static long epochMs(JsonNode time) {
        return Instant.parse(time.asText().replace(' ', 'T')).toEpochMilli();
    }
}
