package io.tidemark.watermark.order;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded histories, on a queue so small that it spills and merges all the time. */
class EventTimeSorterTest {
    private static final RowType COLUMNS =
            RowType.of(new IntType(), new BigIntType(), new IntType());
    private static final SpillingQueue.Limits TINY = new SpillingQueue.Limits(300, 80, 3);
    private static final int HISTORIES = Integer.getInteger("histories", 100);
    private static final int STEPS = 200;
    private static final long DELAY_MS = 7;

    private record Row(int id, long timeMs, int value) {
        static Row of(BinaryRowData image) {
            return image == null
                    ? null
                    : new Row(image.getInt(0), image.getLong(1), image.getInt(2));
        }

        SortableRow placed(boolean keyed) {
            ByteWriter place = new ByteWriter().writeTimestamp(timeMs, 0);
            return new SortableRow(
                    new Bytes((keyed ? place.writeLong(id) : place).toArray()),
                    new BinaryRows(COLUMNS).copyOf(GenericRowData.of(id, timeMs, value)));
        }
    }

    private record MapStore(Map<Bytes, byte[]> map) implements PageStore {
        @Override
        public byte[] get(Bytes key) {
            return map.get(key);
        }

        @Override
        public void put(Bytes key, byte[] value) {
            map.compute(key, (same, old) -> value);
        }
    }

    /** A sorter, and a reader of its output that refuses what is no changelog. */
    private static final class Subject {
        final boolean keyed;
        final long delayMs;
        final boolean remembers;
        final MapStore pages = new MapStore(new HashMap<>());
        final MapStore sent = new MapStore(new HashMap<>());
        final List<Row> table = new ArrayList<>();
        final List<Change> messages = new ArrayList<>();
        long burstRows = Long.MAX_VALUE;
        PendingRows held;
        EventTimeSorter sorter;

        Subject(boolean keyed, long delayMs, boolean remembers) {
            this.keyed = keyed;
            this.delayMs = delayMs;
            this.remembers = remembers;
            start();
        }

        private void start() {
            TableShape shape = new TableShape("t", COLUMNS, keyed ? List.of(0) : List.of());
            held = new PendingRows(new SpillingQueue(pages, TINY), 3, shape.key().size());
            sorter =
                    new EventTimeSorter(
                            held,
                            delayMs,
                            burstRows,
                            remembers ? new SentRows(shape, sent, this::read) : this::read);
        }

        private void read(Change change) {
            Row before = Row.of(change.before());
            Row after = Row.of(change.after());
            assertThat(after).isNotEqualTo(before);
            if (before != null) {
                assertThat(table.remove(before)).as("%s was sent", before).isTrue();
            }
            if (after != null) {
                assertThat(table).noneMatch(row -> keyed && row.id() == after.id());
                table.add(after);
            }
            messages.add(change);
        }

        void apply(Row removed, Row added, int step) {
            if (!Objects.equals(removed, added)) {
                sorter.apply(
                        new SortableChange(
                                removed == null ? null : removed.placed(keyed),
                                added == null ? null : added.placed(keyed),
                                isSnapshot(step),
                                originOf(step)));
            }
        }

        void restart() {
            ByteWriter state = new ByteWriter();
            sorter.save(state);
            start();
            sorter.restore(new ByteReader(state.toArray()));
        }
    }

    /** A table that changes at random. Without a key, its rows are often equal. */
    private static final class Source {
        final Random random;
        final boolean keyed;
        final List<Row> rows = new ArrayList<>();
        Row before;
        Row after;

        Source(Random random, boolean keyed) {
            this.random = random;
            this.keyed = keyed;
        }

        void change(long aroundMs) {
            int kind = rows.isEmpty() ? 9 : random.nextInt(10);
            before = kind < 5 ? rows.remove(random.nextInt(rows.size())) : null;
            int id = before != null && kind != 4 ? before.id() : random.nextInt(keyed ? 20 : 2);
            while (keyed && has(id)) {
                id++;
            }
            long timeMs = kind == 2 ? before.timeMs() : aroundMs - 8 + random.nextInt(25);
            after = kind < 2 ? null : new Row(id, timeMs, random.nextInt(2));
            if (after != null) {
                rows.add(after);
            }
        }

        private boolean has(int id) {
            return rows.stream().anyMatch(row -> row.id() == id);
        }
    }

