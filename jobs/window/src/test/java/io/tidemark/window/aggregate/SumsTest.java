package io.tidemark.window.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Aggregate.Kind;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SumsTest {
    private static Entry row(Number value) {
        ByteWriter out = new ByteWriter();
        return new Entry(1)
                .of(
                        (value instanceof Double real
                                        ? out.writeDouble(real)
                                        : out.writeLong(value.longValue()))
                                .toArray());
    }

    /** Adds all, takes some back, and passes the rest through its stored form and a merge. */
    private static ByteReader result(
            Kind kind,
            NumberKind numbers,
            List<? extends Number> kept,
            List<? extends Number> removed) {
        Aggregate[] aggregate = {
            Aggregate.of(kind, new Aggregate.Argument(0, numbers, 2), "sum in 's'")
        };
        Summary summary = new Summary(aggregate);
        removed.forEach(value -> summary.add(row(value)));
        kept.forEach(value -> summary.add(row(value)));
        ByteWriter stored = new ByteWriter();
        summary.write(stored);
        Summary restored = new Summary(aggregate);
        restored.read(new ByteReader(stored.toArray()));
        removed.forEach(value -> restored.remove(row(value)));
        Summary merged = new Summary(aggregate);
        merged.append(restored);
        return new ByteReader(merged.results(new ByteWriter()).toArray());
    }

    @ParameterizedTest
    @ValueSource(
            doubles = {
                1e20,
                Double.MAX_VALUE,
                Double.NaN,
                Double.POSITIVE_INFINITY,
                Double.NEGATIVE_INFINITY
            })
    void aRemovedValueLeavesNoResidue(double intruder) {
        assertThat(
                        result(
                                        Kind.AVG,
                                        NumberKind.FLOATING,
                                        List.of(1.0, 2.0),
                                        List.of(intruder, intruder))
                                .readDouble())
                .isEqualTo(1.5);
    }

    @Test
    void aSumOfDoublesIsTheExactSumRoundedOnce() {
        Random random = new Random(11);
        // Few mantissa bits make exact ties, where the rounding is hardest.
        Supplier<List<Double>> values =
                () ->
                        Stream.generate(
                                        () ->
                                                Math.scalb(
                                                        random.nextBoolean()
                                                                ? random.nextInt(7) - 3.0
                                                                : random.nextGaussian(),
                                                        53 * random.nextInt(4) - random.nextInt(3)))
                                .limit(1 + random.nextInt(5))
                                .toList();
        for (int i = 0; i < 30_000; i++) {
            List<Double> kept = values.get();
            double exact =
                    kept.stream()
                            .map(BigDecimal::new)
                            .reduce(BigDecimal.ZERO, BigDecimal::add)
                            .doubleValue();

            assertThat(result(Kind.SUM, NumberKind.FLOATING, kept, values.get()).readDouble())
                    .as("%s", kept)
                    .isEqualTo(exact);
        }
    }

    @Test
    void infinitiesAndNanFollowTheUsualRules() {
        assertThat(
                        result(
                                        Kind.SUM,
                                        NumberKind.FLOATING,
                                        List.of(1.0, Double.NEGATIVE_INFINITY),
                                        List.of())
                                .readDouble())
                .isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(
                        result(
                                        Kind.SUM,
                                        NumberKind.FLOATING,
                                        List.of(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY),
                                        List.of())
                                .readDouble())
                .isNaN();
    }

    @Test
    void onlyTheResultCanOverflowAndThatIsAnError() {
        assertThat(
                        result(
                                        Kind.SUM,
                                        NumberKind.INTEGER,
                                        List.of(Long.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE),
                                        List.of(Long.MIN_VALUE))
                                .readLong())
                .isEqualTo(Long.MAX_VALUE - 1);
        assertThat(
                        result(
                                        Kind.AVG,
                                        NumberKind.INTEGER,
                                        Collections.nCopies(1_000, 1L << 55),
                                        List.of())
                                .readDouble())
                .isEqualTo(0x1p55);
        assertThat(
                        result(Kind.SUM, NumberKind.INTEGER, List.of(Long.MAX_VALUE, 1L), List.of())
                                .readText())
                .isEqualTo("BIGINT");
        assertThat(
                        result(
                                        Kind.SUM,
                                        NumberKind.FLOATING,
                                        List.of(Double.MAX_VALUE, Double.MAX_VALUE),
                                        List.of())
                                .readText())
                .isEqualTo("DOUBLE");
    }

    @Test
    void theAverageOfDecimalsHasSixPlacesAndRoundsHalfUp() {
        assertThat(
                        result(Kind.AVG, NumberKind.DECIMAL, List.of(100L, 100L, 0L), List.of())
                                .readLong())
                .isEqualTo(666_667);
    }
}
