package io.tidemark.cli.local;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.cli.status.JobReport;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.state.Mending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The jobs of {@code --state}, as another process sees them. */
public record StateFolder(Path root) implements JobPlace {
    /** A run reports every second. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(15);

    private static final Duration POLL = Duration.ofMillis(200);

    private Path folderOf(String name) {
        return SavedState.of(root, name).folder();
    }

    @Override
    public List<String> names() {
        try (Stream<Path> folders = Files.list(root)) {
            return folders.map(SavedState::new)
                    .filter(SavedState::isOfJob)
                    .map(SavedState::jobName)
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "%s is no folder that this user can read, so no job is known there. Give --state what 'tidemark run' was given."
                            .formatted(root));
        }
    }

    @Override
    public JobReport report(String name) {
        List<String> known = names();
        if (!known.contains(name)) {
            throw new NonRecoverableException(
                    "%s has no job '%s'. %s"
                            .formatted(
                                    root,
                                    name,
                                    known.isEmpty()
                                            ? "Give --state what 'tidemark run' was given."
                                            : "It has: " + String.join(", ", known) + "."));
        }
        // The lock first, so that a run which ends in between has left its last word.
        boolean runs = runs(name);
        Mailbox.Status last = new Mailbox(folderOf(name)).status().orElse(null);
        if (last == null) {
            return JobReport.of(name, runs ? JobReport.UNREACHABLE : JobReport.STOPPED);
        }
        JobReport job = last.job();
        if (job.hasEnded()
                || (runs
                        && System.currentTimeMillis()
                                < last.timeMs() + LONGEST_SILENCE.toMillis())) {
            return job;
        }
        return job.with(runs ? JobReport.UNREACHABLE : JobReport.KILLED, job.figures().lasting());
    }

    @Override
    public boolean runs(String name) {
        return WorkFolder.isLocked(folderOf(name));
    }

    @Override
    public void mend(String name, Mending mending, Terminal terminal) throws InterruptedException {
        Mailbox mailbox = new Mailbox(folderOf(name));
        String id = UUID.randomUUID().toString();
        mailbox.post(new Mailbox.Request(id, mending));
        try {
            while (!terminal.awaitStop(POLL)) {
                Mailbox.Answer answer =
                        mailbox.answer().filter(found -> found.id().equals(id)).orElse(null);
                if (answer == null) {
                    var unused = running(name);
                } else if (answer.refusal() == null) {
                    return;
                } else {
                    throw new NonRecoverableException(answer.refusal());
                }
            }
        } finally {
            var unused = mailbox.dropRequest();
        }
    }

    @Override
    public List<Leftover> stateOf(String name) {
        SavedState state = SavedState.of(root, name);
        return state.isOfJob()
                ? List.of(
                        Leftover.removable(
                                "this machine",
                                "state, log and rejects in " + state.folder(),
                                () -> remove(state.folder())))
                : List.of();
    }

    private static void remove(Path folder) {
        try (WorkFolder locked = WorkFolder.locked(folder)) {
            FileUtils.deleteDirectory(locked.path().toFile());
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "cannot delete %s: %s. Run the command as its owner."
                            .formatted(folder, Causes.describe(e)));
        }
    }
}
