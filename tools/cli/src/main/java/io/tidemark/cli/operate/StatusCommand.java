package io.tidemark.cli.operate;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.StateFolder;
import io.tidemark.cli.options.DefineOption;
import io.tidemark.cli.options.JobArgument;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.cli.status.JobReport;
import io.tidemark.cli.status.PipelineReport;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidemark status}. */
@Command(
        name = "status",
        description = {
            "Shows each job's state, last checkpoint, lag, clock, late and rejected rows, and the"
                    + " log that its slot holds back.",
            "It also shows the scans of captured tables, and why a table has stopped.",
            "Without a name, it shows all jobs. It exits with 1 unless each has finished, or runs"
                    + " with no table stopped."
        })
public final class StatusCommand implements Callable<Integer> {
    private enum Format {
        TABLE,
        JSON,
        JSONL
    }

    private final Terminal terminal;

    @Parameters(arity = "0..*", paramLabel = "JOB", description = JobArgument.DESCRIPTION)
    private List<String> jobs = new ArrayList<>();

    @Mixin private final DefineOption definitions = new DefineOption();
    @Mixin private final PlaceOption where = new PlaceOption();

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description = "table (default), json or jsonl.")
    private Format output = Format.TABLE;

    public StatusCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        JobPlace place = where.require();
        Map<String, Path> scripts = new HashMap<>();
        Set<String> names = new LinkedHashSet<>();
        for (String job : jobs) {
            if (JobArgument.isScript(job)) {
                String name = where.nameOf(Path.of(job), definitions.values(), terminal.secrets());
                names.add(name);
                scripts.put(name, Path.of(job));
            } else {
                names.add(job);
            }
        }
        List<JobReport> reports =
                (names.isEmpty() ? place.names() : names)
                        .stream()
                                .map(place::report)
                                .map(job -> withHeldLog(job, scripts.get(job.name())))
                                .toList();
        if (reports.isEmpty() && place instanceof StateFolder folder) {
            throw new NonRecoverableException(
                    "%s has no job. Give --state what 'tidemark run' was given."
                            .formatted(folder.root()));
        }
        PipelineReport all = new PipelineReport(reports, Instant.now());
        switch (output) {
            case TABLE -> {
                all.upstreamFirst().printTable(terminal.out());
                reports.forEach(job -> explain(job, scripts.containsKey(job.name())));
            }
            case JSON -> terminal.out().println(all.toJson().toPrettyString());
            case JSONL -> all.toJson().forEach(terminal.out()::println);
        }
        return reports.stream().allMatch(JobReport::isWell) ? 0 : 1;
    }

    /** A job that has ended measures nothing, and that is when its slot holds back the most. */
    private JobReport withHeldLog(JobReport job, @Nullable Path script) {
        boolean readsOnlyTopics =
                !job.reads().isEmpty()
                        && job.reads().stream().allMatch(link -> link.kind().equals("topic"));
        if (script == null || !job.hasEnded() || readsOnlyTopics) {
            return job;
        }
        try {
            OptionalLong held =
                    where
                            .plan(List.of(script), definitions.values(), terminal.secrets())
                            .get(0)
                            .plan()
                            .footprints()
                            .stream()
                            .flatMapToLong(footprint -> footprint.heldLogBytes().stream())
                            .reduce(Long::sum);
            return job.with(
                    job.state(),
                    job.figures().withLogHeld(held.isPresent() ? held.getAsLong() : null));
        } catch (NonRecoverableException | ScriptException e) {
            terminal.warn(
                    "the log that "
                            + job.name()
                            + " holds back was not measured: "
                            + Causes.describe(e));
            return job;
        }
    }

    private void explain(JobReport job, boolean hasScript) {
        if (job.failure() != null) {
            terminal.warn("the last failure of " + job.name() + ": " + job.failure());
        }
        if (job.state().equals(JobReport.UNREACHABLE)) {
            terminal.warn(
                    "the process of "
                            + job.name()
                            + " is there, but does not report. It may be frozen, or of an earlier"
                            + " release.");
        } else if (job.hasEnded() && job.figures().logHeldBytes() != null) {
            terminal.warn(
                    "PostgreSQL keeps its log for %s until that runs again, or 'tidemark remove' removes it.%s"
                            .formatted(
                                    job.name(),
                                    hasScript
                                            ? ""
                                            : " The figure is from its last run; name its script"
                                                    + " for today's."));
        }
    }
}
