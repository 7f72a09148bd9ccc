package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Statement.Cut;
import io.tidemark.window.oracle.Statement.Options;
import io.tidemark.window.oracle.Write;
import io.tidemark.window.tree.HeapBudget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a change reads and what stays stored, in bytes. */
class EngineCostTest {
    private static final Options KEEP = new Options(0, false, null, null, false, true);
    private static final Options FREE = new Options(0, true, null, null, false, true);
    private static final int ROWS = 100_000;

    private static Pipeline start(
            Cut cut,
            int size,
            int step,
            String fill,
            String trigger,
            Options options,
            boolean byValues) {
        return new Pipeline(
                new Statement(cut, size, step, 0, fill, trigger, options, false, byValues),
                HeapBudget.Limits.DEFAULT,
                true);
    }

    private static void put(Pipeline pipeline, int id, long timeMs, int value, int state) {
        pipeline.write(new Write(id, new Reading(id, timeMs, 0, value, state), false));
    }

    /** The share of the stored bytes that a change reads, with nothing on the heap. */
    private static double shareRead(Pipeline pipeline, Runnable change) {
        pipeline.restart();
        pipeline.store.bytesRead = 0;
        pipeline.results.startCounting();
        change.run();
        pipeline.restart();
        return (double) pipeline.store.bytesRead / (double) pipeline.store.bytesStored();
    }

    @ParameterizedTest
    @EnumSource(names = {"INTERVAL", "SESSION", "STATE", "EVENT", "COUNT"})
    void removingTheMaximumOfAHugeWindowReadsLittleOfIt(Cut cut) {
        Pipeline pipeline = start(cut, 2 * ROWS, 2 * ROWS, "NONE", "AT_ONCE", KEEP, true);
        IntStream.range(0, ROWS)
                .forEach(
                        id ->
                                put(
                                        pipeline,
                                        id,
                                        id,
                                        10 + (int) (id * 7_919L % ROWS),
                                        id == 0 ? 0 : cut == Cut.STATE ? 0 : 1));
        put(pipeline, ROWS, ROWS, 0, cut == Cut.STATE ? 0 : 2);
        int[] highest =
                IntStream.range(0, ROWS)
                        .filter(id -> id * 7_919L % ROWS >= ROWS - 5)
                        .boxed()
                        .sorted(Comparator.comparingLong(id -> -(id * 7_919L % ROWS)))
                        .mapToInt(id -> id)
                        .toArray();

        for (int id : highest) {
            assertThat(shareRead(pipeline, () -> pipeline.write(new Write(id, null, false))))
                    .isLessThan(0.04);
        }

        assertThat(pipeline.results.table())
                .singleElement()
                .satisfies(
                        line -> assertThat(line.values().get(5)).isEqualTo((10 + ROWS - 6) / 10.0));
    }

    @ParameterizedTest
    @EnumSource(names = {"INTERVAL", "SESSION", "STATE", "EVENT", "COUNT"})
    void anUpdateInALongHistoryTouchesOnlyItsOwnWindows(Cut cut) {
        Pipeline pipeline =
                start(
                        cut,
                        6,
                        3,
                        cut == Cut.INTERVAL ? "LINEAR" : "NONE",
                        "WINDOW_CLOSE",
                        KEEP,
                        false);
        IntStream.range(0, ROWS / 2)
                .forEach(id -> put(pipeline, id, id + id / 5 * 10L, 1, id / 5 % 4));

        assertThat(shareRead(pipeline, () -> put(pipeline, 1_002, 3_002, 5, 0))).isLessThan(0.04);
        assertThat(pipeline.results.changes).isBetween(1L, 8L);
    }

    @Test
    void aSlidingWindowStoresARowOnce() {
        Pipeline tumbling =
                start(Cut.INTERVAL, 14_400, 14_400, "NONE", "WINDOW_CLOSE", KEEP, false);
        Pipeline sliding = start(Cut.INTERVAL, 14_400, 10, "NONE", "WINDOW_CLOSE", KEEP, false);
        for (Pipeline pipeline : List.of(tumbling, sliding)) {
            IntStream.range(0, ROWS).forEach(id -> put(pipeline, id, id, id % 7, 0));
            pipeline.restart();
        }

        assertThat(sliding.results.table()).hasSize(ROWS / 10 - 1);
        long bytesOfResults = 150L * sliding.results.table().size();
        assertThat(sliding.store.bytesStored())
                .isLessThan(tumbling.store.bytesStored() + bytesOfResults);
    }

