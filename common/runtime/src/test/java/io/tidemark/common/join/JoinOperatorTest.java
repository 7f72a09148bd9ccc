package io.tidemark.common.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.EarlyFireTimes;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SnapshotPhase;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.join.JoinSpec.Side;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

/** The join against nested loops. A row is a key and a value. */
class JoinOperatorTest {
    private static final RowType ROW = RowType.of(new IntType(), new IntType());
    private static final RowType PAIR =
            RowType.of(new IntType(), new IntType(), new IntType(), new IntType());

    private record Row(int key, int value) {}

    /** The rows that the join has given, and how often each. */
    private final Map<String, Integer> result = new HashMap<>();

    private static OperatorHarness<KeyedRecord<JoinRecord>, Event> start(
            boolean leftOuter, boolean rightOuter, int parallelism) throws Exception {
        JoinSpec spec =
                new JoinSpec(
                        "j",
                        new JoinSpec.Input(ROW, row -> row, List.of(0), leftOuter, true),
                        new JoinSpec.Input(ROW, row -> row, List.of(0), rightOuter, false),
                        PAIR,
                        host -> (left, right) -> meet(left.getInt(1), right.getInt(1)),
                        new RowProgram(List.of(), PAIR));
        return OperatorHarness.keyed(
                        new JoinOperator(
                                spec, new StateSignature("stream 'j'", "job"), RepairRequest.NONE),
                        EventSerializer.TYPE)
                .start(parallelism);
    }

    private static boolean meet(int left, int right) {
        return (left + right) % 3 != 0;
    }

    private static KeyedRecord<JoinRecord> change(
            Side side, @Nullable Row removed, @Nullable Row added) {
        int key = (added == null ? removed : added).key();
        return KeyedRecord.value(
                new Bytes(new byte[] {(byte) key}),
                new JoinRecord(side, bytesOf(removed), bytesOf(added), false, null));
    }

    private static @Nullable Bytes bytesOf(@Nullable Row row) {
        return row == null
                ? null
                : new Bytes(
                        BinaryRows.toBytes(
                                new BinaryRows(ROW)
                                        .copyOf(GenericRowData.of(row.key(), row.value()))));
    }

    /** Gives how many changes there were. */
    private int collect(List<Event> output) {
        int changes = 0;
        for (Event event : output) {
            if (event instanceof Change change) {
                changes++;
                if (change.before() != null) {
                    assertThat(result)
                            .as("a row is removed only after it was added")
                            .containsKey(textOf(change.before()));
                    result.compute(
                            textOf(change.before()),
                            (row, copies) -> copies == 1 ? null : copies - 1);
                }
                if (change.after() != null) {
                    result.merge(textOf(change.after()), 1, Integer::sum);
                }
            }
        }
        return changes;
    }

    private static String textOf(RowData pair) {
        return (pair.isNullAt(0) ? null : new Row(pair.getInt(0), pair.getInt(1)))
                + " "
                + (pair.isNullAt(2) ? null : new Row(pair.getInt(2), pair.getInt(3)));
    }

    private static Map<String, Integer> nestedLoops(
            List<Row> lefts, List<Row> rights, boolean leftOuter, boolean rightOuter) {
        BiPredicate<Row, Row> match =
                (left, right) -> left.key() == right.key() && meet(left.value(), right.value());
        Map<String, Integer> pairs = new HashMap<>();
        for (Row left : lefts) {
            rights.stream()
                    .filter(right -> match.test(left, right))
                    .forEach(right -> pairs.merge(left + " " + right, 1, Integer::sum));
            if (leftOuter && rights.stream().noneMatch(right -> match.test(left, right))) {
                pairs.merge(left + " null", 1, Integer::sum);
            }
        }
        for (Row right : rights) {
            if (rightOuter && lefts.stream().noneMatch(left -> match.test(left, right))) {
                pairs.merge("null " + right, 1, Integer::sum);
            }
        }
        return pairs;
    }

