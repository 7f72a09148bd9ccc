package io.tidemark.cli.subscribe;

import static java.util.stream.Collectors.joining;

import io.tidemark.cli.Terminal;
import io.tidemark.cli.topics.Batch;
import io.tidemark.cli.topics.ClientSettings;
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
final class Copy {
    private final Subscription subscription;
    private final Lines lines;
    private final Destination destination;
    private final Terminal terminal;
    private final boolean commits;
    private final Duration interval;
    private final LineBuffer buffer = new LineBuffer();
    private final Map<Integer, Long> position = new HashMap<>();
    private Set<Integer> partitions = Set.of();
    private boolean settled = true;

    Copy(
            Subscription subscription,
            Lines lines,
            Destination destination,
            ClientSettings settings,
            Terminal terminal) {
        this.subscription = subscription;
        this.lines = lines;
        this.destination = destination;
        this.terminal = terminal;
        this.commits = settings.commits();
        this.interval = destination.saveInterval(settings.commitInterval());
    }

    void run() throws InterruptedException {
        destination.begin(subscription.topic());
        lines.begin(buffer);
        destination.write(buffer);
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

    private void take(Batch batch) {
        for (Batch.Message message : batch.messages()) {
            lines.write(message, buffer);
        }
        destination.write(buffer);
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
            destination.save(position, lines.header());
            settled = !commits || subscription.commit(position);
        }
    }
}
