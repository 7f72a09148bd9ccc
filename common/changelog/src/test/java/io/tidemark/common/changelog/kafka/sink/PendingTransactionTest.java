package io.tidemark.common.changelog.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.junit.jupiter.api.Test;

class PendingTransactionTest {
    private final PendingTransaction.Format format =
            new PendingTransaction.Format(
                    KafkaSink.<String>builder()
                            .setBootstrapServers("unused:1")
                            .setRecordSerializer((row, context, time) -> null)
                            .build()
                            .getCommittableSerializer());

    private byte[] sample(String name) throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/stored/" + name)) {
            return in.readAllBytes();
        }
    }

    @Test
    void offsetsAreFoundExactlyAfterTheyWereStored() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Set<Long> added = new TreeSet<>(random.longs(1 + round % 40, 0, 50).boxed().toList());
            OffsetRanges offsets = new OffsetRanges();
            added.forEach(offsets::add);
            ByteWriter out = new ByteWriter();
            offsets.write(out);
            OffsetRanges read = OffsetRanges.read(new ByteReader(out.toArray()));

            assertThat(LongStream.range(0, 52).filter(read::contains))
                    .containsExactlyElementsOf(added);
            assertThat(read.count()).isEqualTo(added.size());
        }
    }

    @Test
    void readsAndWritesTheStoredSample() throws IOException {
        byte[] stored = sample("topic-transaction-1.bin");
        PendingTransaction read = format.deserialize(1001, stored);

        assertThat(read.stock().getTransactionalId()).isEqualTo("writer-0-1");
        assertThat(read.allListed()).isTrue();
        assertThat(LongStream.range(0, 20).filter(read.records().get(2)::contains))
                .containsExactly(3L, 4L, 9L);
        assertThat(format.serialize(read)).isEqualTo(stored);
    }

    @Test
    void aTransactionOfTheFirstReleaseListsOneRecordAndIsNotTakenForWhole() throws IOException {
        PendingTransaction read = format.deserialize(1000, sample("topic-offsets-1.bin"));
        PendingTransaction again = format.deserialize(1001, format.serialize(read));

        assertThat(again.stock().getTransactionalId()).isEqualTo("writer-0-1");
        assertThat(again.ends()).isEqualTo(Map.of(2, 10L));
        assertThat(again.allListed()).isFalse();
    }
}
