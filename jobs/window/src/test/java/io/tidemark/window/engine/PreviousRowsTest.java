package io.tidemark.window.engine;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.window.aggregate.Aggregate;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.aggregate.NumberKind;
import io.tidemark.window.kind.TimeRange;
import io.tidemark.window.tree.HeapBudget;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Steps and last known values against a walk over all rows, and what a change costs. */
class PreviousRowsTest {
    private static final Bytes PARTITION = new Bytes(new byte[] {1});
    private static final Aggregate.Argument VALUE =
            new Aggregate.Argument(2, NumberKind.INTEGER, 0);
    private static final PreviousRows.Spec SPEC =
            new PreviousRows.Spec(
                    List.of(
                            new Lookback(Lookback.Kind.STEP, VALUE),
                            new Lookback(Lookback.Kind.LAST_KNOWN, VALUE)),
                    3,
                    List.of(1));

    private record Row(long timeMs, int id, @Nullable Integer value) {
        ByteWriter write() {
            return withValue(Moment.of(timeMs).write(new ByteWriter()).writeLong(id), value);
        }
    }

    private MemoryStore store = new MemoryStore();
    private final Set<Bytes> result = new HashSet<>();
    private int changes;

    private static ByteWriter withValue(ByteWriter entry, @Nullable Integer value) {
        return value == null ? entry.writeNull() : entry.writeLong(value);
    }

    private PreviousRows start(HeapBudget.Limits limits) {
        return new PreviousRows(
                SPEC,
                PreviousRows.OF_ROWS,
                store,
                limits,
                (partition, removed, added) -> {
                    changes++;
                    assertThat(removed == null || result.remove(new Bytes(removed))).isTrue();
                    assertThat(added == null || result.add(new Bytes(added))).isTrue();
                });
    }

    private static void change(PreviousRows rows, @Nullable Row before, @Nullable Row after) {
        rows.apply(
                PARTITION,
                new RowChange(
                        before == null ? null : before.write().toArray(),
                        after == null ? null : after.write().toArray(),
                        false,
                        0));
    }

    private static Set<Bytes> walk(Collection<Row> rows) {
        Set<Bytes> entries = new HashSet<>();
        Integer known = null;
        for (Row row :
                rows.stream()
                        .sorted(Comparator.comparingLong(Row::timeMs).thenComparingInt(Row::id))
                        .toList()) {
            Integer step =
                    row.value() == null
                            ? null
                            : (Integer) (row.value() - requireNonNullElse(known, row.value()));
            entries.add(new Bytes(withValue(withValue(row.write(), step), known).toArray()));
            known = row.value() == null ? known : row.value();
        }
        return entries;
    }

    @Property(seed = "1", tries = 400)
    void eachFlushLeavesWhatAWalkGivesAlsoAfterOldRowsWereFreed(
            @ForAll boolean frees, @ForAll Random random) {
        store = new MemoryStore();
        result.clear();
        PreviousRows rows =
                start(
                        new HeapBudget.Limits(
                                1 << 20,
                                2 + random.nextInt(4),
                                2 + random.nextInt(3),
                                random.nextInt(200)));
        Map<Integer, Row> table = new HashMap<>();
        int nullsInTen = random.nextInt(10);
        long horizonMs = 0;
        for (int step = 0; step < 200; step++) {
            int id = random.nextInt(1 + step / 2);
            Row after =
                    random.nextInt(5) == 0
                            ? null
                            : new Row(
                                    horizonMs + random.nextInt(30),
                                    id,
                                    random.nextInt(10) < nullsInTen ? null : random.nextInt(20));
            Row before = table.get(id);
            if (before == null ? after != null : before.timeMs() >= horizonMs) {
                table.compute(id, (key, old) -> after);
                change(rows, before, after);
            }
            if (random.nextInt(6) == 0) {
                horizonMs += frees ? random.nextInt(4) : 0;
                long finalMs = horizonMs;
                rows.flush(partition -> finalMs);
                assertThat(result).isEqualTo(walk(table.values()));
            }
        }
    }

    /** Gives the bytes that the change of one reading read. */
    private long costOfOneChangeAmong(int history) {
        store = new MemoryStore();
        result.clear();
        PreviousRows rows = start(HeapBudget.Limits.DEFAULT);
        IntStream.range(0, history).forEach(id -> change(rows, null, new Row(id, id, 2 * id)));
        rows.flush(partition -> TimeRange.BEGINNING);
        changes = 0;
        store.bytesRead = 0;

        change(rows, new Row(2_000, 2_000, 4_000), new Row(2_000, 2_000, 4_001));
        rows.flush(partition -> TimeRange.BEGINNING);
        long bytesRead = store.bytesRead;
        assertThat(changes).as("its own row and the next").isEqualTo(2);

        changes = 0;
        IntStream.range(0, 1_000).forEach(id -> change(rows, new Row(id, id, 2 * id), null));
        rows.flush(partition -> TimeRange.BEGINNING);
        assertThat(changes).as("the purged rows and the next").isEqualTo(1_001);
        return bytesRead;
    }

    @Test
    void aChangeCostsTheSameWhateverTheHistory() {
        assertThat(costOfOneChangeAmong(200_000)).isLessThan(2 * costOfOneChangeAmong(10_000));
    }
}