    @Test
    void regularRowsAreStoredInAFewBytesEach() {
        Pipeline pipeline = start(Cut.INTERVAL, 14_400, 14_400, "NONE", "AT_ONCE", KEEP, false);
        IntStream.range(0, ROWS).forEach(id -> put(pipeline, id, id, id % 7, 0));
        pipeline.restart();

        assertThat(pipeline.store.bytesStored()).isLessThan(6L * ROWS);
    }

    @Test
    void slidingWindowsOfRowsInOrderAreEmittedAndFreedWithoutReadingRows() {
        Pipeline pipeline = start(Cut.INTERVAL, 500, 100, "NONE", "WINDOW_CLOSE", FREE, false);
        for (int id = 0; id < 5_000; id++) {
            put(pipeline, id, id, id % 7, 0);
            if (id % 70 == 0) {
                pipeline.restart();
            }
        }

        assertThat(pipeline.results.table()).hasSize(49);
        assertThat(pipeline.store.logsRead).isZero();
    }

    /** With a pause of 0, a session, a state and an event window never end. */
    @ParameterizedTest
    @CsvSource({
        "INTERVAL, 50, 0",
        "INTERVAL, 10, 90",
        "SESSION, 1, 0",
        "SESSION, 1, 90",
        "STATE, 1, 0",
        "STATE, 1, 90",
        "EVENT, 1, 0",
        "EVENT, 1, 90",
        "COUNT, 10, 0"
    })
    void stateStopsGrowingWhenItIsFreed(Cut cut, int step, int pauseMs) {
        for (Options options : List.of(FREE, new Options(5, false, 200L, null, false, true))) {
            Pipeline pipeline =
                    start(
                            cut,
                            50,
                            step,
                            cut == Cut.INTERVAL ? "PREV" : "NONE",
                            "AT_ONCE",
                            options,
                            false);
            List<Long> sizes = new ArrayList<>();
            for (int id = 1; id <= 20_000; id++) {
                put(
                        pipeline,
                        id,
                        id + (long) id / 20 * pauseMs,
                        id % 7,
                        pauseMs == 0 ? 0 : id / 20 % 4);
                if (id % 400 == 0) {
                    pipeline.restart();
                    sizes.add(pipeline.store.bytesStored());
                }
            }
            assertThat(Collections.max(sizes.subList(40, 50)))
                    .isLessThan(Collections.max(sizes.subList(0, 10)) * 3 / 2);
        }
    }

    @Test
    void aMillionEqualRowsTakeTheRoomOfOne() {
        Pipeline pipeline =
                new Pipeline(
                        new Statement(Cut.SESSION, 5, 5, 0, "NONE", "AT_ONCE", KEEP, false, true),
                        HeapBudget.Limits.DEFAULT,
                        false);
        IntStream.range(0, 1_000_000)
                .forEach(
                        id -> {
                            put(pipeline, id, 0, 3, 0);
                            pipeline.deliverAll();
                        });
        pipeline.restart();

        assertThat(pipeline.results.table())
                .singleElement()
                .satisfies(line -> assertThat(line.values().get(2)).isEqualTo(3_000_000L));
        assertThat(pipeline.store.bytesStored()).isLessThan(30_000);
    }

    @Test
    void aGapIsFilledUpToTheLimitAndNoFurther() {
        Pipeline pipeline = start(Cut.INTERVAL, 1, 1, "NULL", "AT_ONCE", KEEP, false);
        put(pipeline, 1, 0, 1, 0);
        put(pipeline, 2, 100_001, 1, 0);
        put(pipeline, 3, 200_003, 1, 0);
        pipeline.restart();
        assertThat(pipeline.results.changes).isEqualTo(100_003);
        assertThat(pipeline.results.unfilledGaps).isPositive();

        shareRead(pipeline, () -> put(pipeline, 1, 0, 2, 0));
        assertThat(pipeline.results.changes).isEqualTo(1);
    }

    @Test
    void maxDelayHoldsAnOpenWindowBackThroughACheckpointButNotAClosedOne() {
        Pipeline pipeline = start(Cut.INTERVAL, 10, 10, "NONE", "MAX_DELAY", KEEP, false);
        put(pipeline, 1, 5, 1, 0);
        put(pipeline, 2, 15, 1, 0);
        pipeline.restart();
        assertThat(pipeline.results.table()).extracting(Line::startMs).containsExactly(0L);

        pipeline.endDelays();
        assertThat(pipeline.results.table())
                .extracting(Line::startMs)
                .containsExactlyInAnyOrder(0L, 10L);
    }
}
