package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.message.MessageReader.Envelope;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Seeded random messages of every envelope. Each holds an update, and a decoy {@code id}. */
class MessageFuzzTest {
    private static final TableShape TABLE =
            new TableShape(
                    "m",
                    (RowType)
                            LogicalTypeParser.parse(
                                    "ROW<id INT NOT NULL, ts TIMESTAMP(3), d DECIMAL(9, 2)>",
                                    MessageFuzzTest.class.getClassLoader()),
                    List.of(0));
    private static final List<String> ENVELOPES =
            List.of(
                    "{'id':-1,'op':'u','before':OLD,'after':NEW,'ts_ms':5,'source':{'table':'m','ts_ms':4}}",
                    "{'schema':{'fields':[{'field':'after','fields':[{'field':'ts','name':'io.debezium.time.Timestamp'}]}]},'payload':{'id':-1,'op':'u','before':OLD,'after':NEW,'source':{}}}",
                    "{'id':-1,'database':'d','table':'m','type':'UPDATE','isDdl':false,'es':4,'ts':5,'data':[NEW],'old':[OLD]}",
                    "{'id':-1,'database':'d','table':'m','type':'update','ts':4,'data':NEW,'old':OLD}",
                    "{'id':-1,'table':'S.M','op_type':'U','op_ts':'2025-01-01"
                            + " 00:00:00.000000','before':OLD,'after':NEW}");
    private static final List<String> ODD_VALUES =
            List.of(
                    "null",
                    "[]",
                    "{}",
                    "[[]]",
                    "[null]",
                    "\"\"",
                    "true",
                    "-0.0",
                    "1e999999999",
                    "1e-999999999",
                    "NaN",
                    "9223372036854775807",
                    "\"x:y\"",
                    "{\"scale\":2147483647,\"value\":\"AQ==\"}");
    private static final Pattern NAME = Pattern.compile("'\\w+':");

    private final Random random = new Random(4);
    private final MessageReader reader =
            new MessageReader(new MessageReader.Format(TABLE, Envelope.AUTO, false, null));

    private record Row(int id, Instant ts, BigDecimal d) {
        boolean matches(@Nullable RowData row) {
            return row != null
                    && row.getInt(0) == id
                    && row.getTimestamp(1, 3).toInstant().equals(ts)
                    && row.getDecimal(2, 9, 2).toBigDecimal().compareTo(d) == 0;
        }
    }

    private Row row() {
        return new Row(
                random.nextInt(1000),
                Instant.ofEpochMilli(random.nextLong(1L << 40, 1L << 41)),
                BigDecimal.valueOf(random.nextInt(-99_999, 99_999), 2));
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String spell(Row row) {
        String iso = row.ts().toString();
        String time =
                oneOf(
                        List.of(
                                iso,
                                iso.replace('T', ' ').replace("Z", ""),
                                iso.replaceAll("[-:]", ""),
                                iso.replace('.', ','),
                                row.ts()
                                        .atOffset(ZoneOffset.ofHours(random.nextInt(-12, 13)))
                                        .toString(),
                                String.valueOf(row.ts().toEpochMilli())));
        String quote = oneOf(List.of("", "'"));
        return "{'id':%2$s%1$d%2$s,'ts':'%3$s','d':%2$s%4$s%2$s}"
                .formatted(row.id(), quote, time, row.d());
    }

    private byte[] message(Row before, Row after) {
        String text = oneOf(ENVELOPES).replace("OLD", spell(before)).replace("NEW", spell(after));
        boolean otherCase = random.nextBoolean();
        return NAME.matcher(text)
                .replaceAll(
                        name ->
                                otherCase && random.nextBoolean()
                                        ? name.group().toUpperCase(Locale.ROOT)
                                        : name.group())
                .replace('\'', '"')
                .getBytes(UTF_8);
    }

    private List<Event> read(byte[] message) {
        return reader.read(message, null, Origin.computed());
    }

    @Test
    void everySpellingGivesTheSameChange() {
        for (int i = 0; i < 5_000; i++) {
            Row before = row();
            Row after = row();
            byte[] message = message(before, after);

            assertThat(read(message))
                    .as(new String(message, UTF_8))
                    .singleElement()
                    .matches(
                            event ->
                                    event instanceof Change change
                                            && before.matches(change.before())
                                            && after.matches(change.after()));
        }
    }

    @Test
    void anEnvelopeWithALostOrOddFieldGivesItsChangeOrAReject() throws MalformedException {
        Set<Class<?>> outcomes = new HashSet<>();
        for (int i = 0; i < 10_000; i++) {
            Row before = row();
            Row after = row();
            ObjectNode message = (ObjectNode) Json.parse(message(before, after));
            String field = oneOf(message.propertyStream().map(Map.Entry::getKey).toList());
            if (random.nextBoolean()) {
                message.remove(field);
            } else {
                message.set(field, Json.parse(oneOf(ODD_VALUES).getBytes(UTF_8)));
            }
            for (Event event : read(asText(message))) {
                outcomes.add(event.getClass());
                // An empty 'old' is a true statement: that no column changed.
                assertThat(event)
                        .as(message.toString())
                        .matches(
                                unused ->
                                        !(event instanceof Change change)
                                                || (after.matches(change.after())
                                                        && (before.matches(change.before())
                                                                || field.equalsIgnoreCase("old"))));
            }
        }
        assertThat(outcomes).containsExactlyInAnyOrder(Change.class, Reject.class);
    }

    private static byte[] asText(JsonNode message) {
        return message.toString().getBytes(UTF_8);
    }

    @Test
    void damagedBytesAndOddValuesNeverThrowAndACutMessageIsRejected() {
        Pattern value = Pattern.compile("(?<=:)(\"[^\"]*\"|[-\\d.]+)(?=[,}])");
        Set<Class<?>> outcomes = new HashSet<>();
        for (int i = 0; i < 10_000; i++) {
            byte[] whole = message(row(), row());
            byte[] damaged = whole.clone();
            random.ints(1 + random.nextInt(3), 0, whole.length)
                    .forEach(
                            at ->
                                    damaged[at] =
                                            random.nextBoolean()
                                                    ? (byte) random.nextInt()
                                                    : whole[random.nextInt(whole.length)]);
            String odd =
                    value.matcher(new String(whole, UTF_8))
                            .replaceAll(
                                    found ->
                                            random.nextInt(8) == 0
                                                    ? oneOf(ODD_VALUES)
                                                    : found.group());

            read(damaged).forEach(event -> outcomes.add(event.getClass()));
            read(odd.getBytes(UTF_8)).forEach(event -> outcomes.add(event.getClass()));
            assertThat(read(Arrays.copyOf(whole, random.nextInt(1, whole.length))))
                    .singleElement()
                    .isInstanceOf(Reject.class);
        }
        assertThat(outcomes).containsExactlyInAnyOrder(Change.class, Reject.class);
    }
}
