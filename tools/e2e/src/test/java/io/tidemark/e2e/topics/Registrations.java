package io.tidemark.e2e.topics;

import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Enters a topic in the registry as version 1 of that format did, without running a job. */
final class Registrations {
    private Registrations() {}

    static void enter(TestTopic topic) throws Exception {
        String entry =
                Files.readString(
                        Project.HOME.resolve(
                                "tools/e2e/src/test/resources/stored/topics-v1/registry.json"));
        try (Admin admin = topic.admin();
                KafkaProducer<String, String> producer =
                        new KafkaProducer<>(
                                Map.<String, Object>of("bootstrap.servers", topic.brokers()),
                                new StringSerializer(),
                                new StringSerializer())) {
            String id =
                    admin.listTopics()
                            .namesToListings()
                            .get()
                            .get(topic.name())
                            .topicId()
                            .toString();
            producer.send(
                            new ProducerRecord<>(
                                    "_tidemark_topics",
                                    topic.name(),
                                    entry.replace("AAAAAAAAAAAAAAAAAAAAAg", id)))
                    .get();
        }
    }
}
