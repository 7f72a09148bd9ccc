package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A checkpointed value of Flink's Kafka sink, together with the offsets that it covers.
 *
 * @param ends for each partition, the offset behind the last record
 * @param endsAreCurrent whether they also lie behind the markers and the records of other writers
 */
record WithOffsets<T>(T stock, String topicId, Map<Integer, Long> ends, boolean endsAreCurrent) {
    record Serializer<T>(SimpleVersionedSerializer<T> stock)
            implements SimpleVersionedSerializer<WithOffsets<T>> {
        private static final StoredFormat FORMAT = new StoredFormat("topic offsets", 1, 2);

        /** Above any version of the stock serializers. Ours is in the bytes. */
        private static final int WRAPPED = 1000;

        @Override
        public int getVersion() {
            return WRAPPED;
        }

        @Override
        public byte[] serialize(WithOffsets<T> value) throws IOException {
            ByteWriter out =
                    FORMAT.writer()
                            .writeLong(stock.getVersion())
                            .writeBlock(stock.serialize(value.stock))
                            .writeText(value.topicId);
            value.ends.forEach((partition, end) -> out.writeLong(partition).writeLong(end));
            return out.toArray();
        }

        @Override
        public WithOffsets<T> deserialize(int version, byte[] stored) throws IOException {
            new StoredFormat("state of a Kafka sink", WRAPPED).check(version);
            ByteReader in = FORMAT.reader(stored);
            T value = stock.deserialize(in.readInt(), in.readBlock());
            String topicId = in.readText();
            Map<Integer, Long> ends = new HashMap<>();
            while (in.hasMore()) {
                ends.put(in.readInt(), in.readLong());
            }
            return new WithOffsets<>(value, topicId, ends, new ByteReader(stored).readLong() > 1);
        }
    }
}
