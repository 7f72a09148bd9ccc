package io.tidemark.common.changelog.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.runtime.QuietClose;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/**
 * Writes the records of a transaction again, after Kafka has aborted it although its checkpoint had
 * completed. They are still in the topic's log, where only readers of uncommitted records see them.
 *
 * <p>The copy is one transaction, so a crash leaves all of it or nothing. Its first record in each
 * partition names the offset of the original, so a second restore finds it and writes no other.
 *
 * <p>No newer record may come before the copy. So the writer's other open transactions in these
 * partitions are aborted too. One that a checkpoint covers is then sent again in its turn, and any
 * other fails the job, which computes it again.
 */
record TransactionResender(TopicWriterSpec spec, PendingTransaction lost) {
    enum Outcome {
        RESENT,
        RESENT_EARLIER,
        /** Retention or compaction has removed some of the records, or they were not listed. */
        INCOMPLETE
    }

    private static final String HEADER = "tidemark.resent";

    /** Whether the record starts a copy of records that began before this offset. */
    static boolean repeatsBefore(ConsumerRecord<byte[], byte[]> record, long offset) {
        return originalOf(record).stream().anyMatch(original -> original < offset);
    }

    private static OptionalLong originalOf(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        return header == null
                ? OptionalLong.empty()
                : OptionalLong.of(Long.parseLong(new String(header.value(), UTF_8)));
    }

    /** Throws if a newer instance of the job has taken over, which writes the records itself. */
    Outcome resend() throws IOException {
        // Before anything is aborted, so that an older instance does not disturb a newer one.
        if (isResent()) {
            return Outcome.RESENT_EARLIER;
        } else if (!lost.allListed()) {
            return Outcome.INCOMPLETE;
        }
        KafkaProducer<byte[], byte[]> producer = Producers.open(spec.topic(), id());
        try (Admin admin = Admin.create(spec.topic().properties(Map.of()))) {
            producer.initTransactions();
            abortOthers(admin);
            // An open transaction hides all that was committed behind its first record.
            if (!log().awaitOutcomes(lost.records().keySet())) {
                throw new IOException(
                        "Another producer keeps a transaction open in topic '%s', so this job cannot yet write an aborted one again."
                                .formatted(spec.topic()));
            } else if (isResent()) {
                return Outcome.RESENT_EARLIER;
            }
            producer.beginTransaction();
            if (!copy(producer)) {
                producer.abortTransaction();
                return Outcome.INCOMPLETE;
            }
            producer.flush();
            // Another subtask may have begun to write these partitions meanwhile.
            abortOthers(admin);
            producer.commitTransaction();
            return Outcome.RESENT;
        } finally {
            QuietClose.of(() -> producer.close(Duration.ZERO));
        }
    }

    /** The lost transaction's own id, which a restored writer neither aborts nor takes. */
    private String id() {
        return lost.stock().getTransactionalId();
    }

    private CommittedRecords log() {
        return new CommittedRecords(spec.topic());
    }

    /** Throws if it is not, and the job has committed other records since. */
    private boolean isResent() {
        if (log().hasAnyFrom(lost.ends(), this::startsCopy)) {
            return true;
        }
        PartitionFencing fencing = lost.fencing();
        if ((fencing != null && fencing.areLost())
                || (!spec.replaysIfBehind() && spec.hasCommittedAfter(lost.ends()))) {
            throw spec.superseded();
        }
        return false;
    }

    private boolean startsCopy(ConsumerRecord<byte[], byte[]> record) {
        return spec.hasSigned(record)
                && originalOf(record).equals(OptionalLong.of(offsetsIn(record).first()));
    }

    private OffsetRanges offsetsIn(ConsumerRecord<byte[], byte[]> record) {
        return requireNonNull(lost.records().get(record.partition()));
    }

    /** Returns whether the log still had every record. */
    private boolean copy(KafkaProducer<byte[], byte[]> producer) {
        for (Map.Entry<Integer, OffsetRanges> partition : lost.records().entrySet()) {
            OffsetRanges offsets = partition.getValue();
            AtomicLong copied = new AtomicLong();
            log().forEachWritten(
                            partition.getKey(),
                            offsets.first(),
                            offsets.end(),
                            record -> {
                                if (offsets.contains(record.offset())) {
                                    // A send that fails makes the commit fail.
                                    var unused = producer.send(copyOf(record));
                                    copied.incrementAndGet();
                                }
                            });
            if (copied.get() < offsets.count()) {
                return false;
            }
        }
        return true;
    }

    private ProducerRecord<byte[], byte[]> copyOf(ConsumerRecord<byte[], byte[]> record) {
        ProducerRecord<byte[], byte[]> copy =
                new ProducerRecord<>(
                        record.topic(),
                        record.partition(),
                        record.key(),
                        record.value(),
                        record.headers());
        if (record.offset() == offsetsIn(record).first()) {
            copy.headers().add(HEADER, String.valueOf(record.offset()).getBytes(UTF_8));
        }
        return copy;
    }

    private void abortOthers(Admin admin) {
        ListTransactionsOptions open =
                new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        List<String> own =
                Topic.await(admin.listTransactions(open).all()).stream()
                        .map(TransactionListing::transactionalId)
                        .filter(
                                other ->
                                        other.startsWith(spec.writer() + "-")
                                                && !other.equals(id()))
                        .toList();
        List<String> inTheWay =
                Topic.await(admin.describeTransactions(own).all()).entrySet().stream()
                        .filter(
                                other ->
                                        other.getValue().topicPartitions().stream()
                                                .anyMatch(
                                                        place ->
                                                                lost.records()
                                                                        .containsKey(
                                                                                place.partition())))
                        .map(Map.Entry::getKey)
                        .toList();
        Topic.await(admin.fenceProducers(inTheWay).all());
    }
}
