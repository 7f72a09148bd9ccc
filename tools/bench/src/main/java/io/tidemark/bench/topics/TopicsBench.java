package io.tidemark.bench.topics;

import io.tidemark.cli.local.WorkFolder;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.Ports;
import java.util.Map;

/** Starts a broker, and measures {@code subscribe} and {@code serve} on it. */
public final class TopicsBench {
    private TopicsBench() {}

    /** Gives whether every result was right. */
    public static boolean run(int messages, int rounds) throws Exception {
        try (WorkFolder folder = WorkFolder.temporary();
                KafkaBroker broker = KafkaBroker.start(folder.path(), Ports.free(), Map.of())) {
            ResultTopic large = ResultTopic.fill(broker.address(), "large", messages);
            boolean stored = new SubscribeBench(large).run(rounds);
            ResultTopic small =
                    ResultTopic.fill(broker.address(), "small", Math.max(messages / 200, 100));
            boolean served = new ServeBench(small, large).run(rounds);
            return stored && served;
        }
    }
}
