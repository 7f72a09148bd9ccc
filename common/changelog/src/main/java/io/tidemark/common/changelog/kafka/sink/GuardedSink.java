package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.OutgoingRecord;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Flink's Kafka sink, which also writes a lost transaction again. It notices a restore from older
 * state than the topic has seen, and a newer instance of its job.
 */
record GuardedSink(KafkaSink<ProducerRecord<byte[], byte[]>> stock, TopicWriterSpec spec)
        implements TwoPhaseCommittingStatefulSink<
                        OutgoingRecord, WithOffsets<KafkaWriterState>, PendingTransaction>,
                SupportsPostCommitTopology<PendingTransaction> {
    @Override
    public GuardedWriter createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public GuardedWriter restoreWriter(
            WriterInitContext context, Collection<WithOffsets<KafkaWriterState>> restored)
            throws IOException {
        return new GuardedWriter(stock, spec, context, restored);
    }

    @Override
    public Committer<PendingTransaction> createCommitter(CommitterInitContext context) {
        return new GuardedCommitter(
                stock.createCommitter(context), spec, context.getJobInfo().getJobId());
    }

    @Override
    public SimpleVersionedSerializer<PendingTransaction> getCommittableSerializer() {
        return new PendingTransaction.Format(stock.getCommittableSerializer());
    }

    @Override
    public SimpleVersionedSerializer<WithOffsets<KafkaWriterState>> getWriterStateSerializer() {
        return new WithOffsets.Serializer<>(stock.getWriterStateSerializer());
    }

    @Override
    @SuppressWarnings("unchecked") // It only co-locates committer and writer, and reads no element.
    public void addPostCommitTopology(
            DataStream<CommittableMessage<PendingTransaction>> committed) {
        stock.addPostCommitTopology(
                (DataStream<CommittableMessage<KafkaCommittable>>) (DataStream<?>) committed);
    }
}