    @RepeatedTest(40)
    void everyKindGivesTheNestedLoopsThroughChangesAndRescaling(RepetitionInfo repetition)
            throws Exception {
        int seed = repetition.getCurrentRepetition();
        Random random = new Random(seed * 1_000_003L);
        boolean leftOuter = seed % 2 == 0;
        boolean rightOuter = seed % 4 < 2;
        Map<Side, List<Row>> tables =
                Map.of(Side.LEFT, new ArrayList<>(), Side.RIGHT, new ArrayList<>());
        int keys = 1 + random.nextInt(6);
        int values = 2 + random.nextInt(30);
        Side large = random.nextBoolean() ? Side.LEFT : Side.RIGHT;
        try (var join = start(leftOuter, rightOuter, 1)) {
            for (int step = 0; step < 900; step++) {
                Side side = random.nextInt(8) == 0 ? large.other() : large;
                List<Row> rows = tables.get(side);
                // The tables grow, and then shrink to nothing.
                int dice = rows.isEmpty() ? 99 : random.nextInt(step < 450 ? 100 : 35);
                Row removed = dice < 30 ? rows.remove(random.nextInt(rows.size())) : null;
                Row added =
                        dice < 22
                                ? null
                                : new Row(
                                        removed == null ? random.nextInt(keys) : removed.key(),
                                        random.nextInt(values));
                if (added != null) {
                    rows.add(added);
                }
                join.send(change(side, removed, added));
                if (random.nextInt(step % 200 < 100 ? 3 : 40) == 0) {
                    join.advance(Duration.ofMillis(200));
                    collect(join.takeOutput());
                }
                if (random.nextInt(250) == 0 || step == 450 || step == 899) {
                    OperatorHarness.Checkpoint checkpoint = join.checkpoint();
                    collect(join.takeOutput());
                    assertThat(result)
                            .isEqualTo(
                                    nestedLoops(
                                            tables.get(Side.LEFT),
                                            tables.get(Side.RIGHT),
                                            leftOuter,
                                            rightOuter));
                    join.restore(checkpoint, 1 + random.nextInt(3));
                }
            }
        }
    }

    @Test
    void aKeyWithManyRowsKeepsThemAllAndAChangeOfOneSendsOne() throws Exception {
        List<Row> sales =
                new ArrayList<>(
                        IntStream.range(0, 40_000).mapToObj(i -> new Row(1, 3 * i)).toList());
        try (var join = start(true, false, 1)) {
            for (Row sale : sales) {
                join.send(change(Side.LEFT, null, sale));
                if (sale.value() % 9_000 == 0) {
                    join.advance(Duration.ofMillis(200));
                }
            }
            join.send(change(Side.RIGHT, null, new Row(1, 1)));
            join.restore(join.checkpoint(), 2);
            collect(join.takeOutput());

            join.send(change(Side.LEFT, sales.remove(7), null));
            join.checkpoint();
            assertThat(collect(join.takeOutput())).isOne();

            join.send(change(Side.RIGHT, new Row(1, 1), new Row(1, 2)));
            join.checkpoint();
            assertThat(collect(join.takeOutput())).isEqualTo(sales.size());
            assertThat(result.equals(nestedLoops(sales, List.of(new Row(1, 2)), true, false)))
                    .isTrue();
        }
    }

    @Test
    void theClockPassesAtABarrierOnceTheOtherInputHasBeenRead() {
        JoinClock clock =
                new JoinClock(
                        new JoinSpec(
                                "j",
                                new JoinSpec.Input(ROW, row -> row, List.of(), false, true),
                                new JoinSpec.Input(ROW, row -> row, List.of(), false, false),
                                PAIR,
                                host -> (left, right) -> true,
                                new RowProgram(List.of(), PAIR)),
                        false);
        LongSupplier passed = () -> clock.watermark(0, 1, false).clocks().get(0);

        clock.accept(Side.LEFT, watermark(70));
        clock.align(1_000);
        assertThat(passed.getAsLong()).as("while the other input loads").isEqualTo(Clocks.UNSET);

        clock.accept(Side.RIGHT, watermark(900));
        clock.align(2_000);
        clock.accept(Side.LEFT, watermark(80));
        clock.align(3_000);
        assertThat(passed.getAsLong()).as("while that has unread messages").isEqualTo(Clocks.UNSET);

        clock.accept(Side.RIGHT, watermark(2_500));
        assertThat(passed.getAsLong()).as("before the barrier").isEqualTo(Clocks.UNSET);
        clock.align(4_000);
        assertThat(passed.getAsLong()).isEqualTo(70);

        clock.accept(Side.RIGHT, watermark(ReadProgressOperator.ALL_READ));
        clock.align(5_000);
        assertThat(passed.getAsLong()).isEqualTo(80);
    }

    private static WatermarkEvent watermark(long timeMs) {
        return new WatermarkEvent(
                0,
                1,
                1,
                true,
                SnapshotPhase.NONE,
                Clocks.NONE.advance(0, timeMs),
                false,
                EarlyFireTimes.NONE);
    }
}
