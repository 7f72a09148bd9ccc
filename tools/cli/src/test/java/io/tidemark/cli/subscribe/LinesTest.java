package io.tidemark.cli.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.topics.MessageBatch;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines that {@code subscribe} writes for whole and for damaged messages. */
class LinesTest {
    private static final ObjectMapper STRICT =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private static String written(Lines lines, String message) {
        LineBuffer out = new LineBuffer();
        lines.begin(out);
        lines.write(new MessageBatch.Message(0, 0, null, message.getBytes(UTF_8), null), out);
        return UTF_8.decode(out.drain()).toString();
    }

    private static String csv(String before, String after, String op) {
        return written(
                new RowLines(OutputFormat.CSV, List.of(), false, List.of("op", "a", "b")),
                "{'before':%s,'after':%s,'op':'%s','ts_ms':1,'source':{'table':'t'}}"
                        .formatted(before, after, op)
                        .replace('\'', '"'));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    null             | ``
                    true             | true
                    -1.50            | -1.50
                    1.0E-10          | 1.0E-10
                    9007199254740993 | 9007199254740993
                    '北京'           | 北京
                    'a b'            | a b
                    ''               | ""
                    '=1'             | '=1
                    '-1'             | '-1
                    'a,b'            | "a,b"
                    'a\\'b'          | "a""b"
                    [1,{'a':[]}]     | "[1,{""a"":[]}]"
                    {}               | {}
                    """)
    void aCsvFieldKeepsTheSpellingOfItsValue(String json, String field) {
        assertThat(csv("null", "{'a':" + json + ",'b':0}", "c")).isEqualTo("+I," + field + ",0\n");
    }

    @Test
    void eachImageIsACsvLineUnderItsSign() {
        assertThat(csv("{'a':1,'b':2}", "{'b':4,'a':3}", "u")).isEqualTo("-U,1,2\n+U,3,4\n");
        assertThat(csv("{'a':1,'b':2}", "null", "d")).isEqualTo("-D,1,2\n");
    }

    @Test
    void aJsonLineIsTheMessageIfThatIsOneObjectAndElseHoldsItsText() throws Exception {
        String whole = "{'after':{'a':[-1.50,1.0E-10,{}],'b':'北\\'京'},'op':'c','before':null}";
        String damage = "{}[],:\"\\-+.0eEnudc \n\ufeff\0";
        Random random = new Random(6);
        int objects = 0;
        for (int i = 0; i < 5_000; i++) {
            int at = random.nextInt(whole.length());
            String message =
                    new StringBuilder(whole.replace('\'', '"'))
                            .replace(
                                    at,
                                    at + random.nextInt(2),
                                    String.valueOf(damage.charAt(random.nextInt(damage.length()))))
                            .toString();
            JsonNode expected;
            try {
                expected = STRICT.readTree(message);
                objects++;
            } catch (JsonProcessingException damaged) {
                expected = STRICT.createObjectNode().put("message", message);
            }

            String line = written(new JsonLines(), message);

            assertThat(line).as(message).containsOnlyOnce("\n");
            assertThat(STRICT.readTree(line)).as(message).isEqualTo(expected);
        }
        assertThat(objects).isBetween(500, 4_500);
    }
}
