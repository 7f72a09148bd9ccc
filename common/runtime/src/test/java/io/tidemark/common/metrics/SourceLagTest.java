package io.tidemark.common.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Origin;
import org.junit.jupiter.api.Test;

class SourceLagTest {
    private final SourceLag lag = new SourceLag();

    @Test
    void itCountsFromTheCommitOrElseFromTheCapture() {
        lag.note(new Origin(0, "", 0, 1_000, 4_000));
        lag.measure(5_000, false);
        assertThat(lag.getValue()).isEqualTo(4_000);

        lag.note(new Origin(0, "", 0, 0, 4_000));
        lag.measure(5_100, false);
        assertThat(lag.getValue()).isEqualTo(1_100);
    }

    @Test
    void itGrowsWhileTheSourceIsHeldUpAndEndsWhenTheSourceIsQuiet() {
        lag.note(new Origin(0, "", 0, 1_000, 1_000));
        lag.measure(2_000, false);

        lag.measure(60_000, true);
        assertThat(lag.getValue()).isEqualTo(59_000);

        lag.measure(100_000, false);
        assertThat(lag.getValue()).isZero();
    }
}
