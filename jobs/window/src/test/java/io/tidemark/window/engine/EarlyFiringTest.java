package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.oracle.BruteForce;
import io.tidemark.window.oracle.Histories;
import io.tidemark.window.oracle.Line;
import io.tidemark.window.oracle.Reading;
import io.tidemark.window.oracle.Statement;
import io.tidemark.window.oracle.Write;
import io.tidemark.window.tree.HeapBudget;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Windows that are shown ahead of the watermark, against the brute force. */
class EarlyFiringTest {
    private static final StoredFormat FORMAT = new StoredFormat("early windows", 1);

    private static HeapBudget.Limits limits(Random random) {
        return new HeapBudget.Limits(1L << (9 + random.nextInt(12)), 3, 3, random.nextInt(200));
    }

    private static Statement statement(Statement.Cut cut, boolean plain, Random random) {
        Statement drawn = Statement.random(cut, random);
        Statement statement =
                new Statement(
                        cut,
                        drawn.size(),
                        drawn.step(),
                        drawn.offset(),
                        drawn.fill(),
                        plain ? "DEFAULT" : "WINDOW_CLOSE",
                        drawn.options(),
                        drawn.keyedByEnd(),
                        drawn.byValues());
        return plain ? statement.keepingState() : statement;
    }

    private static void disturb(Pipeline pipeline, Random random) {
        switch (random.nextInt(20)) {
            case 0, 1, 2 -> pipeline.deliver(random.nextInt(2));
            case 3, 4 -> pipeline.engine.emit();
            case 5 -> pipeline.restart();
            default -> {}
        }
    }

    @Property(seed = "1", tries = 1000)
    void anEarlyWatermarkEmitsWindowsAndExpiresNoRow(
            @ForAll Statement.Cut cut, @ForAll boolean plain, @ForAll Random random) {
        Statement statement = statement(cut, plain, random);
        List<Write> history = Histories.random(cut, 1 + random.nextInt(120), random);
        BruteForce truth = new BruteForce(statement, history, true);
        Pipeline pipeline = new Pipeline(statement, limits(random), true);
        long earlyMs = TimeRange.BEGINNING;
        for (Write write : history) {
            truth.write(write);
            pipeline.write(write);
            disturb(pipeline, random);
            if (write.row() != null && random.nextInt(15) == 0) {
                pipeline.deliverAll();
                long timeMs = write.row().timeMs() + random.nextInt(12) * cut.tickMs();
                pipeline.engine.emitEarly(timeMs);
                earlyMs = timeMs > pipeline.watermarkMs() ? Math.max(earlyMs, timeMs) : earlyMs;
            }
            if (random.nextInt(10) == 0) {
                pipeline.deliverAll();
                pipeline.engine.emit();
                Line.assertSame(pipeline.results.table(), truth.tableAt(earlyMs));
            }
        }
        assertThat(pipeline.expired).isEqualTo(truth.expired());
    }

    @Property(seed = "2", tries = 1000)
    void eachRestEmitsTheWholeBatchAnswer(@ForAll Statement.Cut cut, @ForAll Random random) {
        Statement statement = statement(cut, true, random);
        List<Write> history = Histories.random(cut, 1 + random.nextInt(120), random);
        BruteForce truth = new BruteForce(statement, history, true);
        Pipeline pipeline = new Pipeline(statement, limits(random), true);
        for (Write write : history) {
            truth.write(write);
            pipeline.write(write);
            disturb(pipeline, random);
            if (random.nextInt(20) == 0) {
                pipeline.deliverAll();
                pipeline.engine.rest(cut.firstMs() + 10_000 * cut.tickMs());
                pipeline.engine.emit();
                Line.assertSame(pipeline.results.table(), truth.table(true));
            }
        }
    }

    @Test
    void aStreamThatIsBusyAfterARestSetsNoMoreEarlyTimersAndCanRestAgain() {
        Statement statement =
                new Statement(
                        Statement.Cut.INTERVAL,
                        5,
                        5,
                        0,
                        "NONE",
                        "DEFAULT",
                        new Statement.Options(0, false, null, null, false, true),
                        false,
                        false);
        List<Write> history =
                IntStream.range(0, 500)
                        .mapToObj(id -> new Write(id, new Reading(id, id, 0, 1, 1), false))
                        .toList();
        BruteForce truth = new BruteForce(statement, history, true);
        Pipeline pipeline = new Pipeline(statement, HeapBudget.Limits.DEFAULT, true);

        for (Write write : history) {
            truth.write(write);
            pipeline.write(write);
            pipeline.deliverAll();
            if (write.id() == 0 || write.id() == 499) {
                pipeline.engine.rest(10_000);
            }
            pipeline.engine.emit();
        }

        assertThat(pipeline.store.earlyTimersSet).as("of 100 windows").isLessThan(5);
        Line.assertSame(pipeline.results.table(), truth.table(true));
    }

    @Test
    void anEditThatLetsAStreamRestEmitsTheRunThatTheEarlyWatermarkHadPassed() {
        Statement finals =
                new Statement(
                        Statement.Cut.STATE,
                        1,
                        1,
                        0,
                        "NONE",
                        "DEFAULT",
                        new Statement.Options(0, false, 1_000L, null, false, true),
                        false,
                        false);
        Write write = new Write(1, new Reading(1, 0, 0, 1, 1), false);
        BruteForce truth = new BruteForce(finals.keepingState(), List.of(write), true);
        Pipeline pipeline = new Pipeline(finals, HeapBudget.Limits.DEFAULT, true);
        truth.write(write);
        pipeline.write(write);
        pipeline.deliverAll();
        pipeline.engine.emitEarly(50);

        pipeline.restart(true);
        pipeline.engine.rest(10_000);
        pipeline.engine.emit();

        Line.assertSame(pipeline.results.table(), truth.table(true));
    }

    @Test
    void versionOneIsReadAndWrittenByteForByte() {
        String stored = "81018601972a8134008601972a813018";
        EarlyFiring early = new EarlyFiring();
        early.noteRow(1_748_764_799_000L);
        early.advance(1_748_764_800_000L);

        assertThat(hexOf(early)).isEqualTo(stored);
        assertThat(
                        hexOf(
                                EarlyFiring.restore(
                                        List.of(FORMAT.reader(HexFormat.of().parseHex(stored))))))
                .isEqualTo(stored);
    }

    private static String hexOf(EarlyFiring early) {
        ByteWriter out = FORMAT.writer();
        early.write(out);
        return HexFormat.of().formatHex(out.toArray());
    }
}
