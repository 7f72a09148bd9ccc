package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.IsoTimes;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The streaming reader, on seeded random messages, against the reader that builds a tree. */
class FlatDebeziumReaderTest {
    private static final RowType ROW =
            (RowType)
                    LogicalTypeParser.parse(
                            "ROW<id BIGINT NOT NULL, ts TIMESTAMP(3), v DOUBLE, `名` STRING, d"
                                    + " DECIMAL(9, 2), op INT>",
                            FlatDebeziumReaderTest.class.getClassLoader());

    private static final List<String> ODD_NAMES =
            List.of(
                    "ID",
                    " id",
                    "id",
                    "Op",
                    "TS_MS",
                    "payload",
                    "__tidemark",
                    "txId",
                    "extra",
                    "table",
                    "\\ud800",
                    "\\ud83d\\ude00",
                    "😀",
                    "\\u0069d");
    private static final List<String> ODD_VALUES =
            List.of(
                    "null",
                    "{}",
                    "[1]",
                    "true",
                    "''",
                    "'7'",
                    "-0.0",
                    "1e2",
                    "1e-2000",
                    "1e9999999999",
                    "NaN",
                    "1.5",
                    "-0",
                    "01",
                    "1.",
                    "-",
                    "- 1",
                    "nullx",
                    "\ufeff1",
                    "\t2\r\n",
                    "-2147483649",
                    "999999999999999999",
                    "0.12345678901234567",
                    "0.1234567890123456789",
                    "'a\\\\'",
                    "'\t'",
                    "'\ufffd😀'",
                    "9223372036854775808",
                    "'\\ud800'",
                    "'__debezium_unavailable_value'",
                    "'0000-00-00 00:00:00'",
                    "' C '",
                    "'t'",
                    "'2025-01-01T00:00:00Z'");

    private final Random random = new Random(9);

    private String oneOf(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Now and then, a field is lost, odd, added or out of its place. */
    private String object(String... namesAndValues) {
        List<String> fields = new ArrayList<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            int dice = random.nextInt(100);
            if (dice > 0) {
                fields.add(
                        "'"
                                + namesAndValues[i]
                                + "':"
                                + (dice < 3 ? oneOf(ODD_VALUES) : namesAndValues[i + 1]));
            }
            if (dice == 3) {
                fields.add("'" + oneOf(ODD_NAMES) + "' : " + oneOf(ODD_VALUES));
            }
        }
        if (random.nextInt(10) == 0) {
            Collections.shuffle(fields, random);
        }
        return "{" + String.join(",", fields) + "}";
    }

    private String row() {
        return object(
                "id",
                String.valueOf(random.nextInt(3)),
                "ts",
                oneOf(List.of("1735689600123", "'2025-01-01 00:00:01.5'")),
                "v",
                String.valueOf(random.nextGaussian()),
                "名",
                "'北京\\n'",
                "d",
                "12.345",
                "op",
                "3");
    }

    private byte[] message() {
        String op = oneOf(List.of("'r'", "'c'", "'u'", "'d'"));
        String source =
                object(
                        "connector",
                        oneOf(List.of("'tidemark'", "'mysql'")),
                        "name",
                        "'n'",
                        "db",
                        "'d'",
                        "table",
                        oneOf(List.of("'m'", "'m'", "'other'")),
                        "ts_ms",
                        "4",
                        "snapshot",
                        oneOf(List.of("true", "'false'", "'LAST'")),
                        "shard",
                        object("server", "'s'", "table", "'t'"));
        String text =
                object(
                        "before",
                        random.nextInt(3) == 0 ? "null" : row(),
                        "after",
                        op.equals("'d'") ? "null" : row(),
                        "op",
                        op,
                        "ts_ms",
                        "5",
                        "source",
                        source);
        byte[] bytes =
                (text + (random.nextInt(25) == 0 ? oneOf(List.of("{}", " \r\n", "\f", " 1")) : ""))
                        .replace('\'', '"')
                        .getBytes(UTF_8);
        if (random.nextInt(20) == 0) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return bytes;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itGivesTheSameChangeOrNothing(boolean matchedByKey) {
        MessageReader.Format format =
                new MessageReader.Format(
                        new TableShape("m", ROW, List.of(0)),
                        MessageReader.Envelope.AUTO,
                        matchedByKey,
                        matchedByKey ? "m" : null);
        MessageReader general = new MessageReader(format);
        FlatDebeziumReader flat = new FlatDebeziumReader(ROW, new RowImages(format));
        Origin origin = Origin.computed();
        int messages = 30_000;
        int taken = 0;
        for (int i = 0; i < messages; i++) {
            byte[] message = message();
            Change change = flat.read(message, origin);
            if (change != null) {
                taken++;
                assertThat(general.readAsTree(message, null, origin))
                        .as(() -> new String(message, UTF_8))
                        .containsExactly(change);
            }
        }
        assertThat(taken).isBetween(messages / 5, messages * 4 / 5);
    }

    @Test
    void aMessageThatBreaksOffDoesNotSpoilTheNext() {
        MessageReader.Format format =
                new MessageReader.Format(
                        new TableShape("m", ROW, List.of(0)),
                        MessageReader.Envelope.AUTO,
                        true,
                        null);
        FlatDebeziumReader flat = new FlatDebeziumReader(ROW, new RowImages(format));
        String whole = "{\"op\":\"c\",\"pad\":\"" + "x".repeat(9_000) + "\",\"after\":{\"id\":7}}";
        for (String broken :
                List.of("", "{", whole.substring(0, whole.length() - 1), whole + whole)) {
            assertThat(flat.read(broken.getBytes(UTF_8), Origin.computed())).isNull();
            for (String end : List.of("", " \n", "")) {
                Change change = flat.read((whole + end).getBytes(UTF_8), Origin.computed());
                assertThat(change.after().getLong(0)).isEqualTo(7);
            }
        }
    }

    @Test
    void aPlainTimeIsReadAsItsOtherSpellingsAre() {
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text =
                    new StringBuilder(
                            Instant.ofEpochSecond(
                                            random.nextLong(1L << 37),
                                            random.nextInt(1_000_000_000))
                                    .toString());
            text.setLength(random.nextInt(19, text.length()));
            if (random.nextBoolean()) {
                text.setCharAt(
                        random.nextInt(text.length()), "0369 -:.T/٣".charAt(random.nextInt(11)));
            }
            String time = text + oneOf(List.of("", "Z"));
            assertThat(parsed(IsoTimes::parse, time))
                    .as(time)
                    .isEqualTo(parsed(any -> IsoTimes.parseAny(any, ZoneOffset.UTC), time));
        }
    }

    private static Optional<LocalDateTime> parsed(
            Function<String, LocalDateTime> parser, String text) {
        try {
            return Optional.of(parser.apply(text));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
