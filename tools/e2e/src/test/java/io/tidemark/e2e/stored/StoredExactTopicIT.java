package io.tidemark.e2e.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.MetricProbe;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * A stored job that has read an exact topic past a dormant key index, and the stored headers of
 * that topic.
 */
@ResourceLock(MetricProbe.LOCK)
class StoredExactTopicIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/exact-v1");
    private static final String TOPIC_ID = "AAAAAAAAAAAAAAAAAAAAAw";

    @TempDir Path folder;

    @Test
    void itResumesAndFillsItsIndexFromTheTopic() throws Exception {
        TestTopic topic =
                new TestTopic(Servers.kafka(), "stored_exact")
                        .create(1, Map.of("retention.ms", "-1"));
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(
                        Map.<String, Object>of("bootstrap.servers", topic.brokers()),
                        new StringSerializer(),
                        new StringSerializer())) {
            for (String line : Files.readAllLines(SAMPLE.resolve("records.tsv"))) {
                String[] fields = line.split("\t", -1);
                ProducerRecord<String, String> record =
                        new ProducerRecord<>(topic.name(), fields[1], fields[2]);
                record.headers().add("tidemark.exact", fields[0].getBytes(UTF_8));
                var unused = producer.send(record);
            }
        }
        String id;
        try (Admin admin = topic.admin()) {
            id =
                    admin.describeTopics(List.of(topic.name()))
                            .allTopicNames()
                            .get()
                            .get(topic.name())
                            .topicId()
                            .toString();
        }
        StoredJob stored = new StoredJob(SAMPLE, "exact", folder);
        String kafka = "tidemark.kafka=" + topic.brokers();
        if (stored.isMissing()) {
            try (Cli job = stored.start(kafka, "-D", MetricProbe.SETTING)) {
                job.until(() -> assertThat(StoredJob.changes(job)).contains("+U,1,11"));
                assertThat(MetricProbe.sum("t", "keyIndexDormant")).isOne();
            }
            stored.keep(Map.of(id, TOPIC_ID));
        }

        try (Cli job = stored.resume(Map.of(TOPIC_ID, id), kafka, "-D", MetricProbe.SETTING)) {
            job.until(() -> assertThat(MetricProbe.sum("t", "keyIndexDormant")).isOne());
            topic.send(0, "{'op':'u','after':{'id':1,'v':12}}", "{'op':'d','before':{'id':2}}");

            job.until(
                    () ->
                            assertThat(StoredJob.changes(job))
                                    .containsExactly("-U,1,11", "+U,1,12", "-D,2,20"));
        }
    }
}
