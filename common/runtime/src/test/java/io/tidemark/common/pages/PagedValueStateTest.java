package io.tidemark.common.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.Bytes;
import io.tidemark.common.flink.StoredKeys;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.KeyedRecord;
import io.tidemark.common.runtime.OperatorHarness;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a plain map, through checkpoints and rescaling. */
class PagedValueStateTest {
    private static final class Host extends BaseOperator<KeyedRecord<Long>, Long> {
        private static final long serialVersionUID = 1L;
        transient BufferedValueState loose;
        transient PagedValueState values;

        @Override
        public void initializeState(StateInitializationContext context) {
            loose = new BufferedValueState(this, context, "values");
            values = new PagedValueState(this, context, "values", loose);
        }

        @Override
        protected void process(KeyedRecord<Long> record) {}

        @Override
        public void snapshotState(StateSnapshotContext context) throws Exception {
            values.flush();
        }
    }

    private final Map<Bytes, Bytes> expected = new HashMap<>();
    private final OperatorHarness<KeyedRecord<Long>, Long> harness =
            OperatorHarness.keyed(new Host(), Types.LONG);

    @AfterEach
    void close() throws Exception {
        harness.close();
    }

    /** Long keys make a deep tree. */
    private static Bytes key(int number) {
        return new Bytes(("k".repeat(200) + (1_000_000 + number)).getBytes(UTF_8));
    }

    private Host host(int subtask) {
        return (Host) harness.subtask(subtask).getOperator();
    }

    private PagedValueState ownerOf(Bytes key) {
        return host(KeyGroupRangeAssignment.assignKeyToParallelOperator(
                        key, OperatorHarness.MAX_PARALLELISM, harness.parallelism()))
                .values;
    }

    private void put(int number, byte[] value) throws Exception {
        Bytes key = key(number);
        ownerOf(key).put(key, value);
        expected.compute(key, (unused, old) -> value == null ? null : new Bytes(value));
    }

    private void check(Bytes key) throws Exception {
        byte[] value = ownerOf(key).get(key);
        assertThat(value == null ? null : new Bytes(value)).isEqualTo(expected.get(key));
    }

    /** Now and then too large for a page. */
    private static byte[] value(Random random) {
        byte[] value = new byte[random.nextInt(random.nextInt(30) == 0 ? 3_000 : 100)];
        random.nextBytes(value);
        return value;
    }

    @ParameterizedTest
    @CsvSource({"1, 20", "2, 600", "3, 8000"})
    void itAgreesWithAMap(long seed, int keys) throws Exception {
        Random random = new Random(seed);
        harness.start(1);
        host(0).values.assumeHighest(new byte[0]);
        for (int number = 0; number < keys / 2; number++) {
            put(number, value(random));
        }
        for (int step = 0; step < 60; step++) {
            int first = random.nextInt(keys);
            int kind = random.nextInt(6);
            if (kind == 0) {
                harness.restore(harness.checkpoint(), 1 + random.nextInt(3));
            }
            for (int number = first; number < Math.min(keys, first + keys / 4); number++) {
                switch (kind) {
                    case 0 -> check(key(number));
                    case 1 -> put(number, null);
                    case 2, 3 -> put(number, value(random));
                    default -> {
                        int any = random.nextInt(keys);
                        if (random.nextBoolean()) {
                            check(key(any));
                        }
                        put(any, random.nextInt(4) == 0 ? null : value(random));
                    }
                }
            }
        }

        Set<Bytes> listed = new HashSet<>();
        for (int subtask = 0; subtask < harness.parallelism(); subtask++) {
            try (StoredKeys stored = host(subtask).values.keysAfter(host(subtask).loose.keys())) {
                for (Bytes key = stored.next(); key != null; key = stored.next()) {
                    listed.add(key);
                }
            }
        }
        assertThat(listed).isEqualTo(expected.keySet());
        for (int number = 0; number < keys; number++) {
            check(key(number));
        }
    }

    @Test
    void keysInOrderGoIntoPages() throws Exception {
        harness.start(1);
        for (int number = 0; number < 1_000; number++) {
            put(number, new byte[10]);
        }

        try (StoredKeys loose = host(0).loose.keys()) {
            assertThat(loose.next()).isNull();
        }
        check(key(500));
    }
}
