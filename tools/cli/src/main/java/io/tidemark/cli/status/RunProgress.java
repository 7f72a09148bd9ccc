package io.tidemark.cli.status;

import io.tidemark.cli.console.Terminal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Shows how far the jobs of a run are, and says once for each when it has caught up. A job that
 * reads another's topic does so only after that one.
 */
public final class RunProgress {
    /** Input that ends sooner needs no progress. */
    private static final long QUIET_MS = 3_000;

    private final Terminal terminal;
    private final long startMs;
    private final Activities activities = new Activities();

    /** By the id of each job's run, which a repair changes. */
    private final Map<String, CatchUp> catchUps = new HashMap<>();

    private final Map<String, Long> caughtUpMs = new HashMap<>();

    public RunProgress(Terminal terminal, long startMs) {
        this.terminal = terminal;
        this.startMs = startMs;
    }

    public boolean hasCaughtUp(JobReport job) {
        return job.hasEnded() || caughtUpMs.containsKey(job.id());
    }

    /** Whether only a few more checkpoints are needed to tell. */
    public boolean awaitsCheckpoints(JobReport job) {
        return !hasCaughtUp(job)
                && catchUps.containsKey(job.id())
                && catchUps.get(job.id()).isCommitting();
    }

    public void show(List<JobReport> jobs, long nowMs) {
        List<String> underWay = new ArrayList<>();
        for (JobReport job : jobs) {
            if (!hasCaughtUp(job) && isReached(job, jobs)) {
                caughtUpMs.put(job.id(), nowMs);
                long stopped =
                        job.figures().tables().stream().filter(TableReport::isStopped).count();
                terminal.progress(
                        job.name()
                                + ": caught up"
                                + (stopped > 0
                                        ? ", but for " + Amounts.count(stopped, "stopped table")
                                        : ""));
            }
            underWay.addAll(
                    hasCaughtUp(job) || nowMs < startMs + QUIET_MS
                            ? activities.scans(job.name(), job.figures(), nowMs)
                            : activities.all(job.name(), job.figures(), nowMs));
        }
        terminal.showUnderWay(underWay);
    }

    private boolean isReached(JobReport job, List<JobReport> jobs) {
        long dueMs = 0;
        for (JobReport writer : jobs) {
            // Jobs in a ring would wait for ever, and a stock connector never tells.
            if (writer.feeds(job)
                    && !leadsTo(job, writer, jobs, new HashSet<>())
                    && !cannotTell(writer)) {
                dueMs = Math.max(dueMs, timeOf(writer));
            }
        }
        return catchUps.computeIfAbsent(job.id(), unused -> new CatchUp()).isReached(job, dueMs);
    }

    private static boolean leadsTo(
            JobReport from, JobReport to, List<JobReport> jobs, Set<String> seen) {
        return from.feeds(to)
                || (seen.add(from.name())
                        && jobs.stream()
                                .filter(from::feeds)
                                .anyMatch(next -> leadsTo(next, to, jobs, seen)));
    }

    /** One that reads only files ends instead. */
    private static boolean cannotTell(JobReport job) {
        return !job.hasEnded() && job.reads().isEmpty();
    }

    private long timeOf(JobReport writer) {
        return writer.hasEnded()
                ? caughtUpMs.computeIfAbsent(writer.id(), unused -> System.currentTimeMillis())
                : caughtUpMs.getOrDefault(writer.id(), Long.MAX_VALUE);
    }
}
