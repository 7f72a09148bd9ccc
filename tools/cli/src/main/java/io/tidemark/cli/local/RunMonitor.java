package io.tidemark.cli.local;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.status.JobReport;
import io.tidemark.cli.status.RunProgress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Samples the jobs of a run in a thread of its own, so that they report while one is being stopped.
 */
final class RunMonitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunMonitor.class);
    private static final Duration BUSY_PERIOD = Duration.ofMillis(250);

    /** Once all have caught up, only every so many samples is taken. */
    private static final int CALM_STRIDE = 4;

    private final List<HostedJob> jobs = new CopyOnWriteArrayList<>();
    private final Terminal terminal;
    private final RunProgress progress;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(
                    new ExecutorThreadFactory("tidemark-monitor"));
    private final int expected;
    private int samplesToSkip;

    /** Progress shows once so many jobs have been added, since a later one may feed an earlier. */
    RunMonitor(int expected, Terminal terminal) {
        this.expected = expected;
        this.terminal = terminal;
        this.progress = new RunProgress(terminal, System.currentTimeMillis());
        var unused =
                timer.scheduleWithFixedDelay(
                        this::sample, 0, BUSY_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    void add(HostedJob job) {
        jobs.add(job);
    }

    private void sample() {
        if (samplesToSkip-- > 0) {
            return;
        }
        try {
            List<JobReport> reports = jobs.stream().map(HostedJob::sample).toList();
            if (reports.size() < expected) {
                return;
            }
            progress.show(reports, System.currentTimeMillis());
            samplesToSkip = reports.stream().allMatch(progress::hasCaughtUp) ? CALM_STRIDE - 1 : 0;
            for (int i = 0; i < reports.size(); i++) {
                if (progress.awaitsCheckpoints(reports.get(i))) {
                    jobs.get(i).job().hurry();
                }
            }
        } catch (RuntimeException e) {
            // A gauge of a task that is just closing may fail, and the next sample is near.
            LOG.debug("A sample has failed.", e);
        }
    }

    @Override
    public void close() throws InterruptedException {
        timer.shutdown();
        var unused = timer.awaitTermination(10, TimeUnit.SECONDS);
        terminal.showUnderWay(List.of());
    }
}
