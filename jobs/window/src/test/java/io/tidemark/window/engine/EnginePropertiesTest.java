package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.kind.WindowKind;
import io.tidemark.window.oracle.BruteForce;
import io.tidemark.window.oracle.Histories;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Write;
import io.tidemark.window.tree.HeapBudget;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Random statements and histories against the brute force. {@code -Djqwik.tries.default} sets how
 * many.
 */
class EnginePropertiesTest {
    /**
     * So small that a few rows make a deep tree, and that shards are saved and dropped all the
     * time.
     */
    private static HeapBudget.Limits limits(Random random) {
        return random.nextInt(10) == 0
                ? HeapBudget.Limits.DEFAULT
                : new HeapBudget.Limits(
                        1L << (9 + random.nextInt(12)),
                        2 + random.nextInt(4),
                        2 + random.nextInt(3),
                        random.nextInt(200));
    }

    @Property(seed = "1")
    void theResultIsAlwaysThatOfTheBruteForce(@ForAll Statement.Cut cut, @ForAll Random random) {

        Statement statement = Statement.random(cut, random);
        List<Write> history = Histories.random(cut, 1 + random.nextInt(150), random);
        // Without a key, a row that the stream never took cannot be told from its twin.
        boolean keyed = random.nextInt(4) > 0 || !statement.options().fillHistory();
        BruteForce truth = new BruteForce(statement, history, keyed);
        Pipeline pipeline = new Pipeline(statement, limits(random), keyed);
        int calm = 8 + random.nextInt(60);
        try {
            for (Write write : history) {
                truth.write(write);
                pipeline.write(write);
                if (statement.trigger().equals("FORCE_WINDOW_CLOSE")
                        && !write.snapshot()
                        && write.row() != null
                        && random.nextInt(8) == 0) {
                    long wallMs = write.row().timeMs() + 3 * cut.tickMs();
                    truth.tick(wallMs);
                    pipeline.tick(wallMs);
                }
                switch (random.nextInt(calm)) {
                    case 0, 1, 2 -> pipeline.deliver(random.nextInt(2));
                    case 3, 4 -> pipeline.engine.emit();
                    case 5 -> {
                        boolean edited = random.nextInt(20) == 0;
                        pipeline.restart(edited);
                        if (edited) {
                            truth.freeNoMore();
                        }
                    }
                    case 6, 7 -> compare(statement, pipeline, truth, random.nextBoolean());
                    default -> {}
                }
            }
            compare(statement, pipeline, truth, true);
            assertThat(pipeline.expired).isEqualTo(truth.expired());
            if (random.nextBoolean()) {
                pipeline.engine.closeAll();
            } else {
                pipeline.engine.advance(Long.MAX_VALUE - statement.options().watermarkDelayMs());
            }
            pipeline.engine.save();
            Line.assertSame(pipeline.results.table(), truth.table(true));
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                    statement + ", keyed: " + keyed + "\n" + history + "\n" + e.getMessage(), e);
        }
    }

    private static void compare(
            Statement statement, Pipeline pipeline, BruteForce truth, boolean endDelays) {
        pipeline.deliverAll();
        pipeline.engine.emit();
        if (!statement.trigger().equals("MAX_DELAY")) {
            Line.assertSame(
                    pipeline.results.table(), truth.table(statement.trigger().equals("AT_ONCE")));
        } else if (endDelays) {
            pipeline.endDelays();
            Line.assertSame(pipeline.results.table(), truth.table(true));
        } else {
            List<Line> emitted = pipeline.results.table();
            assertThat(truth.table(false))
                    .allMatch(closed -> emitted.stream().anyMatch(closed::isCloseTo));
        }
        List<Long> open = truth.openStartsMs();
        if (!statement.cut().isInterval() || statement.size() == statement.step()) {
            assertThat(pipeline.engine.size().openWindows())
                    .isBetween(
                            (long) Math.min(open.size(), WindowKind.MOST_COUNTED),
                            (long) open.size());
        }
        if (!statement.cut().isInterval()) {
            assertThat(pipeline.engine.resultWatermarkMs())
                    .isEqualTo(open.stream().reduce(pipeline.watermarkMs(), Math::min));
        } else {
            assertThat(open).allMatch(startMs -> startMs >= pipeline.engine.resultWatermarkMs());
        }
    }

    @Property(seed = "4", tries = 1000)
    void addedAggregatesAreComputedForTheOldWindowsAndLeaveNoStateBehind(
            @ForAll Statement.Cut cut, @ForAll Random random) {
        Statement drawn = Statement.random(cut, random);
        Statement statement =
                new Statement(
                        cut,
                        drawn.size(),
                        drawn.step(),
                        drawn.offset(),
                        "NONE",
                        drawn.trigger(),
                        new Statement.Options(
                                drawn.options().watermarkDelayMs(), false, null, null, false, true),
                        drawn.keyedByEnd(),
                        drawn.byValues());
        List<Write> history = Histories.random(cut, 2 + random.nextInt(150), random);
        BruteForce truth = new BruteForce(statement, history, true);
        Pipeline pipeline =
                new Pipeline(
                        statement,
                        limits(random),
                        true,
                        aggregate ->
                                aggregate.kind() != Aggregate.Kind.TWA && random.nextBoolean());
        Write edited = history.get(random.nextInt(history.size()));
        boolean added = false;
        for (Write write : history) {
            truth.write(write);
            pipeline.write(write);
            if (!added && write.equals(edited)) {
                added = true;
                pipeline.addAggregates();
                compare(statement, pipeline, truth, true);
            }
        }
        compare(statement, pipeline, truth, true);

        history.forEach(write -> pipeline.write(new Write(write.id(), null, false)));
        pipeline.restart();
        assertThat(pipeline.store.bytesStored()).isZero();
    }

    @Property(seed = "2", tries = 500)
    void deletingEveryRowLeavesNoResultAndNoState(
            @ForAll Statement.Cut cut, @ForAll Random random) {
        Statement drawn = Statement.random(cut, random);
        Statement statement =
                drawn.with(
                        new Statement.Options(
                                drawn.options().watermarkDelayMs(),
                                false,
                                null,
                                null,
                                false,
                                true));
        Pipeline pipeline = new Pipeline(statement, limits(random), true);
        List<Write> history = Histories.random(cut, 100, random);
        history.forEach(pipeline::write);
        pipeline.restart();
        assertThat(pipeline.store.bytesStored()).isPositive();

        history.forEach(write -> pipeline.write(new Write(write.id(), null, false)));
        pipeline.restart();

        assertThat(pipeline.results.table()).isEmpty();
        assertThat(pipeline.store.bytesStored()).isZero();
        assertThat(pipeline.engine.size().rows()).isZero();
    }

    @Property(seed = "3", tries = 500)
    void oneChangeOfTheSourceChangesEachResultOnceAtMost(
            @ForAll Statement.Cut cut, @ForAll Random random) {
        Statement statement = Statement.random(cut, random);
        Pipeline pipeline = new Pipeline(statement, HeapBudget.Limits.DEFAULT, true);
        for (Write write : Histories.random(cut, 60, random)) {
            // The end of a snapshot moves the watermark, which is a step of its own.
            pipeline.write(new Write(Integer.MAX_VALUE, null, write.snapshot()));
            pipeline.deliverAll();
            pipeline.engine.emit();
            pipeline.results.startCounting();
            pipeline.write(write);
            pipeline.deliverAll();
            pipeline.engine.emit();
            assertThat(pipeline.results.repeatedKeys).as("%s", statement).isZero();
        }
    }
}
