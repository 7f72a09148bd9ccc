package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.runtime.OwnEpochs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTransactionsResult;
import org.apache.kafka.clients.admin.FenceProducersResult;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/**
 * Tells a writer that a newer instance of its job has started. Kafka's own fencing does not:
 * Flink's sink takes a new epoch at each checkpoint, so an instance that wakes from a pause would
 * win its transactional ids back. Each partition therefore has one more id, which never writes, and
 * whose epoch only a start raises.
 */
final class PartitionFencing {
    private record Epoch(long producer, int number) {
        /** An id that the brokers had forgotten gets another producer, which counts from zero. */
        String sink(String id) {
            return id + "/" + producer;
        }
    }

    private final Admin admin;
    private final OwnEpochs own;
    private final Map<String, Epoch> held = new HashMap<>();

    /** Claims the partitions, unless a newer instance has done so since this job did. */
    PartitionFencing(Admin admin, TopicWriterSpec spec, List<Integer> partitions, OwnEpochs own) {
        this.admin = admin;
        this.own = own;
        List<String> ids =
                partitions.stream()
                        .map(partition -> spec.writer() + "-owner-" + partition)
                        .toList();
        DescribeTransactionsResult found = admin.describeTransactions(ids);
        for (String id : ids) {
            try {
                Epoch now = epochOf(Topic.await(found.description(id)));
                if (!own.mayRaise(now.sink(id), now.number())) {
                    throw spec.superseded();
                }
            } catch (CompletionException e) {
                if (!(e.getCause() instanceof TransactionalIdNotFoundException)) {
                    throw e;
                }
            }
        }
        claim(ids);
    }

    private void claim(List<String> ids) {
        FenceProducersResult claimed = admin.fenceProducers(ids);
        for (String id : ids) {
            Epoch epoch =
                    new Epoch(
                            Topic.await(claimed.producerId(id)), Topic.await(claimed.epochId(id)));
            held.put(id, epoch);
            own.note(epoch.sink(id), epoch.number());
        }
    }

    boolean areLost() {
        Map<String, TransactionDescription> now;
        try {
            now = Topic.await(admin.describeTransactions(held.keySet()).all());
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof TransactionalIdNotFoundException)) {
                throw e;
            }
            // Brokers forget an id that nobody has claimed for a week.
            claim(List.copyOf(held.keySet()));
            return false;
        }
        return now.entrySet().stream()
                .anyMatch(id -> !epochOf(id.getValue()).equals(held.get(id.getKey())));
    }

    private static Epoch epochOf(TransactionDescription id) {
        return new Epoch(id.producerId(), id.producerEpoch());
    }
}
