package io.tidemark.common.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.reconcile.Reconciler.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reconciler against a plain map, and the set of keys that the newest pass has met. */
class ReconcilerTest {
    private final MapOnHeap state = new MapOnHeap();
    private final Map<Bytes, Long> rows = new HashMap<>();
    private final Set<Bytes> met = new HashSet<>();

    /** The keys that an ended pass did not meet, and that nothing has touched since. */
    private final Set<Bytes> due = new HashSet<>();

    private Reconciler reconciler = new Reconciler(() -> state);
    private boolean passing;

    ReconcilerTest() throws Exception {}

    private static Bytes key(int number) {
        // Of several lengths, and one is empty.
        return number == 0 ? Bytes.EMPTY : new Bytes(new ByteWriter().writeLong(number).toArray());
    }

    /** The largest table has more pages than the cache. */
    @ParameterizedTest
    @CsvSource({"1, 5", "2, 70", "3, 300", "4, 300", "5, 3000", "6, 40000"})
    void itAgreesWithAMapWhereverItIsFlushedAndReopened(long seed, int keys) throws Exception {
        Random random = new Random(seed);
        for (int step = 0; step < (keys > 5_000 ? 300 : 2_000); step++) {
            int first = random.nextInt(keys);
            int last = Math.min(keys - 1, first + random.nextInt(1 + keys / 4));
            switch (random.nextInt(12)) {
                case 0 -> begin();
                case 1 -> end();
                case 2, 3 -> sweep();
                case 4 -> {
                    for (int i = 0; i < 100; i++) {
                        noteBlindly(key(random.nextInt(keys)), random);
                    }
                    reopen();
                }
                case 5 -> reopen();
                case 6 -> {
                    for (int i = first; i <= last; i++) {
                        noteGone(key(i));
                    }
                }
                case 7, 8 -> {
                    for (int i = first; i <= last; i++) {
                        note(key(i), random.nextInt(2));
                    }
                }
                default -> {
                    for (int i = 0; i < 100; i++) {
                        changeOrLookAt(key(random.nextInt(keys)), random);
                    }
                }
            }
            assertThat(reconciler.rows()).isEqualTo(rows.size());
        }
        begin();
        end();
        while (reconciler.isSweeping()) {
            sweep();
        }
        assertThat(rows).isEmpty();
    }

    @Test
    void afterAClearItKnowsNoKey() throws Exception {
        for (int i = 0; i < 200; i++) {
            note(key(i), 1);
        }
        reopen();
        reconciler.clear();
        rows.clear();
        note(key(7), 1);
        reopen();

        assertThat(reconciler.rows()).isOne();
        assertThat(reconciler.hasRow(key(150))).isFalse();
    }

    private void changeOrLookAt(Bytes key, Random random) throws Exception {
        assertThat(reconciler.hasRow(key)).isEqualTo(rows.containsKey(key));
        if (passing) {
            assertThat(reconciler.hasMet(key)).isEqualTo(met.contains(key));
        }
        switch (random.nextInt(3)) {
            case 0 -> note(key, random.nextLong());
            case 1 -> noteGone(key);
            default -> {}
        }
    }

    private void note(Bytes key, long digest) throws Exception {
        Long before = rows.put(key, digest);
        Verdict expected =
                before == null ? Verdict.NEW : before == digest ? Verdict.SAME : Verdict.CHANGED;
        assertThat(reconciler.note(key, digest)).isSameAs(expected);
        met.add(key);
        due.remove(key);
    }

    private void noteBlindly(Bytes key, Random random) throws Exception {
        Long digest = random.nextInt(3) == 0 ? null : Long.valueOf(random.nextInt(2));
        reconciler.noteBlindly(key, digest);
        rows.compute(key, (unused, old) -> digest);
        met.add(key);
        due.remove(key);
    }

    private void noteGone(Bytes key) throws Exception {
        assertThat(reconciler.noteGone(key)).isEqualTo(rows.remove(key) != null);
        met.add(key);
        due.remove(key);
    }

    private void begin() throws Exception {
        reconciler.begin();
        passing = true;
        met.clear();
    }

    private void end() throws Exception {
        if (passing) {
            reconciler.end();
            passing = false;
            rows.keySet().stream().filter(key -> !met.contains(key)).forEach(due::add);
        }
    }

    private void sweep() throws Exception {
        List<Bytes> unmet = reconciler.sweep();
        assertThat(unmet).hasSizeLessThanOrEqualTo(2_048);
        for (Bytes key : unmet) {
            assertThat(due.remove(key)).as("%s is due", key).isTrue();
            rows.remove(key);
        }
        if (!reconciler.isSweeping()) {
            assertThat(due).isEmpty();
        }
    }

    private void reopen() throws Exception {
        reconciler.flush();
        reconciler = new Reconciler(() -> state);
    }

    private static final class MapOnHeap implements MapState<Bytes, byte[]> {
        private final Map<Bytes, byte[]> map = new HashMap<>();

        @Override
        public byte @Nullable [] get(Bytes key) {
            return map.get(key);
        }

        @Override
        public void put(Bytes key, byte[] value) {
            map.put(key, value);
        }

        @Override
        public void putAll(Map<Bytes, byte[]> more) {
            map.putAll(more);
        }

        @Override
        public void remove(Bytes key) {
            map.remove(key);
        }

        @Override
        public boolean contains(Bytes key) {
            return map.containsKey(key);
        }

        @Override
        public Iterable<Map.Entry<Bytes, byte[]>> entries() {
            return map.entrySet();
        }

        @Override
        public Iterable<Bytes> keys() {
            return map.keySet();
        }

        @Override
        public Iterable<byte[]> values() {
            return map.values();
        }

        @Override
        public Iterator<Map.Entry<Bytes, byte[]>> iterator() {
            return map.entrySet().iterator();
        }

        @Override
        public boolean isEmpty() {
            return map.isEmpty();
        }

        @Override
        public void clear() {
            map.clear();
        }
    }

    /**
     * A root, a branch and its leaves with the keys below 400, and a journal that removes key 5 and
     * adds key 400.
     */
    @Test
    void theStoredSampleOpens() throws Exception {
        for (String line :
                Files.readAllLines(Path.of("src/test/resources/stored/reconciler-1.txt"))) {
            String[] entry = line.split(" ", -1);
            state.put(
                    new Bytes(HexFormat.of().parseHex(entry[0])),
                    HexFormat.of().parseHex(entry[1]));
        }
        reconciler = new Reconciler(() -> state);

        for (int i = 0; i <= 400; i++) {
            assertThat(reconciler.note(key(i), i)).isSameAs(i == 5 ? Verdict.NEW : Verdict.SAME);
        }
    }
}
