package io.tidemark.cli.verify;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.status.Activities;
import io.tidemark.cli.status.CatchUp;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.cli.status.JobReport;
import io.tidemark.cli.status.TableReport;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.state.Mending;
import io.tidemark.merge.verify.Finding;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Has the running jobs of a pipeline mend the targets in which {@code verify} has found
 * differences. A job starts again with the flags that replace those targets' rows.
 */
final class PipelineRepair {
    private static final Duration POLL = Duration.ofMillis(300);
    private static final int FAILURES_TO_GIVE_UP = 3;

    private final JobPlace place;
    private final List<LocalScript> scripts;
    private final Terminal terminal;

    /**
     * The jobs that cannot mend. Those ahead of them would work in vain, or do what was refused.
     */
    private final Set<String> refused = new HashSet<>();

    PipelineRepair(JobPlace place, List<LocalScript> scripts, Terminal terminal) {
        this.place = place;
        this.scripts = scripts;
        this.terminal = terminal;
    }

    /** For a target that was changed by hand, this is enough. Says whether any job has mended. */
    boolean mendWriters(List<TargetReport> faulty) throws InterruptedException {
        return mend(writersOf(faulty), faulty);
    }

    /** For changes that never reached the writers. */
    boolean mendJobsAhead(List<TargetReport> faulty) throws InterruptedException {
        Map<LocalScript, Set<String>> ahead = new LinkedHashMap<>();
        writersOf(faulty).keySet().stream()
                .filter(writer -> !refused.contains(writer.name()))
                .forEach(writer -> addJobsAhead(writer, ahead, new HashSet<>()));
        return mend(ahead, faulty);
    }

    /** Each with the names of its outputs that are to be mended. */
    private Map<LocalScript, Set<String>> writersOf(List<TargetReport> faulty) {
        Map<LocalScript, Set<String>> writers = new LinkedHashMap<>();
        for (LocalScript script : scripts) {
            faulty.stream()
                    .map(TargetReport::target)
                    .filter(target -> target.job().equals(script.name()))
                    .forEach(
                            target ->
                                    writers.computeIfAbsent(script, unused -> new TreeSet<>())
                                            .add(target.output()));
        }
        return writers;
    }

    /** Adds each job behind those that feed it. */
    private void addJobsAhead(
            LocalScript reader, Map<LocalScript, Set<String>> ahead, Set<LocalScript> seen) {
        if (!seen.add(reader)) {
            return;
        }
        for (LocalScript writer : scripts) {
            for (Endpoint output : writer.plan().endpoints()) {
                if (!writer.equals(reader)
                        && reader.plan().endpoints().stream().anyMatch(output::feeds)) {
                    addJobsAhead(writer, ahead, seen);
                    ahead.computeIfAbsent(writer, unused -> new TreeSet<>()).add(output.declared());
                }
            }
        }
    }

    private boolean mend(Map<LocalScript, Set<String>> jobs, List<TargetReport> faulty)
            throws InterruptedException {
        Map<String, Boolean> members = new HashMap<>();
        faulty.forEach(
                report ->
                        members.merge(
                                report.target().member(),
                                report.count(Finding.Kind.EXTRA) > 0,
                                Boolean::logicalOr));
        boolean any = false;
        for (Map.Entry<LocalScript, Set<String>> job : jobs.entrySet()) {
            String name = job.getKey().name();
            if (terminal.isStopping()) {
                break;
            }
            try {
                Optional<Mending> mending = job.getKey().plan().mendingOf(job.getValue(), members);
                if (mending.isEmpty()) {
                    continue;
                }
                terminal.progress(
                        "%s: starts again %s, to mend %s"
                                .formatted(name, mending.get(), String.join(", ", job.getValue())));
                place.mend(name, mending.get(), terminal);
                any = true;
                awaitCatchUp(name);
            } catch (NonRecoverableException | ScriptException e) {
                terminal.warn(
                        "%s cannot mend %s: %s"
                                .formatted(
                                        name,
                                        String.join(", ", job.getValue()),
                                        Causes.describe(e)));
                refused.add(name);
            }
        }
        return any;
    }

    private void awaitCatchUp(String name) throws InterruptedException {
        CatchUp catchUp = new CatchUp();
        Activities activities = new Activities();
        boolean ran = true;
        int failures = 0;
        for (JobReport job = place.running(name);
                !catchUp.isReached(job, 0) && !terminal.awaitStop(POLL);
                job = place.running(name)) {
            boolean runs = job.state().equals(JobReport.RUNNING);
            failures += ran && !runs ? 1 : 0;
            ran = runs;
            if (failures >= FAILURES_TO_GIVE_UP) {
                throw new NonRecoverableException(
                        "it keeps failing: %s. It goes on mending once that cause is gone."
                                .formatted(job.failure()));
            }
            for (TableReport table : job.figures().tables()) {
                if (table.scanning() && table.stopCause() != null) {
                    throw new NonRecoverableException(
                            "table '%s' has stopped, and the mending waits for it: %s"
                                    .formatted(table.name(), table.stopCause()));
                }
            }
            List<String> busy = activities.scans(name, job.figures(), System.currentTimeMillis());
            terminal.showUnderWay(busy.isEmpty() ? List.of(name + ": mending") : busy);
        }
        terminal.showUnderWay(List.of());
    }
}
