package io.tidemark.ingest.heal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KnownShardTest {
    private final KnownShard shard = new KnownShard(new TableRef("public", "t"));

    private static Partitions partitions(String table, String... ids) {
        return new Partitions(
                table,
                Stream.of(ids)
                        .map(id -> new Partitions.Partition(id, "p" + id, "id = " + id))
                        .toList());
    }

    private static List<String> scan(KnownShard shard, Partitions atStart, Partitions atEnd) {
        shard.begin(ScanKind.HEAL, "it was altered", 0, atStart);
        List<String> dropped = shard.end(atEnd, "? AS id");
        assertThat(shard.swept()).isTrue();
        return dropped;
    }

    private static byte[] bytesOf(KnownShard shard) {
        ByteWriter out = new ByteWriter();
        shard.write(out);
        return out.toArray();
    }

    @Test
    void aPartitionThatWasDroppedBeforeOrDuringAScanIsNamedOnce() {
        assertThat(scan(shard, partitions("t", "1", "2"), partitions("t", "1", "2"))).isEmpty();
        assertThat(scan(shard, partitions("t", "2", "3"), partitions("t", "2")))
                .containsExactly("p1", "p3");
        assertThat(scan(shard, partitions("t", "2"), partitions("t", "2"))).isEmpty();
    }

    @Test
    void thePartitionsOfATableThatAnotherHasReplacedWereNotDropped() {
        scan(shard, partitions("t", "1"), partitions("t", "1"));
        assertThat(scan(shard, partitions("u", "2"), partitions("u", "2"))).isEmpty();
    }

    @Test
    void aScanThatStartsOverAfterARestoreStillKnowsWhatWasDropped() {
        shard.begin(ScanKind.AUDIT, "its audit is due", 10, partitions("t", "1", "2"));
        shard.countScanned(7);
        shard.countSent();
        KnownShard restored = KnownShard.read(new ByteReader(bytesOf(shard)));
        assertThat(restored).usingRecursiveComparison().isEqualTo(shard);
        assertThat(scan(restored, partitions("t", "2"), partitions("t", "2")))
                .containsExactly("p1");
    }

    @Test
    void aSweepOutlivesARestoreAndTheNextScansStart() {
        shard.begin(ScanKind.HEAL, "", 0, partitions("t", "1", "2"));
        shard.end(partitions("t", "2"), "? AS id");
        shard.begin(ScanKind.HEAL, "", 0, partitions("t", "2"));
        KnownShard restored = KnownShard.read(new ByteReader(bytesOf(shard)));
        assertThat(restored).usingRecursiveComparison().isEqualTo(shard);
        assertThat(restored.isSweeping()).isTrue();
        assertThat(restored.swept()).as("the heal has ended").isFalse();
        assertThat(restored.isBusy()).isTrue();
    }
}
