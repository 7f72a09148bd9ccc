package io.tidemark.cli.subscribe;

import static java.util.stream.Collectors.joining;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.topics.MessageBatch;
import io.tidemark.cli.topics.Subscription;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.common.time.Deadline;

/**
 * Moves messages to a destination. A group is told of a message only after that has it for good.
 */
final class SubscriptionCopier {
    private final Subscription subscription;
    private final LineWriter writer;
    private final Terminal terminal;
    private final boolean commits;
    private final Duration interval;

    private final Map<Integer, Long> position = new HashMap<>();
    private Set<Integer> partitions = Set.of();
    private boolean settled = true;

    SubscriptionCopier(
            Subscription subscription,
            LineWriter writer,
            boolean commits,
            Duration interval,
            Terminal terminal) {
        this.subscription = subscription;
        this.writer = writer;
        this.terminal = terminal;
        this.commits = commits;
        this.interval = interval;
    }

    void run() throws InterruptedException {

        Deadline due = Deadline.fromNow(interval);
        // At least once, since even an empty batch tells where the next run must start.
        do {
            take(subscription.poll(this::settle));
            if (due.isOverdue()) {
                settle();
                due = Deadline.fromNow(interval);
            }
        } while (!subscription.hasEnded() && !terminal.awaitStop(Duration.ZERO));
        settled = false;
        settle();
        if (!settled) {
            terminal.warn(
                    "the group's offsets could not be stored, so its next member may repeat the"
                            + " last messages.");
        }
    }

    private void take(MessageBatch batch) {
        writer.write(batch.messages());
        settled &= position.entrySet().containsAll(batch.position().entrySet());
        position.putAll(batch.position());
        if (!batch.position().isEmpty() && !batch.position().keySet().equals(partitions)) {
            takeOver(batch.position().keySet());
        }
    }

    /** Saves at once, or a reader that starts at the end and crashes would start at a later one. */
    private void takeOver(Set<Integer> assigned) {
        partitions = new TreeSet<>(assigned);
        settled = false;
        settle();
        terminal.progress(
                "Reading topic '"
                        + subscription.topic().name()
                        + "', "
                        + (partitions.size() == 1 ? "partition " : "partitions ")
                        + partitions.stream().map(String::valueOf).collect(joining(", "))
                        + ".");
    }

    private void settle() {
        if (!settled) {
            writer.save(position);
            settled = !commits || subscription.commit(position);
        }
    }
}
