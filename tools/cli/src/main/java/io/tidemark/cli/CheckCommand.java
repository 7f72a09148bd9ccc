package io.tidemark.cli;

import io.tidemark.cli.local.LocalScript;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.plan.ScriptPlan;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tidemark check}. */
@Command(
        name = "check",
        description = "Finds mistakes in scripts, without running them or connecting to anything.")
final class CheckCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin private final ScriptArguments scripts = new ScriptArguments();

    CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        int status = 0;
        for (Path file : scripts.files()) {
            try {
                check(file);
            } catch (ScriptException e) {
                status = terminal.report(e);
            }
        }
        return status;
    }

    private void check(Path file) {
        ScriptPlan plan =
                LocalScript.plan(file, scripts.definitions(), null, terminal.secrets()).plan();
        plan.warnings().forEach(terminal::warn);
        plan.notes().forEach(note -> terminal.progress("note: " + note));
        if (!plan.hasWork()) {
            terminal.warn(file + ": it writes and selects nothing, so there is nothing to run.");
        }
        terminal.out().println(file + ": ok");
    }
}
