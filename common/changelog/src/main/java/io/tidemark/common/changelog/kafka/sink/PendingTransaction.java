package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka transaction that waits for its checkpoint, and where its records are.
 *
 * @param records by partition
 * @param allListed false for one that the first release stored, which listed only one record
 * @param fencing that of the writer; null once this has been stored or sent to another task
 */
record PendingTransaction(
        KafkaCommittable stock,
        String topicId,
        NavigableMap<Integer, OffsetRanges> records,
        boolean allListed,
        @Nullable PartitionFencing fencing) {

    PendingTransaction with(KafkaCommittable updated) {
        return new PendingTransaction(updated, topicId, records, allListed, fencing);
    }

    /** For each partition, the offset behind the last record. */
    Map<Integer, Long> ends() {
        Map<Integer, Long> ends = new TreeMap<>();
        records.forEach((partition, offsets) -> ends.put(partition, offsets.end()));
        return ends;
    }

    record Format(SimpleVersionedSerializer<KafkaCommittable> stock)
            implements SimpleVersionedSerializer<PendingTransaction> {
        private static final StoredFormat FORMAT = new StoredFormat("topic transaction", 1);

        /** Tells it from a {@link WithOffsets}, which the first release stored in its place. */
        private static final int WRAPPED = 1001;

        @Override
        public int getVersion() {
            return WRAPPED;
        }

        @Override
        public byte[] serialize(PendingTransaction value) throws IOException {
            ByteWriter out =
                    FORMAT.writer()
                            .writeLong(stock.getVersion())
                            .writeBlock(stock.serialize(value.stock))
                            .writeText(value.topicId)
                            .writeLong(value.allListed ? 1 : 0);
            value.records.forEach((partition, offsets) -> offsets.write(out.writeLong(partition)));
            return out.toArray();
        }

        @Override
        public PendingTransaction deserialize(int version, byte[] stored) throws IOException {
            NavigableMap<Integer, OffsetRanges> records = new TreeMap<>();
            if (version != WRAPPED) {
                WithOffsets<KafkaCommittable> old =
                        new WithOffsets.Serializer<>(stock).deserialize(version, stored);
                old.ends()
                        .forEach(
                                (partition, end) ->
                                        records.computeIfAbsent(
                                                        partition, unused -> new OffsetRanges())
                                                .add(end - 1));
                return new PendingTransaction(old.stock(), old.topicId(), records, false, null);
            }
            ByteReader in = FORMAT.reader(stored);
            KafkaCommittable transaction = stock.deserialize(in.readInt(), in.readBlock());
            String topicId = in.readText();
            boolean allListed = in.readLong() == 1;
            while (in.hasMore()) {
                records.put(in.readInt(), OffsetRanges.read(in));
            }
            return new PendingTransaction(transaction, topicId, records, allListed, null);
        }
    }
}
