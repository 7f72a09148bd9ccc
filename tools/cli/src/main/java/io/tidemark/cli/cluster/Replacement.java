package io.tidemark.cli.cluster;

import io.tidemark.cli.console.Terminal;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.launch.Submission;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.RepairFlag;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a running job by another submission, through a savepoint, or else starts it again.
 *
 * @param started hears of whichever job runs in the end
 */
record Replacement(
        Launcher launcher, RemoteJob running, Savepoints savepoints, Consumer<RemoteJob> started) {
    /** The job's -D values without those that apply to one restore only. */
    static Map<String, String> lastingDefinitionsOf(Submission old) {
        Map<String, String> all = new LinkedHashMap<>(old.definitions());
        all.keySet().removeIf(key -> RepairFlag.spelt(key).isPresent());
        all.remove(Settings.RESTORE_BEHIND.key());
        return all;
    }

    /** Throws if the edit does not fit the state or the cluster. It leaves the job alone. */
    void check(Submission edited) {
        launcher.cluster()
                .demandSlots(
                        edited.name(),
                        launcher.checkAgainst(running.submission(), edited),
                        running.parallelism());
    }

    /**
     * Returns once the new job has completed a checkpoint.
     *
     * @param keepsState whether the new job starts from the savepoint
     */
    void by(Submission edited, boolean keepsState) {
        Terminal terminal = launcher.terminal();
        Submission old = running.submission();
        String savepoint = savepoints.takeAndStop();
        terminal.progress(old.name() + ": stopped with savepoint " + savepoint);
        try {
            Optional<String> failure =
                    start(edited, keepsState ? savepoint : null, terminal::isStopping);
            if (failure.isEmpty()) {
                return;
            }
            terminal.progress(old.name() + ": the new script failed, so the old one starts again");
            Submission again =
                    new JobJars(launcher.cluster().rest()).has(old.jar())
                            ? old
                            : old.withJar(edited.jar());
            String outcome =
                    start(again, savepoint, () -> false)
                            .map(
                                    second ->
                                            "The old one failed too: "
                                                    + second
                                                    + ". "
                                                    + wayBack(savepoint))
                            .orElse("The old one runs again.");
            throw new NonRecoverableException(
                    "the new script of job '%s' failed: %s. %s"
                            .formatted(old.name(), failure.get(), outcome));
        } catch (FlinkRest.Unanswered e) {
            throw new NonRecoverableException(
                    Causes.describe(e) + " Then see 'tidemark status'. " + wayBack(savepoint));
        }
    }

    private static String wayBack(String savepoint) {
        return "A job that is down resumes by 'tidemark submit' with --from-savepoint " + savepoint;
    }

    /** Returns the cause if the job reaches no checkpoint; it has then committed nothing. */
    private Optional<String> start(
            Submission submission, @Nullable String savepoint, BooleanSupplier interrupted) {
        RemoteJob job;
        try {
            job = launcher.launch(submission, List.of(), savepoint);
        } catch (NonRecoverableException | ScriptException e) {
            return Optional.of(Causes.describe(e).replaceFirst("\\.$", ""));
        }
        Optional<String> failure = launcher.awaitFirstCheckpoint(job, interrupted);
        if (failure.isEmpty()) {
            started.accept(job);
            return failure;
        }
        // If a checkpoint completed while it was cancelled, the savepoint is behind the sinks.
        Optional<RemoteJob.Saved> saved = job.finallySaved();
        return saved.isEmpty() ? failure : start(submission, saved.get().path(), () -> false);
    }
}
