package io.tidemark.window.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.bytes.ByteReader;
import io.tidemark.common.bytes.ByteWriter;
import io.tidemark.common.bytes.Bytes;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Aggregate.Kind;
import io.tidemark.window.aggregate.Aggregate.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class IntervalEngineTest {
    private static final long SIZE_MS = 10;
    private static final List<Aggregate> ALL =
            Arrays.stream(Kind.values())
                    .map(kind -> new Aggregate(kind, 2, Numbers.INTEGER, 0, "test"))
                    .toList();

    private record Row(int partition, long timeMs, int id, @Nullable Integer value) {
        Bytes key() {
            return new Bytes(new ByteWriter().writeLong(partition).toArray());
        }

        byte[] entry() {
            ByteWriter entry = new ByteWriter().writeTimestamp(timeMs, 0).writeLong(id);
            return (value == null ? entry.writeNull() : entry.writeLong(value)).toArray();
        }

        long startMs() {
            return Math.floorDiv(timeMs, SIZE_MS) * SIZE_MS;
        }
    }

    private final MemoryStore store = new MemoryStore();
    private final Map<PaneId, List<Number>> shown = new HashMap<>();

    private IntervalEngine engine(
            boolean showsOpen, boolean frees, IntervalEngine.Limits limits, long markMs) {
        return new IntervalEngine(
                new WindowSpec(new Tumbling(SIZE_MS, 0), ALL, 3, showsOpen, frees),
                limits,
                store,
                (window, before, after) -> {
                    assertThat(decode(before))
                            .as("the old value is the one last sent")
                            .isEqualTo(shown.get(window));
                    assertThat(after).as("no message repeats a result").isNotEqualTo(before);
                    shown.compute(window, (same, old) -> decode(after));
                },
                markMs);
    }

    private static @Nullable List<Number> decode(byte @Nullable [] results) {
        if (results == null) {
            return null;
        }
        ByteReader in = new ByteReader(results);
        return ALL.stream()
                .map(
                        aggregate ->
                                in.readNull()
                                        ? null
                                        : aggregate.kind() == Kind.AVG
                                                ? (Number) in.readDouble()
                                                : (Number) in.readLong())
                .toList();
    }

    /** In the order of {@link Kind}, from the rows alone. */
    private static List<Number> recompute(List<Row> window) {
        List<Row> ordered =
                window.stream()
                        .sorted(
                                Comparator.comparingLong(Row::timeMs)
                                        .thenComparingInt(Row::id)
                                        .thenComparing(
                                                Row::value,
                                                Comparator.nullsFirst(Comparator.naturalOrder())))
                        .toList();
        List<Long> values =
                ordered.stream()
                        .map(Row::value)
                        .filter(Objects::nonNull)
                        .map(Long::valueOf)
                        .toList();
        if (values.isEmpty()) {
            return Arrays.asList(0L, null, null, null, null, null, null, null);
        }
        long sum = values.stream().mapToLong(value -> value).sum();
        Integer lastRow = ordered.get(ordered.size() - 1).value();
        return Arrays.asList(
                (long) values.size(),
                sum,
                (double) sum / values.size(),
                Collections.min(values),
                Collections.max(values),
                values.get(0),
                values.get(values.size() - 1),
                lastRow == null ? null : Long.valueOf(lastRow));
    }

    static IntStream seeds() {
        return IntStream.range(0, 300);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void resultsEqualARecomputationThroughLateRowsUpdatesDeletesAndRestores(int seed)
            throws Exception {
        Random random = new Random(seed * 7919L);
        boolean showsOpen = random.nextBoolean();
        boolean frees = random.nextInt(3) == 0;
        IntervalEngine.Limits limits =
                new IntervalEngine.Limits(
                        random.nextBoolean() ? 5_000 : 1 << 20, 1 + random.nextInt(8));
        IntervalEngine engine = engine(showsOpen, frees, limits, -40);
        List<Row> rows = new ArrayList<>();
        for (int step = 0; step < 500; step++) {
            long markMs = engine.markMs();
            Predicate<Row> accepted = row -> !frees || row.startMs() + SIZE_MS > markMs;
            Row removed =
                    rows.isEmpty() || random.nextInt(5) < 3
                            ? null
                            : rows.get(random.nextInt(rows.size()));
            removed = removed != null && accepted.test(removed) ? removed : null;
            // Few ids and values, so that equal rows meet, as they do in a table without a key.
            Row added =
                    new Row(
                            removed == null ? random.nextInt(2) : removed.partition(),
                            markMs + random.nextInt(40) - 20,
                            random.nextInt(3),
                            random.nextInt(5) == 0 ? null : random.nextInt(9) - 4);
            boolean adds = accepted.test(added) && (removed == null || random.nextBoolean());
            engine.apply(
                    added.key(),
                    removed == null ? null : removed.entry(),
                    adds ? added.entry() : null,
                    false);
            Row neverAdded = new Row(added.partition(), added.timeMs(), 1, 1_000);
            if (accepted.test(neverAdded) && random.nextInt(50) == 0) {
                engine.apply(neverAdded.key(), neverAdded.entry(), null, true);
            }
            rows.remove(removed);
            if (adds) {
                rows.add(added);
            }
            if (random.nextInt(40) == 0) {
                store.advance(engine, markMs + random.nextInt(8));
            }
            if (random.nextInt(15) == 0) {
                engine.show();
                assertShown(rows, showsOpen ? Long.MAX_VALUE : engine.markMs());
            }
            if (random.nextInt(30) == 0) {
                engine.save();
                engine =
                        random.nextBoolean()
                                ? engine
                                : engine(showsOpen, frees, limits, engine.markMs());
            }
        }
        store.advance(engine, Long.MAX_VALUE);
        engine.save();
        assertShown(rows, Long.MAX_VALUE);

        for (Row row : frees ? List.<Row>of() : rows) {
            engine.apply(row.key(), row.entry(), null, false);
        }
        engine.save();
        assertThat(store.headers).as("state is freed").isEmpty();
        assertThat(store.logs).isEmpty();
    }

    private void assertShown(List<Row> rows, long upToMs) {
        assertThat(shown)
                .isEqualTo(
                        rows.stream()
                                .filter(row -> row.startMs() + SIZE_MS <= upToMs)
                                .collect(
                                        Collectors.groupingBy(
                                                row -> new PaneId(row.key(), row.startMs()),
                                                Collectors.collectingAndThen(
                                                        Collectors.toList(),
                                                        IntervalEngineTest::recompute))));
    }

    @Test
    void removingTheMaximumOfALargeWindowReadsOnlyASmallPartOfIt() throws Exception {
        List<Row> rows =
                new ArrayList<>(
                        IntStream.range(0, 200_000)
                                .mapToObj(id -> new Row(0, id % SIZE_MS, id, id))
                                .toList());
        IntervalEngine engine = engine(true, false, IntervalEngine.Limits.DEFAULT, 0);
        for (Row row : rows) {
            engine.apply(row.key(), null, row.entry(), false);
        }
        engine.save();
        long wholeLog =
                store.logs.values().stream()
                        .flatMap(List::stream)
                        .mapToLong(chunk -> chunk.length)
                        .sum();
        store.logBytesRead = 0;

        for (int i = 0; i < 10; i++) {
            Row highest = rows.remove(rows.size() - 1);
            engine.apply(highest.key(), highest.entry(), null, false);
            engine.save();
        }

        assertShown(rows, Long.MAX_VALUE);
        assertThat(store.logBytesRead).isPositive().isLessThan(wholeLog / 4);
    }

    @Test
    void theLogOfARowThatChangesAgainAndAgainStaysShort() throws Exception {
        IntervalEngine engine = engine(false, false, IntervalEngine.Limits.DEFAULT, 0);
        engine.apply(Bytes.EMPTY, null, new Row(0, 0, 1, 0).entry(), false);
        engine.apply(Bytes.EMPTY, null, new Row(0, 0, 2, 0).entry(), false);
        for (int value = 0; value < 5_000; value++) {
            engine.apply(
                    Bytes.EMPTY,
                    new Row(0, 0, 1, value).entry(),
                    new Row(0, 0, 1, value + 1).entry(),
                    false);
            engine.save();
        }
        assertThat(
                        store.logs.values().stream()
                                .flatMap(List::stream)
                                .mapToLong(chunk -> chunk.length)
                                .sum())
                .isBetween(1L, 1_000L);
    }
}
