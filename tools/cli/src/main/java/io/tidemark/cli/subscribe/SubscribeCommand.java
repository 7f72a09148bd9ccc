package io.tidemark.cli.subscribe;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.topics.Brokers;
import io.tidemark.cli.topics.ClientOptions;
import io.tidemark.cli.topics.ClientSettings;
import io.tidemark.cli.topics.KafkaSubscription;
import io.tidemark.cli.topics.Subscription;
import io.tidemark.cli.topics.SubscriptionException;
import io.tidemark.cli.topics.SubscriptionRequest;
import io.tidemark.cli.topics.TopicInfo;
import io.tidemark.common.error.NonRecoverableException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidemark subscribe}. */
@Command(name = "subscribe", description = "Prints or stores the changes of a topic.")
public final class SubscribeCommand implements Callable<Integer> {
    /** Larger than Kafka's defaults, which cost a round trip for every few hundred messages. */
    private static final Map<String, String> TUNING =
            Map.of(
                    ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "2000",
                    ConsumerConfig.RECEIVE_BUFFER_CONFIG, "-1");

    private final Terminal terminal;

    @Parameters(paramLabel = "TOPIC", description = "The topic's name.")
    private String topic = "";

    @Mixin private final ClientOptions client = new ClientOptions();

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description =
                    "table, jsonl or csv. Default: table; with --to, csv for a *.csv and else"
                            + " jsonl.")
    private @Nullable OutputFormat output;

    @Option(
            names = "--to",
            paramLabel = "FILE",
            description =
                    "Writes to this file. The same command goes on where it stopped, also after a"
                            + " crash.")
    private @Nullable Path file;

    @Option(names = "--until-end", description = "Stops at the end that the topic has now.")
    private boolean untilEnd;

    public SubscribeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        ClientSettings settings = client.read(terminal);
        SubscriptionRequest asked = settings.request(topic, untilEnd);
        try (Destination destination =
                file == null
                        ? new StandardOutput(terminal.out())
                        : ResumableFile.open(file, topic, format())) {
            SubscriptionRequest request = destination.resume(asked);
            if (settings.throughWebSocket()) {
                copy(new SocketSubscription(settings, request, terminal), destination, settings);
            } else {
                try (Brokers brokers = new Brokers(settings.kafka())) {
                    TopicInfo found = Brokers.find(topic, brokers.topics());
                    copy(
                            new KafkaSubscription(
                                    brokers, found, request, TUNING, this::waitOrFail),
                            destination,
                            settings);
                }
            }
        } catch (SubscriptionException e) {
            throw explain(e);
        }
        return 0;
    }

    /** Someone waits for the end, and had better hear of a failure. */
    private void waitOrFail(SubscriptionException silence) {
        if (untilEnd) {
            throw silence;
        }
        terminal.warn(silence.getMessage() + " Waiting for them ...");
    }

    private RuntimeException explain(SubscriptionException e) {
        return file != null && e.code() == SubscriptionException.Code.POSITION_LOST
                ? new NonRecoverableException(
                        "%s The position of %s is saved beside it, so write to another file."
                                .formatted(e.getMessage(), file))
                : e.forTerminal();
    }

    private void copy(Subscription subscription, Destination destination, ClientSettings settings)
            throws InterruptedException {
        try (subscription) {
            TopicInfo info = subscription.topic();
            Lines lines =
                    format() == OutputFormat.JSONL
                            ? new JsonLines()
                            : new RowLines(
                                    format(),
                                    info.tables(),
                                    settings.withTableName().orElse(info.tables().size() > 1),
                                    destination.header());
            boolean commits = settings.commits();
            Duration interval = destination.saveInterval(settings.commitInterval());
            destination.begin(info);
            try (LineWriter writer = new LineWriter(lines, destination)) {
                new SubscriptionCopier(subscription, writer, commits, interval, terminal).run();
            }
        }
    }

    private OutputFormat format() {
        if (output != null || file == null) {
            return requireNonNullElse(output, OutputFormat.TABLE);
        }
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".csv")
                ? OutputFormat.CSV
                : OutputFormat.JSONL;
    }
}
