package io.tidemark.bench.speed.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The benchmark's judges must notice every kind of wrong result. */
class JudgingTest {
    private static final long START_MS = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

    /** Each meter has one reading. */
    private final Workload workload = Workload.appendOnly(Workload.METERS);

    @Test
    void missingDifferentAndExtraWindowsCount() {
        WindowTable table = new WindowTable(workload, 1);
        assertThat(table.wrong()).isEqualTo(Workload.METERS);
        workload.forEachFinalRow(
                (id, meter, timeMs, voltage) ->
                        table.put(meter, START_MS, 1, voltage, voltage, voltage));
        assertThat(table.wrong()).isZero();

        workload.forEachFinalRow(
                (id, meter, timeMs, voltage) ->
                        table.put(
                                meter,
                                START_MS,
                                meter == 0 ? 2 : 1,
                                meter == 1 ? voltage + 0.01 : voltage,
                                meter == 2 ? 0 : voltage,
                                meter == 3 ? 999 : voltage));
        table.remove(4, START_MS);
        table.put(5, START_MS + 60_000, 1, 220, 220, 220);
        assertThat(table.wrong()).isEqualTo(6);

        table.remove(5, START_MS + 60_000);
        assertThat(table.wrong()).isEqualTo(5);
    }

    @Test
    void missingAndDifferentRowsCount() {
        RowTable table = new RowTable(workload);
        workload.forEachFinalRow(
                (id, meter, timeMs, voltage) -> {
                    if (id != 0) {
                        table.put(
                                id,
                                id == 1 ? 0 : meter,
                                id == 2 ? timeMs + 1 : timeMs,
                                id == 3 ? 0 : voltage);
                    }
                });
        assertThat(table.wrong()).isEqualTo(4);
    }

    @Test
    void aTenthOfTheUsualChangesAreUpdatesAndDeletes() {
        Workload changing = Workload.changing(100_000);
        assertThat(
                        IntStream.range(0, changing.size())
                                .filter(i -> changing.before(i) != null)
                                .count())
                .isBetween(9_500L, 10_500L);
        assertThat(
                        IntStream.range(0, changing.size())
                                .filter(i -> changing.after(i) == null)
                                .count())
                .isBetween(1_800L, 2_200L);
    }
}
