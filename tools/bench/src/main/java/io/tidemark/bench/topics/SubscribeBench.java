package io.tidemark.bench.topics;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.median;
import static io.tidemark.bench.support.Figures.whole;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.bench.support.ResultTable;
import io.tidemark.cli.Tidemark;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Times {@code subscribe --to} beside a consumer that only counts, each from its start to its end.
 *
 * <p>The consumer has the same settings. Unlike it, {@code subscribe} syncs its file, and parses
 * each message: to check that it is one JSON object, or to find its columns. Each file must hold
 * every message once.
 */
final class SubscribeBench {
    private static final String BARE = "bare consumer";
    private static final Pattern ID = Pattern.compile("(?:^\\+I,|\"after\":\\{\"id\":)(\\d+),");

    private final ResultTopic topic;
    private final Map<String, List<Double>> rates = new LinkedHashMap<>();
    private boolean right = true;

    SubscribeBench(ResultTopic topic) {
        this.topic = topic;
    }

    /** Gives whether every file held every message once. */
    boolean run(int rounds) throws IOException {
        for (int round = 0; round <= rounds; round++) {
            if (round == 1) {
                // The first round warmed up.
                rates.clear();
            }
            consume();
            subscribe("jsonl");
            subscribe("csv");
        }
        System.out.printf(
                Locale.ROOT, "%nReading %,d messages, median of %d%n%n", topic.messages(), rounds);
        double bare = median(requireNonNull(rates.get(BARE)), Double::doubleValue);
        ResultTable report = new ResultTable();
        for (Map.Entry<String, List<Double>> reader : rates.entrySet()) {
            List<Double> laps = reader.getValue();
            double rate = median(laps, Double::doubleValue);
            report.add(
                    right,
                    reader.getKey(),
                    whole(rate),
                    whole(Collections.min(laps)),
                    whole(Collections.max(laps)),
                    format("%.2f", rate / bare));
        }
        report.print("reader", "messages/s", "slowest", "fastest", "of the bare rate");
        return right;
    }

    /** With the settings that {@code subscribe} has. */
    private void consume() {
        long startNs = System.nanoTime();
        Map<String, Object> config =
                Map.of(
                        "bootstrap.servers",
                        topic.brokers(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "max.poll.records",
                        2_000,
                        "receive.buffer.bytes",
                        -1);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(
                        config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(
                    IntStream.range(0, ResultTopic.PARTITIONS)
                            .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                            .toList());
            for (int count = 0; count < topic.messages(); ) {
                count += consumer.poll(Duration.ofMillis(100)).count();
            }
            note(BARE, startNs);
        }
    }

    private void subscribe(String format) throws IOException {
        try (WorkFolder folder = WorkFolder.temporary()) {
            Path file = folder.path().resolve("out");
            PrintStream quiet = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
            long startNs = System.nanoTime();
            int status =
                    Tidemark.execute(
                            new Terminal(quiet, quiet),
                            "subscribe",
                            topic.name(),
                            "-D",
                            "bootstrap.servers=" + topic.brokers(),
                            "--until-end",
                            "--output",
                            format,
                            "--to",
                            file.toString());
            note("subscribe, " + format, startNs);
            right &= status == 0 && holdsEachOnce(file);
        }
    }

    private boolean holdsEachOnce(Path file) throws IOException {
        BitSet seen = new BitSet();
        try (Stream<String> lines = Files.lines(file)) {
            lines.map(ID::matcher)
                    .filter(Matcher::find)
                    .forEach(
                            id -> {
                                int number = Integer.parseInt(id.group(1));
                                right &= !seen.get(number);
                                seen.set(number);
                            });
        }
        return seen.nextClearBit(0) == topic.messages();
    }

    private void note(String reader, long startNs) {
        rates.computeIfAbsent(reader, unused -> new ArrayList<>())
                .add(topic.messages() * 1e9 / (double) (System.nanoTime() - startNs));
    }
}
