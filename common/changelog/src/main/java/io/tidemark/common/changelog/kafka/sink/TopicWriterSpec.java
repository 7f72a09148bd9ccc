package io.tidemark.common.changelog.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicFootprint;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairRequests;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The identity and settings of a topic's writer.
 *
 * @param ofRejects whether it writes rejects, as other jobs commonly do to the same topic
 * @param writer the prefix of its transactional ids, which follows from the job's and the topic's
 *     names
 * @param refill the flags that give the topic all its rows again, if they are known
 */
record TopicWriterSpec(
        Topic topic,
        boolean keyed,
        boolean ofRejects,
        String writer,
        boolean replaysIfBehind,
        @Nullable String refill)
        implements Serializable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicWriterSpec.class);

    /** On the first record that a transaction sends to each partition. Its value is the writer. */
    private static final String HEADER = "tidemark.writer";

    static final String REPLAY = "SET '" + Settings.RESTORE_BEHIND.key() + "' = 'replay'";

    void preflight() {
        topic.probe(admin -> topic.acls().checkWriter(admin, writer) > 0);
    }

    TopicFootprint footprint(String declared) {
        return new TopicFootprint(
                topic,
                ofRejects ? Endpoint.Access.REJECTS : Endpoint.Access.WRITE,
                declared,
                writer);
    }

    void refuseIfDenied(Throwable failure) {
        topic.acls().refuseIfDenied(failure, writer);
    }

    DataStreamSink<OutgoingRecord> write(DataStream<OutgoingRecord> messages, String uid) {
        return messages.sinkTo(Producers.sink(this)).name(uid + "/write").uid(uid + "/write");
    }

    void sign(ProducerRecord<byte[], byte[]> record) {
        record.headers().add(HEADER, writer.getBytes(UTF_8));
    }

    boolean hasSigned(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        return header != null && Arrays.equals(header.value(), writer.getBytes(UTF_8));
    }

    /**
     * Whether it has committed records at or after these offsets, other than copies of older ones.
     */
    boolean hasCommittedAfter(Map<Integer, Long> ends) {
        return new CommittedRecords(topic)
                .hasAnyFrom(
                        ends,
                        record ->
                                hasSigned(record)
                                        && !TransactionResender.repeatsBefore(
                                                record,
                                                requireNonNull(ends.get(record.partition()))));
    }

    boolean anotherHasSigned(ConsumerRecord<byte[], byte[]> record) {
        return record.headers().lastHeader(HEADER) != null && !hasSigned(record);
    }

    /** What to do when the records of a checkpoint may be missing, and cannot be written again. */
    String remedyForLoss() {
        return refill == null
                ? "If its readers have them, %s. Otherwise start %s."
                        .formatted(REPLAY, RepairRequests.TO_FILL_AGAIN)
                : "To send what it lacks, start again with -D %s=replay %s."
                        .formatted(Settings.RESTORE_BEHIND.key(), refill);
    }

    NonRecoverableException superseded() {
        return refusal(
                "is now written by a newer instance of this job, so this one stops. If both should"
                        + " run, give each its own 'tidemark.name'.");
    }

    NonRecoverableException refusal(String aboutTopic) {
        // Only up to the colon, since the details may quote a row.
        LOG.warn(
                "Writer {} stops, since topic '{}' {}",
                writer,
                topic,
                aboutTopic.replaceFirst("(?s): .*", ""));
        return new NonRecoverableException(
                topic.declaredAt() + ": topic '" + topic.name() + "' " + aboutTopic);
    }
}