    private static Origin originOf(int step) {
        return new Origin(
                step % 3,
                "file" + step % 2,
                step,
                1000L + step,
                2000L + step,
                step % 4 == 0
                        ? SourceShard.UNKNOWN
                        : new SourceShard("db:5432", "plant", "", "m_" + step % 5));
    }

    private static boolean isSnapshot(long step) {
        return step < 20;
    }

    private static List<Row> before(long timeMs, List<Row> rows) {
        return rows.stream().filter(row -> row.timeMs() < timeMs).toList();
    }

    private static void forEachHistory(Consumer<Random> history) {
        LongStream.range(0, HISTORIES)
                .forEach(
                        seed -> {
                            try {
                                history.accept(new Random(seed));
                            } catch (AssertionError | RuntimeException e) {
                                throw new AssertionError("With seed " + seed, e);
                            }
                        });
    }

    private static void assertSameRows(List<Row> actual, List<Row> expected) {
        Comparator<Row> order =
                Comparator.comparingLong(Row::timeMs)
                        .thenComparingInt(Row::id)
                        .thenComparingInt(Row::value);
        assertThat(actual.stream().sorted(order).toList())
                .isEqualTo(expected.stream().sorted(order).toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOutputIsAlwaysTheClosedRowsAndReleasesThemInOrder(boolean keyed) {
        Comparator<Row> order =
                Comparator.comparingLong(Row::timeMs).thenComparingInt(row -> keyed ? row.id() : 0);
        forEachHistory(
                random -> {
                    Subject subject = new Subject(keyed, EventTimeSorter.UNTIL_CLOSED, false);
                    Source source = new Source(random, keyed);
                    Map<Long, Row> written = new HashMap<>();
                    List<Row> released = new ArrayList<>();
                    long watermarkMs = -20;
                    subject.sorter.advance(watermarkMs);
                    for (int step = 0; step < STEPS; step++) {
                        source.change(watermarkMs);
                        if (!Objects.equals(source.before, source.after)) {
                            written.put((long) step, source.after);
                        }
                        subject.apply(source.before, source.after, step);
                        assertThat(subject.messages)
                                .as("a change stays one message")
                                .hasSizeLessThan(2);
                        assertSameRows(subject.table, before(watermarkMs, source.rows));
                        subject.messages.clear();

                        if (random.nextInt(8) == 0) {
                            subject.restart();
                        }
                        watermarkMs += random.nextInt(12) == 0 ? random.nextInt(8) : 0;
                        subject.sorter.advance(watermarkMs);
                        for (Change insert : subject.messages) {
                            long offset = insert.origin().offset();
                            released.add(Row.of(insert.after()));
                            assertThat(Row.of(insert.after())).isEqualTo(written.remove(offset));
                            assertThat(insert.origin()).isEqualTo(originOf((int) offset));
                            assertThat(insert.snapshot()).isEqualTo(isSnapshot(offset));
                        }
                        subject.messages.clear();
                        assertSameRows(subject.table, before(watermarkMs, source.rows));
                        assertThat(subject.held.count())
                                .isEqualTo(source.rows.size() - subject.table.size());
                    }
                    assertThat(released).isSortedAccordingTo(order);
                    subject.sorter.finish(true);
                    assertSameRows(subject.table, source.rows);
                    assertThat(subject.sorter.watermarkMs()).isEqualTo(watermarkMs);
                    assertThat(subject.pages.map()).as("released rows are not kept").isEmpty();
                });
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void anOpenRowIsShownWithinItsDelay(boolean keyed, boolean atOnce) {
        long delayMs = atOnce ? 0 : DELAY_MS;
        forEachHistory(
                random -> {
                    Subject subject = new Subject(keyed, delayMs, false);
                    Source source = new Source(random, keyed);
                    Map<Row, Integer> writtenAt = new HashMap<>();
                    for (int step = 0; step < STEPS; step++) {
                        source.change(step);
                        writtenAt.put(source.after, step);
                        subject.apply(source.before, source.after, step);
                        if (atOnce) {
                            assertSameRows(subject.table, source.rows);
                        }
                        if (random.nextInt(30) == 0) {
                            subject.restart();
                        }
                        subject.sorter.tick(step);
                        long dueBy = step - delayMs;
                        assertThat(source.rows).containsAll(subject.table);
                        assertThat(source.rows)
                                .filteredOn(row -> writtenAt.get(row) <= dueBy)
                                .allMatch(subject.table::contains);
                    }
                    subject.sorter.finish(false);
                    assertSameRows(subject.table, source.rows);
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLongReleaseGoesInStepsWithChangesAndRestartsBetweenThem(boolean keyed) {
        forEachHistory(
                random -> {
                    Subject subject = new Subject(keyed, EventTimeSorter.UNTIL_CLOSED, false);
                    subject.burstRows = 2;
                    subject.restart();
                    Source source = new Source(random, keyed);
                    for (int step = 0; step < STEPS; step++) {
                        source.change(random.nextInt(100));
                        subject.apply(source.before, source.after, step);
                        if (step == STEPS - 30) {
                            subject.sorter.advance(100);
                            assertThat(subject.sorter.isBehind()).isTrue();
                        } else if (random.nextInt(8) == 0) {
                            subject.restart();
                        } else if (random.nextInt(3) == 0) {
                            subject.sorter.step();
                        }
                        assertSameRows(
                                subject.table, before(subject.sorter.watermarkMs(), source.rows));
                    }
                    while (subject.sorter.step()) {
                        assertSameRows(
                                subject.table, before(subject.sorter.watermarkMs(), source.rows));
                    }
                    assertThat(subject.sorter.watermarkMs()).isEqualTo(100);
                    assertSameRows(subject.table, before(100, source.rows));
                });
    }

    @Test
    void rowsThatWereDueAtRestAreStillDueAfterARestart() {
        Subject subject = new Subject(true, EventTimeSorter.UNTIL_CLOSED, false);
        subject.burstRows = 1;
        subject.restart();
        subject.apply(null, new Row(1, 10, 0), 0);
        subject.apply(null, new Row(2, 20, 0), 1);
        subject.sorter.rest(30);
        subject.restart();

        assertThat(subject.table).hasSize(1);
        assertThat(subject.sorter.step()).isTrue();
        assertThat(subject.table).hasSize(2);
    }

    @Test
    void rowsThatArriveWithinTheDelayAreStillSorted() {
        Subject subject = new Subject(true, DELAY_MS, false);
        subject.apply(null, new Row(1, 50, 0), 0);
        subject.sorter.tick(0);
        subject.apply(null, new Row(2, 40, 0), 1);
        subject.apply(null, new Row(3, 60, 0), 2);
        subject.sorter.tick(DELAY_MS - 1);
        assertThat(subject.table).isEmpty();
        subject.sorter.tick(DELAY_MS);
        assertThat(subject.table).extracting(Row::id).containsExactly(2, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRowThatWasLeftOutIsNeverTakenBack(boolean keyed) {
        forEachHistory(
                random -> {
                    Subject subject = new Subject(keyed, EventTimeSorter.UNTIL_CLOSED, true);
                    Source source = new Source(random, keyed);
                    List<Row> taken = new ArrayList<>();
                    for (int step = 0; step < STEPS; step++) {
                        long watermarkMs = Math.max(step - 50, 0) / 5;
                        subject.sorter.advance(watermarkMs);
                        source.change(watermarkMs);
                        if (step >= 50 && !Objects.equals(source.before, source.after)) {
                            subject.apply(source.before, source.after, step);
                            taken.remove(source.before);
                            taken.addAll(Stream.ofNullable(source.after).toList());
                        }
                        if (random.nextInt(8) == 0) {
                            subject.restart();
                        }
                        assertSameRows(subject.table, before(watermarkMs, taken));
                    }
                });
    }

    @Test
    void aKeyThatComesBackReplacesItsFinalRow() {
        forEachHistory(
                random -> {
                    Subject subject = new Subject(true, EventTimeSorter.UNTIL_CLOSED, true);
                    Source source = new Source(random, true);
                    List<Row> admitted = new ArrayList<>();
                    for (int step = 0; step < STEPS; step++) {
                        long watermarkMs = step / 3;
                        subject.sorter.advance(watermarkMs);
                        source.change(watermarkMs);
                        UnaryOperator<Row> unlessExpired =
                                row -> row == null || row.timeMs() < watermarkMs ? null : row;
                        Row removed = unlessExpired.apply(source.before);
                        Row added = unlessExpired.apply(source.after);
                        subject.apply(removed, added, step);
                        admitted.remove(removed);
                        admitted.addAll(Stream.ofNullable(added).toList());

                        Map<Integer, Row> latest = new HashMap<>();
                        before(watermarkMs, admitted).forEach(row -> latest.put(row.id(), row));
                        assertSameRows(subject.table, List.copyOf(latest.values()));
                    }
                });
    }
}
