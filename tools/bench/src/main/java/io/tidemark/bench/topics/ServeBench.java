package io.tidemark.bench.topics;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.median;
import static io.tidemark.bench.support.Figures.whole;

import io.tidemark.bench.support.ResultTable;
import java.io.IOException;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * 200 subscribers read one topic, in turn alone and beside one that reads nothing of a long topic.
 *
 * <p>Each of the 200 must get every message once. The heap is that of the server's live objects.
 */
final class ServeBench {
    private static final int SUBSCRIBERS = 200;

    private record Round(double rate, double busyHeap, double idleHeap, boolean right) {}

    private final HttpClient http = HttpClient.newBuilder().executor(Runnable::run).build();
    private final ResultTopic topic;
    private final ResultTopic backlog;

    ServeBench(ResultTopic topic, ResultTopic backlog) {
        this.topic = topic;
        this.backlog = backlog;
    }

    /** Gives whether every subscriber got every message once. */
    boolean run(int rounds) throws IOException, InterruptedException {
        List<Round> alone = new ArrayList<>();
        List<Round> beside = new ArrayList<>();
        try (ServerChild server =
                new ServerChild(topic.brokers(), List.of(topic.name(), backlog.name()))) {
            // To warm up.
            round(server);
            for (int i = 0; i < rounds; i++) {
                alone.add(round(server));
                try (Subscriber stalled = new Subscriber(http, server.socket(), backlog)) {
                    stalled.subscribe(false);
                    beside.add(round(server));
                }
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%n%d subscribers of %,d messages each, in a heap of 512 MiB, median of %d. The"
                        + " stalled one has %,d unread%n%n",
                SUBSCRIBERS,
                topic.messages(),
                rounds,
                backlog.messages());
        ResultTable report = new ResultTable();
        add(report, "none", alone, alone);
        add(report, "one", beside, alone);
        report.print(
                "stalled",
                "messages/s",
                "of the rate alone",
                "heap while busy, MiB",
                "at the end, MiB");
        return report.allRight();
    }

    private Round round(ServerChild server) throws IOException {
        List<Subscriber> subscribers =
                Stream.generate(() -> new Subscriber(http, server.socket(), topic))
                        .limit(SUBSCRIBERS)
                        .toList();
        try {
            long startNs = System.nanoTime();
            subscribers.forEach(subscriber -> subscriber.subscribe(true));
            subscribers.forEach(Subscriber::awaitFirstMessage);
            double busyHeap = server.heap();
            boolean right = subscribers.stream().allMatch(Subscriber::gotEachOnce);
            double rate =
                    1e9 * SUBSCRIBERS * topic.messages() / (double) (System.nanoTime() - startNs);
            return new Round(rate, busyHeap, server.heap(), right);
        } finally {
            subscribers.forEach(Subscriber::close);
        }
    }

    private static void add(
            ResultTable report, String title, List<Round> rounds, List<Round> alone) {
        report.add(
                rounds.stream().allMatch(Round::right),
                title,
                whole(median(rounds, Round::rate)),
                format("%.2f", median(rounds, Round::rate) / median(alone, Round::rate)),
                format("%.0f", median(rounds, Round::busyHeap)),
                format("%.0f", median(rounds, Round::idleHeap)));
    }
}
