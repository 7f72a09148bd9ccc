package io.tidemark.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** One Kafka node in this process, which is both broker and controller. */
public final class KafkaBroker implements AutoCloseable {
    /** Fixed, so that a folder can be opened again. */
    private static final String CLUSTER_ID = "dGlkZW1hcmstc2FuZGJveA";

    private final KafkaRaftServer server;
    private final String address;

    private KafkaBroker(KafkaRaftServer server, String address) {
        this.server = server;
        this.address = address;
    }

    /** Clients use the listener that is named PLAINTEXT, whatever protocol the settings give it. */
    public static KafkaBroker start(Path folder, int port, Map<String, String> settings)
            throws IOException {
        String address = Sandbox.HOST + ":" + port;
        String controller = Sandbox.HOST + ":" + Ports.free();
        String data = Files.createDirectories(folder).toAbsolutePath().toString();
        Properties config = new Properties();
        config.setProperty("node.id", "1");
        config.setProperty("process.roles", "broker,controller");
        config.setProperty("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
        config.setProperty("controller.listener.names", "CONTROLLER");
        config.setProperty("controller.quorum.voters", "1@" + controller);
        config.setProperty("log.dirs", data);
        config.setProperty("group.initial.rebalance.delay.ms", "0");
        config.setProperty("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
        config.setProperty("log.cleaner.backoff.ms", "1000");
        for (String single :
                List.of(
                        "offsets.topic.replication.factor",
                        "offsets.topic.num.partitions",
                        "transaction.state.log.replication.factor",
                        "transaction.state.log.min.isr",
                        "transaction.state.log.num.partitions")) {
            config.setProperty(single, "1");
        }
        config.putAll(settings);
        format(data);
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(config), Time.SYSTEM);
        server.startup();
        return new KafkaBroker(server, address);
    }

    private static void format(String data) throws IOException {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(1)
                    .setClusterId(CLUSTER_ID)
                    .setDirectories(List.of(data))
                    .setMetadataLogDirectory(data)
                    .setControllerListenerName("CONTROLLER")
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setIgnoreFormatted(true)
                    .run();
        } catch (Exception e) {
            throw new IOException("cannot prepare Kafka's folder " + data, e);
        }
    }

    public String address() {
        return address;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
