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
 * Copies messages to a destination. It commits a group's offsets only after the destination has
 * saved the messages, so a crash loses none.
 */
final class SubscriptionCopier {
    private final Subscription subscription;
    private final LineWriter writer;
    private final Terminal terminal;
    private final boolean commits;
    private final Duration interval;

    private final Map<Integer, Long> position = new HashMap<>();
    private Set<Integer> partitions = Set.of();
    private boolean committed = true;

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
            take(subscription.poll(this::saveAndCommit));
            if (due.isOverdue()) {
                saveAndCommit();
                due = Deadline.fromNow(interval);
            }
        } while (!subscription.hasEnded() && !terminal.awaitStop(Duration.ZERO));
        committed = false;
        saveAndCommit();
        if (!committed) {
            terminal.warn(
                    "the group's offsets could not be stored, so its next member may repeat the"
                            + " last messages.");
        }
    }

    private void take(MessageBatch batch) {
        writer.write(batch.messages());
        committed &= position.entrySet().containsAll(batch.position().entrySet());
        position.putAll(batch.position());
        if (!batch.position().isEmpty() && !batch.position().keySet().equals(partitions)) {
            takeOver(batch.position().keySet());
        }
    }

    /**
     * Saves at once: a reader that starts at the end and crashes must resume from that same end.
     */
    private void takeOver(Set<Integer> assigned) {
        partitions = new TreeSet<>(assigned);
        committed = false;
        saveAndCommit();
        String noun = partitions.size() == 1 ? "partition" : "partitions";
        String numbers = partitions.stream().map(String::valueOf).collect(joining(", "));
        terminal.progress(
                "Reading topic '%s', %s %s.".formatted(subscription.topic().name(), noun, numbers));
    }

    private void saveAndCommit() {
        if (!committed) {
            writer.save(position);
            committed = !commits || subscription.commit(position);
        }
    }
}
