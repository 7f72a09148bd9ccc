package io.tidemark.common.changelog.kafka.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.error.Causes;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Enters a topic in the {@link TopicRegistry}. A job does so at each start, which repeats the
 * entry.
 */
public record TopicRegistration(Topic topic, String job, List<TableMeta> tables)
        implements Serializable {
    public void publish(Consumer<String> warnings) {
        try (Admin admin = Admin.create(topic.properties(Map.of()));
                KafkaProducer<byte[], byte[]> producer =
                        new KafkaProducer<>(
                                plainProducer(),
                                new ByteArraySerializer(),
                                new ByteArraySerializer())) {
            new Topic(
                            TopicRegistry.TOPIC,
                            topic.client(),
                            topic.declaredAt(),
                            topic.layout().ofRegistry())
                    .createIfMissing(admin, true);
            TopicRegistry.Entry entry =
                    new TopicRegistry.Entry(
                            topic.id(admin).join().orElseThrow().toString(), job, tables);
            producer.send(
                            new ProducerRecord<>(
                                    TopicRegistry.TOPIC,
                                    0,
                                    topic.name().getBytes(UTF_8),
                                    entry.toBytes()))
                    .get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException | CompletionException | KafkaException e) {
            if (Causes.find(e, AuthorizationException.class).isEmpty()) {
                throw new IllegalStateException(e);
            }
            warnings.accept(
                    topic.declaredAt()
                            + ": this job may not write topic '"
                            + TopicRegistry.TOPIC
                            + "', so 'tidemark serve' will not find topic '"
                            + topic.name()
                            + "'. Allow it, or give serve --topic "
                            + topic.name()
                            + ".");
        }
    }

    /** The user's properties are meant for the transactional writer. */
    private Properties plainProducer() {
        Properties properties = topic.properties(Map.of());
        properties.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        return properties;
    }
}
