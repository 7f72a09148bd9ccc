package io.tidemark.bench.support;

import static java.util.stream.Collectors.toMap;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Creates topics that can be written at once. */
public final class EmptyTopic {
    private static final int PATIENCE_SECONDS = 60;

    private EmptyTopic() {}

    public static void create(
            String brokers, String name, int partitions, Map<String, String> config)
            throws InterruptedException, ExecutionException {
        Map<TopicPartition, OffsetSpec> ends =
                IntStream.range(0, partitions)
                        .mapToObj(partition -> new TopicPartition(name, partition))
                        .collect(toMap(partition -> partition, partition -> OffsetSpec.latest()));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", brokers))) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)))
                    .all()
                    .get();
            Instant deadline = Instant.now().plusSeconds(PATIENCE_SECONDS);
            while (true) {
                try {
                    // Answered once the broker leads the partitions. A producer that starts earlier
                    // can lose its first batch.
                    admin.listOffsets(ends).all().get();
                    return;
                } catch (ExecutionException e) {
                    if (!(e.getCause() instanceof RetriableException)
                            || Instant.now().isAfter(deadline)) {
                        throw e;
                    }
                }
            }
        }
    }
}
