package io.tidemark.ingest.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeldChangesTest {
    private static final int KEYS = 8;

    private final Random random = new Random(1);
    private final Map<Integer, List<Long>> table = new HashMap<>();

    /** What is held is the key, and its new row or none. */
    private static void log(HeldChanges held, int key, long removed, long added)
            throws IOException {
        held.add(
                new UUID(0, key),
                removed,
                added,
                new ByteWriter().writeLong(key).writeLong(added).toArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 1_000})
    void aCopyByKeyEqualsTheTableAfterEachTransaction(int changesPerPass) throws Exception {
        Map<Integer, List<Long>> copy = new HashMap<>();
        try (HeldChanges held = new HeldChanges(changesPerPass)) {
            for (int transaction = 0; transaction < 2_000; transaction++) {
                writeAtRandom(held);
                held.release(
                        bytes -> {
                            ByteReader change = new ByteReader(bytes);
                            int key = change.readInt();
                            long row = change.readLong();
                            if (row == HeldChanges.NO_ROW) {
                                assertThat(copy.remove(key)).isNotNull();
                            } else {
                                copy.put(key, List.of(row));
                            }
                        });
                assertThat(copy).isEqualTo(table);
            }
        }
    }

    /** Rows take few values, so that equal ones meet under one key. */
    private void writeAtRandom(HeldChanges held) throws IOException {
        for (int left = random.nextInt(20); left > 0; left--) {
            int key = random.nextInt(KEYS);
            List<Long> rows = table.computeIfAbsent(key, unused -> new ArrayList<>());
            long removed =
                    !rows.isEmpty() && random.nextBoolean() ? takeOne(rows) : HeldChanges.NO_ROW;
            long added =
                    removed == HeldChanges.NO_ROW || random.nextBoolean()
                            ? random.nextLong(1, 4)
                            : HeldChanges.NO_ROW;
            if (added != HeldChanges.NO_ROW) {
                rows.add(added);
            }
            log(held, key, removed, added);
        }
        for (Map.Entry<Integer, List<Long>> key : table.entrySet()) {
            while (key.getValue().size() > 1) {
                log(held, key.getKey(), takeOne(key.getValue()), HeldChanges.NO_ROW);
            }
        }
        table.values().removeIf(List::isEmpty);
    }

    private long takeOne(List<Long> rows) {
        return rows.remove(random.nextInt(rows.size()));
    }
}
