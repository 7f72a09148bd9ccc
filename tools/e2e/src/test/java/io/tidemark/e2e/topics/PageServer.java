package io.tidemark.e2e.topics;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.serve.Access;
import io.tidemark.cli.serve.ServedTopics;
import io.tidemark.cli.serve.TopicServer;
import io.tidemark.cli.topics.Brokers;
import io.tidemark.common.script.Secrets;
import io.tidemark.e2e.support.Browser;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestTopic;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** The page's server in this process, with topics of voltages that a test writes without a job. */
final class PageServer implements AutoCloseable {
    private final Set<String> served = ConcurrentHashMap.newKeySet();
    private final String kafka;
    private final Brokers brokers;
    private final TopicServer server;
    private final KafkaProducer<String, String> producer;
    private boolean stopped;

    PageServer(
            Map<String, String> client, @Nullable String token, @Nullable Supplier<JsonNode> status)
            throws Exception {
        kafka = requireNonNull(client.get("bootstrap.servers"));
        brokers = new Brokers(client);
        server =
                TopicServer.start(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        new Access(token, Set.of(), Set.of()),
                        new ServedTopics(brokers, served, new Secrets()),
                        TopicServer.Limits.DEFAULT,
                        status);
        producer =
                new KafkaProducer<>(
                        Map.<String, Object>of("bootstrap.servers", kafka),
                        new StringSerializer(),
                        new StringSerializer());
    }

    PageServer(@Nullable Supplier<JsonNode> status) throws Exception {
        this(Map.of("bootstrap.servers", Servers.kafka()), null, status);
    }

    String url() {
        return server.url();
    }

    Voltages newTopic() throws Exception {
        TestTopic topic = new TestTopic(kafka, Servers.freshName("voltages")).create(1);
        served.add(topic.name());
        return new Voltages(topic.name());
    }

    /** A row for each city and window. Windows are ten minutes long, and count from 08:00. */
    final class Voltages {
        final String name;

        private Voltages(String name) {
            this.name = name;
        }

        String url() {
            return server.url() + "#" + name;
        }

        /** The link to it in the list of topics. */
        String link() {
            return "#topics a[href='#" + name + "']";
        }

        /** Windows whose voltage is the base and their number. */
        Voltages line(String city, int first, int last, double base) {
            IntStream.rangeClosed(first, last).forEach(window -> put(window, city, base + window));
            return this;
        }

        void put(int window, String city, double voltage) {
            send(
                    window,
                    city,
                    "'op':'u','after':{%s,'voltage':%s,'readings':%s}"
                            .formatted(key(window, city), voltage, window));
        }

        void delete(int window, String city) {
            send(
                    window,
                    city,
                    "'op':'d','ts_ms':" + Instant.parse("2025-06-02T12:00:07Z").toEpochMilli());
        }

        private static String key(int window, String city) {
            return "'window_start':'%s:00','location':'%s'"
                    .formatted(
                            LocalDateTime.of(2025, 6, 1, 8, 0)
                                    .plusMinutes(10L * window)
                                    .toString()
                                    .replace('T', ' '),
                            city);
        }

        private void send(int window, String city, String fields) {
            var unused =
                    producer.send(
                            new ProducerRecord<>(name, json(key(window, city)), json(fields)));
        }

        private static String json(String fields) {
            return "{" + fields.replace('\'', '"') + "}";
        }

        /**
         * Returns when the page shows all that was written, so that what follows is highlighted.
         */
        void openIn(Browser browser) {
            producer.flush();
            browser.open(url());
            browser.awaitTexts("#state", "Live");
            // A highlight fades after ten seconds, unless the page's clock stands still.
            browser.evaluate("void (Date.now = (now => () => now)(Date.now()))");
        }
    }

    /** Makes the list of topics fail at once, and not after the ten seconds of a silent broker. */
    void loseKafka() {
        brokers.close();
    }

    void stopServing() throws Exception {
        if (!stopped) {
            stopped = true;
            server.close();
        }
    }

    @Override
    public void close() throws Exception {
        try (brokers) {
            producer.close(Duration.ZERO);
            stopServing();
        }
    }
}
