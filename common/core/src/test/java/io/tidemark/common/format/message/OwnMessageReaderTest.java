package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The reader of our own messages, on seeded random ones with a byte changed, against the reader
 * that builds a tree.
 */
class OwnMessageReaderTest {
    private static final RowType ROW =
            (RowType)
                    LogicalTypeParser.parse(
                            "ROW<id BIGINT NOT NULL, ts TIMESTAMP(3), fine TIMESTAMP_LTZ(9), born"
                                + " DATE, v DOUBLE, `名` STRING, d DECIMAL(9, 2), wide DECIMAL(30,"
                                + " 5), small TINYINT, ok BOOLEAN>",
                            OwnMessageReaderTest.class.getClassLoader());
    private static final TableShape TABLE = new TableShape("m", ROW, List.of(0));
    private static final String ODD_BYTES = "0019.-+eE\"\\,:}{ TZnÿ\n";

    private final Random random = new Random(4);

    private BinaryRowData row() {
        GenericRowData row =
                GenericRowData.of(
                        random.nextLong() >> random.nextInt(64),
                        TimestampData.fromEpochMillis(random.nextLong(1L << 42) / 500 * 500),
                        TimestampData.fromEpochMillis(
                                random.nextLong(-1L << 42, 1L << 42), random.nextInt(1_000_000)),
                        random.nextInt(-30_000, 30_000),
                        random.nextBoolean()
                                ? random.nextInt(10_000) / 100.0
                                : random.nextGaussian() * 1e5,
                        StringData.fromString(
                                List.of("", "a", "北京", "a longer text 😀").get(random.nextInt(4))),
                        DecimalData.fromUnscaledLong(
                                random.nextInt(-999_999_999, 999_999_999), 9, 2),
                        DecimalData.fromBigDecimal(
                                BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 2),
                                30,
                                5),
                        (byte) random.nextInt(),
                        random.nextBoolean());
        row.setField(1 + random.nextInt(row.getArity() - 1), null);
        return new BinaryRows(ROW).copyOf(row);
    }

    private Change change() {
        int kind = random.nextInt(4);
        return new Change(
                kind < 2 ? null : row(),
                kind == 3 ? null : row(),
                kind == 0,
                Origin.computed()
                        .stamped(
                                random.nextLong(1, 1L << 42),
                                random.nextLong(1, 1L << 42),
                                Origin.computed().shard(),
                                null),
                Clocks.NONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itGivesTheSameChangeOrNothing(boolean matchedByKey) {
        MessageReader general =
                new MessageReader(
                        new MessageReader.Format(
                                TABLE, MessageReader.Envelope.AUTO, matchedByKey, null));
        MessageWriter writer = new MessageWriter(TABLE);
        OwnMessageReader own = new OwnMessageReader(ROW);
        Change first = change();
        own.learn(writer.toBytes(first), first);

        int messages = 10_000;
        int takenWhole = 0;
        int takenChanged = 0;
        for (int i = 0; i < messages; i++) {
            byte[] message = writer.toBytes(change());
            takenWhole += isTaken(message, own, general) ? 1 : 0;
            message[random.nextInt(message.length)] =
                    (byte) ODD_BYTES.charAt(random.nextInt(ODD_BYTES.length()));
            takenChanged += isTaken(message, own, general) ? 1 : 0;
        }
        assertThat(takenWhole).isGreaterThan(messages * 9 / 10);
        assertThat(takenChanged).isBetween(messages / 50, messages / 2);
    }

    private static boolean isTaken(byte[] message, OwnMessageReader own, MessageReader general) {
        Origin origin = Origin.computed();
        Change change = own.read(message, origin);
        if (change != null) {
            assertThat(general.readAsTree(message, null, origin))
                    .as(() -> new String(message, UTF_8))
                    .containsExactly(change);
        }
        return change != null;
    }
}
