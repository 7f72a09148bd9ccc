package io.tidemark.cli;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.LocalScript;
import io.tidemark.cli.options.RepairOptions;
import io.tidemark.cli.options.ScriptArguments;
import io.tidemark.common.compatibility.StateCompatibility;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.plan.RollUps;
import io.tidemark.common.plan.ScriptPlan;
import io.tidemark.common.plan.SiblingScripts;
import io.tidemark.common.state.RepairRequests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidemark check}. */
@Command(
        name = "check",
        description =
                "Finds mistakes in scripts, without running them. It changes nothing, and connects"
                        + " only to read the catalogs of connected databases.")
final class CheckCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final List<ScriptPlan> plans = new ArrayList<>();

    @Mixin private final ScriptArguments scripts = new ScriptArguments();
    @Mixin private final RepairOptions repairs = new RepairOptions();

    @Option(
            names = "--against",
            paramLabel = "OLD",
            description =
                    "Also says what becomes of the state of an older script, a savepoint, or a"
                            + " folder of --state.")
    private @Nullable String against;

    CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        int status = 0;
        SiblingScripts siblings =
                LocalScript.siblingsOf(scripts.files(), scripts.definitions(), terminal.secrets());
        Set<String> reported = new HashSet<>();
        for (Path file : scripts.files()) {
            try {
                status = Math.max(status, check(file, siblings));
            } catch (ScriptException e) {
                // A writer's mistake also stops each of its readers.
                status = reported.add(String.valueOf(e.getMessage())) ? terminal.report(e) : status;
            }
        }
        RollUps.demandFit(plans);
        return status;
    }

    private int check(Path file, SiblingScripts siblings) throws IOException {
        LocalScript script =
                LocalScript.plan(
                        file,
                        repairs.addedTo(scripts.definitions()),
                        null,
                        terminal.secrets(),
                        siblings);
        ScriptPlan plan = script.plan();
        plans.add(plan);
        RepairRequests.demandKnown(List.of(plan.repairs()));
        plan.warnings().forEach(terminal::warn);
        plan.notes().forEach(note -> terminal.progress("note: " + note));
        if (!plan.hasWork()) {
            terminal.warn(file + ": it writes and selects nothing, so there is nothing to run.");
        }
        if (against == null) {
            terminal.out().println(file + ": ok");
            return 0;
        }
        StateCompatibility compatibility =
                script.against(against, scripts.definitions(), terminal.secrets());
        terminal.out().println(file + (compatibility.refuses() ? ": refused" : ": ok"));
        for (String line : compatibility.lines()) {
            terminal.out().println("  " + terminal.secrets().hideInOurs(line));
        }
        return compatibility.refuses() ? 1 : 0;
    }
}
