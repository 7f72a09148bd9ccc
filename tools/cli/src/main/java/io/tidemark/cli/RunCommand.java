package io.tidemark.cli;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalJobs;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.options.RepairOptions;
import io.tidemark.cli.options.SavepointFormat;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.cli.output.OutputFormat;
import io.tidemark.cli.output.SelectPrinter;
import io.tidemark.common.plan.RollUps;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.state.RepairRequests;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark run}. */
@Command(
        name = "run",
        description = {
            "Runs each script as its own job on an embedded Flink cluster.",
            "A SELECT prints its final table if its input ends, and else its changes."
        })
final class RunCommand implements Callable<Integer> {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Terminal terminal;

    @Mixin private final ScriptArguments scripts = new ScriptArguments();
    @Mixin private final RepairOptions repairs = new RepairOptions();
    @Mixin private final SavepointFormat format = new SavepointFormat();

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description =
                    "Keeps state here. Ctrl-C takes a savepoint, and the same command resumes, also"
                            + " after a crash.")
    private @Nullable Path state;

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description = "How a SELECT is printed: table (default), jsonl or csv.")
    private OutputFormat output = OutputFormat.TABLE;

    RunCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        Map<String, String> definitions = repairs.addedTo(scripts.definitions());
        List<LocalScript> planned =
                terminal.awaitTopics(
                                () ->
                                        LocalScript.planAll(
                                                scripts.files(),
                                                definitions,
                                                state,
                                                terminal.secrets()))
                        .orElse(null);
        if (planned == null) {
            return Terminal.INTERRUPTED;
        }
        RepairRequests.demandKnown(
                planned.stream().map(script -> script.plan().repairs()).toList());
        RollUps.demandFit(planned.stream().map(LocalScript::plan).toList());

        planned.forEach(
                script ->
                        script.plan()
                                .listings()
                                .forEach(
                                        listing ->
                                                output.print(
                                                        listing,
                                                        terminal.secrets(),
                                                        terminal.out())));
        if (planned.stream()
                .allMatch(
                        script ->
                                !script.plan().hasWork() && !script.plan().listings().isEmpty())) {
            return 0;
        }
        for (LocalScript script : planned) {
            script.plan().demandWork();
            script.demandFlagsFitFreshStart();
        }
        List<LocalScript> prepared = LocalJobs.prepare(planned, terminal);
        List<SelectPrinter> printers = new ArrayList<>();
        for (LocalScript script : prepared) {
            for (ScriptPlan.Selection selection : script.plan().selections()) {
                printers.add(new SelectPrinter(script, selection, output, terminal));
            }
        }
        try (LocalJobs jobs = LocalJobs.launch(prepared, terminal)) {
            try {
                return await(jobs, printers);
            } finally {
                jobs.summarize();
            }
        } finally {
            printers.forEach(SelectPrinter::detach);
        }
    }

    /** Gives the exit status, once the jobs have ended or been stopped. */
    private int await(LocalJobs jobs, List<SelectPrinter> printers) throws Exception {
        while (jobs.stillRun()) {
            if (terminal.awaitStop(POLL)) {
                jobs.stop(format.type());
                return state == null && printers.stream().anyMatch(SelectPrinter::awaitsEnd)
                        ? Terminal.INTERRUPTED
                        : 0;
            }
        }
        printers.forEach(SelectPrinter::finish);
        return 0;
    }
}
