package io.tidemark.cli.verify;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.operate.PlaceOption;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.cli.options.TimeOption;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.status.JobPlace;
import io.tidemark.merge.verify.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark verify}. */
@Command(
        name = "verify",
        description = {
            "Recomputes each 'merge' table from its source, and lists the rows that differ.",
            "Name all scripts of the pipeline. The jobs may keep running. Without --repair it"
                    + " changes nothing."
        })
public final class VerifyCommand implements Callable<Integer> {
    /** Each job holds a change back until its checkpoint, which is by default every ten seconds. */
    private static final Duration SETTLING_PER_SCRIPT = Duration.ofSeconds(15);

    private static final List<String> COLUMNS =
            List.of("table", "fault", "key", "expected", "found");

    private final Terminal terminal;

    @Mixin private final ScriptArguments scripts = new ScriptArguments();

    @Option(
            names = "--settle",
            paramLabel = "TIME",
            description =
                    "How long a change may take to reach a target. Default: 15 s for each"
                            + " script.")
    private @Nullable String settle;

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description = "How the faults are printed: table (default), jsonl or csv.")
    private OutputFormat output = OutputFormat.TABLE;

    @Option(
            names = "--repair",
            description =
                    "Has the running jobs mend what differs, and looks again. It needs --state or"
                            + " --cluster.")
    private boolean repair;

    @Mixin private final PlaceOption where = new PlaceOption();

    public VerifyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        Duration settling =
                settle == null
                        ? SETTLING_PER_SCRIPT.multipliedBy(scripts.files().size())
                        : TimeOption.read("--settle", settle);
        Optional<JobPlace> place = repair ? Optional.of(where.require()) : Optional.empty();
        place.ifPresent(
                found -> where.namesOf(scripts, terminal.secrets()).forEach(found::running));
        List<LocalScript> planned =
                LocalScript.planAll(
                        scripts.files(), scripts.definitions(), null, terminal.secrets());
        boolean keepsOpen = !planned.stream().allMatch(LocalScript::ends);
        Optional<List<TargetReport>> reports = judge(keepsOpen, settling);
        if (place.isPresent()) {
            PipelineRepair jobs = new PipelineRepair(place.get(), planned, terminal);
            List<TargetReport> faulty = faultyIn(reports);
            faulty.forEach(report -> terminal.progress(report.summary()));
            if (jobs.mendWriters(faulty)) {
                reports = lookAgain(keepsOpen, settling);
            }
            if (jobs.mendJobsAhead(faultyIn(reports))) {
                reports = lookAgain(keepsOpen, settling);
            }
        }
        return reports.map(this::report).orElse(Terminal.INTERRUPTED);
    }

    private static List<TargetReport> faultyIn(Optional<List<TargetReport>> reports) {
        return reports.stream()
                .flatMap(List::stream)
                .filter(report -> report.differences() > 0)
                .toList();
    }

    private Optional<List<TargetReport>> lookAgain(boolean keepsOpen, Duration settling)
            throws Exception {
        terminal.progress("Looking again ...");
        return terminal.isStopping() ? Optional.empty() : judge(keepsOpen, settling);
    }

    /** Empty after Ctrl-C. */
    private Optional<List<TargetReport>> judge(boolean keepsOpen, Duration settling)
            throws Exception {
        Optional<List<TargetReport>> reports = verify(keepsOpen, List.of());
        // Most changes in flight arrive soon, so try again after a tenth of the wait.
        for (Duration pause :
                settling.isZero()
                        ? List.<Duration>of()
                        : List.of(settling.dividedBy(10), settling.minus(settling.dividedBy(10)))) {
            if (reports.isPresent() && faultsIn(reports.get()) > 0) {
                terminal.progress(
                        String.format(
                                Locale.ROOT,
                                "%,d differ, and may be in flight. Looking again in %.1f s ...",
                                faultsIn(reports.get()),
                                pause.toMillis() / 1e3));
                reports =
                        terminal.awaitStop(pause)
                                ? Optional.empty()
                                : verify(keepsOpen, reports.get());
            }
        }
        return reports;
    }

    private Optional<List<TargetReport>> verify(boolean keepsOpen, List<TargetReport> earlier)
            throws Exception {
        return new VerificationRun(scripts.files(), scripts.definitions(), keepsOpen, terminal)
                .execute(earlier);
    }

    private static long faultsIn(List<TargetReport> reports) {
        return reports.stream().mapToLong(TargetReport::differences).sum();
    }

    private int report(List<TargetReport> reports) {
        List<List<String>> rows = new ArrayList<>();
        for (TargetReport report : reports) {
            String table = report.target().title();
            for (Finding fault : report.faults()) {
                String kind = fault.kind().name().toLowerCase(Locale.ROOT);
                rows.add(List.of(table, kind, fault.key(), fault.expected(), fault.found()));
            }
        }
        if (!rows.isEmpty()) {
            try (OutputFormat.TextRows out = output.open(COLUMNS, terminal.out())) {
                rows.forEach(out::add);
            }
        }
        for (TargetReport report : reports) {
            terminal.progress(report.summary());
            if (report.hasJudgedNothing()) {
                terminal.warn(
                        "no row of "
                                + report.target().title()
                                + " could be judged, so it may be wholly wrong.");
            }
        }
        if (!repair && faultsIn(reports) > 0) {
            terminal.progress(
                    "To have the running jobs mend that, add --repair, with --state or --cluster.");
        }
        if (reports.stream().anyMatch(report -> report.count(Finding.Kind.REJECTED) > 0)) {
            terminal.progress(
                    "A rejected row is rejected again by any repair. Correct it at its source, or"
                            + " change the script so that it is read or left out.");
        }
        return rows.isEmpty() ? 0 : 1;
    }
}
