package io.tidemark.cli.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.topics.CompactJson;
import io.tidemark.cli.topics.MessageBatch;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * The paths that need no parser agree with those that use one, on whole and on damaged messages.
 */
class QuickPathsTest {
    private static final List<String> VALUES =
            List.of(
                    "null",
                    "true",
                    "false",
                    "0",
                    "-1.50",
                    "1.0E-10",
                    "9007199254740993",
                    "'北京'",
                    "'a b'",
                    "''",
                    "'=1'",
                    "'-1'",
                    "'a,b'",
                    "'a\\'b'",
                    "'\\t'",
                    "'\\u0001'",
                    "[1,{'a':[]}]",
                    "{}");
    private static final String DAMAGE = "{}[],:\"\\-+.0eEnudc \n";

    private final Random random = new Random(6);

    private String row() {
        return random.nextInt(3) == 0 ? "null" : "{'a':%s,'b':%s}".formatted(value(), value());
    }

    private String value() {
        return VALUES.get(random.nextInt(VALUES.size()));
    }

    private byte[] message() {
        StringBuilder text =
                new StringBuilder(
                        "{'before':%s,'after':%s,'op':'%s','ts_ms':1,'source':{'table':'t'}}"
                                .formatted(row(), row(), "rcud".charAt(random.nextInt(4)))
                                .replace('\'', '"'));
        if (random.nextBoolean()) {
            int at = random.nextInt(text.length());
            text.replace(
                    at,
                    at + random.nextInt(2),
                    random.nextInt(4) == 0
                            ? ""
                            : String.valueOf(DAMAGE.charAt(random.nextInt(DAMAGE.length()))));
        }
        return text.toString().getBytes(UTF_8);
    }

    private static String text(LineBuffer lines) {
        return UTF_8.decode(lines.drain()).toString();
    }

    @Test
    void whatPassesForAnObjectIsOne() throws IOException {
        ObjectMapper strict =
                new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        int passed = 0;
        for (int i = 0; i < 100_000; i++) {
            byte[] message = message();
            if (CompactJson.isObject(message)) {
                assertThat(strict.readTree(message).isObject()).isTrue();
                passed++;
            }
        }
        assertThat(passed).isBetween(50_000, 90_000);
    }

    @Test
    void quickCsvWritesTheSameLinesOrNone() {
        QuickCsv quick = new QuickCsv(List.of("a", "b"));
        LineBuffer lines = new LineBuffer();
        int taken = 0;
        for (int i = 0; i < 100_000; i++) {
            byte[] message = message();
            if (!quick.write(message, lines)) {
                assertThat(text(lines)).isEmpty();
                continue;
            }
            String written = text(lines);
            RowLines parsing =
                    new RowLines(OutputFormat.CSV, List.of(), false, List.of("op", "a", "b"));
            parsing.begin(lines);
            // With a space in front, only the parser takes it.
            parsing.write(
                    new MessageBatch.Message(
                            0, 0, null, (" " + new String(message, UTF_8)).getBytes(UTF_8), null),
                    lines);
            assertThat(written).isEqualTo(text(lines));
            taken++;
        }
        assertThat(taken).isGreaterThan(1_000);
    }
}
