package io.tidemark.common.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackedRowsTest {
    private static final long[] ODD_LONGS = {Long.MIN_VALUE, Long.MAX_VALUE, 0, -1, 1L << 55};
    private static final double[] ODD_DOUBLES = {
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        -Double.MIN_VALUE,
        Double.MAX_VALUE,
        0x1p63,
        -0x1p63,
        0x1p53 + 2,
        0.1 + 0.2,
        0.1f,
        -0.0
    };
    private static final int KINDS = 9;

    private final Random random = new Random(7);

    @Test
    void anyRowsComeBackByteForByte() {
        for (int round = 0; round < 5_000; round++) {
            int[] usualKinds = random.ints(random.nextInt(6), 0, KINDS).toArray();
            List<byte[]> rows = new ArrayList<>();
            for (int count = random.nextInt(20); rows.size() < count; ) {
                boolean repeats = !rows.isEmpty() && random.nextInt(3) == 0;
                rows.add(repeats ? rows.get(rows.size() - 1) : row(usualKinds));
            }

            assertThat(PackedRows.read(rows.size(), new ByteReader(packed(rows))))
                    .containsExactlyElementsOf(rows);
        }
    }

    @Test
    void regularReadingsTakeAboutTwoBytesEach() {
        List<byte[]> rows =
                IntStream.range(0, 1_000)
                        .mapToObj(
                                i ->
                                        new ByteWriter()
                                                .writeTimestamp(1_735_689_600_000L + i * 1_000L, 0)
                                                .writeLong(1_000_000 + i * 500L)
                                                .writeDouble(random.nextInt(21_000, 23_000) / 100.0)
                                                .toArray())
                        .toList();

        assertThat(packed(rows).length).isLessThan(2_100);
    }

    @Test
    void aStoredSampleOfEveryFormOpens() {
        byte[] stored =
                HexFormat.of()
                        .parseHex(
                                "06000000d00fd00f020400000000020e0a0209ba22eb2200"
                                        + "01c00921fb54442d18020001000402610000");

        assertThat(PackedRows.read(3, new ByteReader(stored)))
                .containsExactly(
                        new ByteWriter()
                                .writeTimestamp(1_000, 0)
                                .writeDouble(220.5)
                                .writeText("a")
                                .toArray(),
                        new ByteWriter()
                                .writeTimestamp(2_000, 0)
                                .writeDouble(-0.25)
                                .writeNull()
                                .toArray(),
                        new ByteWriter().writeTimestamp(3_000, 7).writeDouble(Math.PI).toArray());
    }

    @Test
    void stepsThatOverflowComeBack() {
        for (int round = 0; round < 5_000; round++) {
            long[] numbers =
                    random.ints(random.nextInt(12), 0, ODD_LONGS.length)
                            .mapToLong(i -> ODD_LONGS[i])
                            .toArray();
            ByteWriter out = new ByteWriter();
            Deltas.write(numbers, out);
            ByteReader in = new ByteReader(out.toArray());

            assertThat(Deltas.read(numbers.length, in)).isEqualTo(numbers);
            assertThat(in.hasMore()).isFalse();
        }
    }

    private static byte[] packed(List<byte[]> rows) {
        ByteWriter out = new ByteWriter();
        PackedRows.write(rows, out);
        return out.toArray();
    }

    /** Now and then a value is of another kind than its column, or the row ends early. */
    private byte[] row(int[] usualKinds) {
        ByteWriter out = new ByteWriter();
        for (int i = 0; i < usualKinds.length && random.nextInt(20) > 0; i++) {
            writeValue(random.nextInt(5) == 0 ? random.nextInt(KINDS) : usualKinds[i], out);
        }
        return out.toArray();
    }

    private void writeValue(int kind, ByteWriter out) {
        long number = random.nextLong() >> random.nextInt(64);
        switch (kind) {
            case 0 -> out.writeNull();
            case 1 -> out.writeLong(number);
            case 2 -> out.writeLong(ODD_LONGS[random.nextInt(ODD_LONGS.length)]);
            case 3 -> out.writeBigInteger(BigInteger.valueOf(number).shiftLeft(random.nextInt(64)));
            case 4 -> out.writeDouble((double) number / Math.pow(10, random.nextInt(9)));
            case 5 -> out.writeDouble(Double.longBitsToDouble(random.nextLong()));
            case 6 -> out.writeDouble(ODD_DOUBLES[random.nextInt(ODD_DOUBLES.length)]);
            case 7 -> out.writeTimestamp(number, random.nextInt(2) * random.nextInt(1_000_000));
            default -> out.writeText("\0\1北".substring(random.nextInt(4)));
        }
    }
}
