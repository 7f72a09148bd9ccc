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
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Enters a topic in the {@link TopicRegistry}. A job does so at each start, which repeats the
 * entry.
 */
public record TopicRegistration(Topic topic, String job, List<TableMeta> tables, Purpose purpose)
        implements Serializable {

    /** Who needs the entry. */
    public enum Purpose {
        /** {@code tidemark serve}, and connected databases. */
        SERVED,
        /** Connected databases, as the writer's own. */
        CONNECTED,
        /** Perhaps nobody, so the job goes on in silence if it cannot publish. */
        DECLARED
    }

    private String registry() {
        return purpose == Purpose.SERVED ? TopicRegistry.TOPIC : TopicRegistry.TABLES;
    }

    public void publish(Consumer<String> warnings) {
        try (Admin admin = Admin.create(topic.properties(Map.of()));
                KafkaProducer<byte[], byte[]> producer = plainProducer(topic)) {
            new Topic(registry(), topic.client(), topic.declaredAt(), topic.layout().ofRegistry())
                    .createIfMissing(admin, true);
            TopicRegistry.Entry entry =
                    new TopicRegistry.Entry(
                            topic.id(admin).join().orElseThrow().toString(), job, tables);
            producer.send(
                            new ProducerRecord<>(
                                    registry(), 0, topic.name().getBytes(UTF_8), entry.toBytes()))
                    .get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException | CompletionException | KafkaException e) {
            if (purpose == Purpose.DECLARED) {
                return;
            }
            if (Causes.find(e, RecordTooLargeException.class).isPresent()) {
                warnings.accept(
                        "%s: topic '%s' has too many columns for the list in '%s'. A job that reads one of its tables must declare it."
                                .formatted(topic.declaredAt(), topic.name(), registry()));
                return;
            } else if (Causes.find(e, AuthorizationException.class).isEmpty()) {
                throw new IllegalStateException(e);
            }
            String loss =
                    purpose == Purpose.SERVED
                            ? "'tidemark serve' will not find topic '%s'. Allow it, or give serve"
                                    + " --topic %1$s."
                            : "a connected database will not find topic '%s'. Allow it, or declare"
                                    + " the topic's columns where it is read.";
            warnings.accept(
                    "%s: this job may not write topic '%s', so %s"
                            .formatted(
                                    topic.declaredAt(), registry(), loss.formatted(topic.name())));
        }
    }

    /** Takes a topic's entry out of a list. */
    static void withdraw(Topic list, String topic) {
        try (KafkaProducer<byte[], byte[]> producer = plainProducer(list)) {
            producer.send(new ProducerRecord<>(list.name(), 0, topic.getBytes(UTF_8), null)).get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        }
    }

    /** The user's properties are meant for the transactional writer. */
    private static KafkaProducer<byte[], byte[]> plainProducer(Topic topic) {
        Properties properties = topic.properties(Map.of());
        properties.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        return new KafkaProducer<>(
                properties, new ByteArraySerializer(), new ByteArraySerializer());
    }
}
