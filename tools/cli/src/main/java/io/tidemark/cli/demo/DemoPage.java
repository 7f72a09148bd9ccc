package io.tidemark.cli.demo;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.serve.Access;
import io.tidemark.cli.serve.ServedTopics;
import io.tidemark.cli.serve.StatusFeed;
import io.tidemark.cli.serve.TopicServer;
import io.tidemark.cli.topics.Brokers;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.CommonClientConfigs;

/** What {@code tidemark serve} does, for the demo's own broker. */
record DemoPage(Brokers brokers, TopicServer server) implements AutoCloseable {
    static DemoPage start(String kafka, LocalJobs jobs, Terminal terminal) throws Exception {
        Brokers brokers = new Brokers(Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, kafka));
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Access access = new Access(null, Set.of(), Set.of());
        ServedTopics topics = new ServedTopics(brokers, Set.of(), terminal.secrets());
        TopicServer server =
                TopicServer.start(
                        address,
                        access,
                        topics,
                        TopicServer.Limits.DEFAULT,
                        new StatusFeed(jobs::reports));
        DemoPage page = new DemoPage(brokers, server);
        terminal.out().println("The live page is at " + page.url());
        return page;
    }

    /** It opens on a chart. */
    String url() {
        return server.url() + "#city_voltage";
    }

    @Override
    public void close() throws Exception {
        try (brokers) {
            server.close();
        }
    }
}
