package io.tidemark.common.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.NonRecoverableException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class OrderedBytesTest {
    private final Random random = new Random(7);

    private <T> void assertOrderedAndExact(
            Supplier<T> values,
            Comparator<T> order,
            BiConsumer<ByteWriter, T> write,
            Function<ByteReader, T> read) {
        for (int i = 0; i < 20_000; i++) {
            T left = values.get();
            T right = values.get();
            ByteWriter leftBytes = new ByteWriter();
            ByteWriter rightBytes = new ByteWriter();
            write.accept(leftBytes, left);
            write.accept(rightBytes, right);
            ByteReader skipping = new ByteReader(leftBytes.toArray());
            skipping.skip();

            assertThat(
                            Integer.signum(
                                    Arrays.compareUnsigned(
                                            leftBytes.toArray(), rightBytes.toArray())))
                    .as("%s and %s", left, right)
                    .isEqualTo(Integer.signum(order.compare(left, right)));
            assertThat(read.apply(new ByteReader(leftBytes.toArray()))).isEqualTo(left);
            assertThat(skipping.hasMore()).isFalse();
        }
    }

    @Test
    void longsKeepTheirOrder() {
        assertOrderedAndExact(
                () -> random.nextLong() >> random.nextInt(64),
                Comparator.naturalOrder(),
                ByteWriter::writeLong,
                ByteReader::readLong);
    }

    @Test
    void bigIntegersKeepTheirOrder() {
        assertOrderedAndExact(
                () ->
                        new BigInteger(128, random)
                                .subtract(BigInteger.ONE.shiftLeft(127))
                                .shiftRight(random.nextInt(129)),
                Comparator.naturalOrder(),
                ByteWriter::writeBigInteger,
                ByteReader::readBigInteger);
    }

    @Test
    void doublesKeepTheirOrderWithNanHighest() {
        double[] edges = {
            Double.NaN,
            Double.NEGATIVE_INFINITY,
            Double.POSITIVE_INFINITY,
            0,
            Double.MIN_VALUE,
            -Double.MAX_VALUE
        };
        assertOrderedAndExact(
                () ->
                        random.nextInt(4) == 0
                                ? edges[random.nextInt(edges.length)]
                                : Math.scalb(random.nextGaussian(), random.nextInt(200) - 100),
                Double::compare,
                ByteWriter::writeDouble,
                in -> Double.valueOf(in.readDouble()));
    }

    @Test
    void stringsKeepTheirOrderEvenWithZeroBytes() {
        assertOrderedAndExact(
                () ->
                        random.ints(random.nextInt(4), 0, 5)
                                .mapToObj(i -> "\0\1\2a北".substring(i, i + 1))
                                .collect(joining()),
                Comparator.naturalOrder(),
                ByteWriter::writeText,
                ByteReader::readText);
    }

    @Test
    void storedBytesAndKeyHashesNeverChange() {
        Bytes key =
                new Bytes(
                        new ByteWriter()
                                .writeNull()
                                .writeLong(300)
                                .writeLong(-2)
                                .writeDouble(1.5)
                                .writeText("a\0")
                                .writeTimestamp(1000, 5)
                                .toArray());

        assertThat(key)
                .hasToString(
                        "00"
                                + "82012c"
                                + "7efe"
                                + "01bff8000000000000"
                                + "0261010100"
                                + "038203e88105");
        // The published FNV-1a test vector.
        assertThat(new Bytes("foobar".getBytes(UTF_8)).hashCode()).isEqualTo(0xbf9cf968);
    }

    @Test
    void aFormatFromTheFutureIsRefusedWithBothVersions() {
        byte[] stored = new StoredFormat("clock", 2).writer().toArray();

        assertThatThrownBy(() -> new StoredFormat("clock", 1).reader(stored))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("version 2", "version 1");
    }
}
