package io.tidemark.e2e.streams;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.ChangeFiles;
import io.tidemark.e2e.support.Cli;
import io.tidemark.window.oracle.BruteForce;
import io.tidemark.window.oracle.Histories;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Statement.Cut;
import io.tidemark.window.oracle.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random statement and the history of its table, as SQL and as files. */
record DrawnStream(String name, Statement statement, List<Write> history) {
    static final String ZONE = "SET 'table.local-time-zone' = '" + Statement.ZONE + "';\n";

    /** Leaves out what depends on the wall clock, or on when a key is freed. */
    static DrawnStream draw(String name, Cut cut, Predicate<Statement> fits, Random random) {
        Statement statement =
                Stream.generate(() -> Statement.random(cut, random))
                        .filter(drawn -> !drawn.trigger().equals("FORCE_WINDOW_CLOSE"))
                        .filter(fits)
                        .filter(drawn -> !frees(drawn) || !drawn.options().ignoreUpdate())
                        .findFirst()
                        .orElseThrow();
        return new DrawnStream(
                name, statement, Histories.random(cut, cut.tickMs() > 1 ? 150 : 1_500, random));
    }

    static boolean frees(Statement statement) {
        return statement.options().ignoreExpired() || statement.options().deleteMarkMs() != null;
    }

    static void run(Path folder, CharSequence script, int parallelism, String endOfInput)
            throws IOException {
        Cli.run(
                        folder,
                        script.toString(),
                        "-D",
                        "parallelism.default=" + parallelism,
                        "-D",
                        "tidemark.end-of-input=" + endOfInput)
                .lines();
    }

    BruteForce truth() {
        BruteForce truth = new BruteForce(statement, history, true);
        history.forEach(truth::write);
        return truth;
    }

    /**
     * Writes the history, and declares its table. The {@code first} columns come ahead of its own.
     */
    String source(Path folder, String first) throws IOException {
        Files.write(
                folder.resolve(name + ".jsonl"),
                history.stream().map(DrawnStream::message).toList());
        return """
        CREATE TABLE %1$s (%2$s id INT, ts TIMESTAMP_LTZ(3), place INT, v INT, s INT, d AS v / 10E0, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector' = 'changelog', 'path' = '${DIR}/%1$s.jsonl');
        """
                .formatted(name, first);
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

    /** The target and the stream, whose {@code clauses} start with its window. */
    String stream(List<String> items, String clauses) {
        Statement.Options options = statement.options();
        boolean sharesTimes = !statement.cut().isInterval() && statement.cut() != Cut.SESSION;
        return """
        CREATE TABLE %1$s_out (place INT, ws TIMESTAMP_LTZ(3), we TIMESTAMP_LTZ(3), seq INT, %2$s, PRIMARY KEY (%3$s) NOT ENFORCED)
        WITH ('connector' = 'changelog', 'path' = '${DIR}/%1$s-out');
        CREATE STREAM %1$s_stream %4$s INTO %1$s_out AS SELECT place, _wstart, _wend, _wseq, %5$s
        FROM %1$s WHERE v IS DISTINCT FROM 9 PARTITION BY place %6$s;
        """
                .formatted(
                        name,
                        IntStream.range(0, items.size())
                                .mapToObj(i -> "f" + i + " DOUBLE")
                                .collect(joining(", ")),
                        String.join(", ", Arrays.copyOf(key(), sharesTimes ? 3 : 2)),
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
                        String.join(", ", items),
                        clauses);
    }

    /** With a {@code FILL(VALUE, ...)} for so many columns. */
    String window(int filledColumns) {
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
                                                            ? filledColumns
                                                            : 0));
        };
    }

    /** Whether the windows that are open at the end of the input are shown. */
    boolean showsOpen(String endOfInput) {
        return endOfInput.equals("close") || !statement.trigger().equals("WINDOW_CLOSE");
    }

    void assertResult(Path folder, List<Line> expected) throws IOException, MalformedException {
        List<Line> result =
                ChangeFiles.table(folder.resolve(name + "-out"), key()).stream()
                        .map(DrawnStream::line)
                        .toList();
        assertThatCode(() -> Line.assertSame(result, expected))
                .as("%s: %s", name, statement)
                .doesNotThrowAnyException();
    }

    private String[] key() {
        return new String[] {"place", statement.keyedByEnd() ? "we" : "ws", "seq"};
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
