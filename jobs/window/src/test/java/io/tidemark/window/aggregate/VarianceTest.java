package io.tidemark.window.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Aggregate.Kind;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class VarianceTest {
    private static double of(Kind kind, double[] kept, double... removed) {
        return result(kind, kept, removed).readDouble();
    }

    private static ByteReader result(Kind kind, double[] kept, double... removed) {
        Summary summary =
                new Summary(
                        new Aggregate[] {
                            Aggregate.of(
                                    kind, new Aggregate.Argument(0, NumberKind.FLOATING, 0), "f")
                        });
        Arrays.stream(removed).forEach(value -> summary.add(row(value)));
        Arrays.stream(kept).forEach(value -> summary.add(row(value)));
        Arrays.stream(removed).forEach(value -> summary.remove(row(value)));
        return new ByteReader(summary.results(new ByteWriter()).toArray());
    }

    private static Entry row(double value) {
        return new Entry(1).of(new ByteWriter().writeDouble(value).toArray());
    }

    @Test
    void aLargeMeanAndRemovedOutliersCostNoDigits() {
        assertThat(
                        of(
                                Kind.VAR_SAMP,
                                new double[] {1e15 + 1, 1e15 + 2, 1e15 + 3},
                                1e300,
                                1e-300,
                                Double.NaN))
                .isEqualTo(1);
        assertThat(of(Kind.STDDEV_POP, new double[] {0.1, 0.1, 0.1}, 1e20)).isZero();
    }

    @Test
    void aDeviationFitsWhereItsSquareDoesNot() {
        assertThat(of(Kind.STDDEV_POP, new double[] {-1e300, 1e300})).isEqualTo(1e300);
        assertThat(of(Kind.STDDEV_POP, new double[] {-1e-300, 1e-300})).isEqualTo(1e-300);
        assertThat(result(Kind.VAR_POP, new double[] {-1e300, 1e300}).readText())
                .isEqualTo("DOUBLE");
    }
}
