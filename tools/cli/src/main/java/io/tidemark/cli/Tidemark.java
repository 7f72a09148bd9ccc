package io.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.cli.cluster.SavepointCommand;
import io.tidemark.cli.cluster.StopCommand;
import io.tidemark.cli.cluster.SubmitCommand;
import io.tidemark.cli.cluster.UpgradeCommand;
import io.tidemark.cli.console.LogFile;
import io.tidemark.cli.console.ProcessFolder;
import io.tidemark.cli.console.Signals;
import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.demo.DemoCommand;
import io.tidemark.cli.init.InitCommand;
import io.tidemark.cli.operate.RejectsCommand;
import io.tidemark.cli.operate.RemoveCommand;
import io.tidemark.cli.operate.StatusCommand;
import io.tidemark.cli.serve.ServeCommand;
import io.tidemark.cli.subscribe.SubscribeCommand;
import io.tidemark.cli.verify.VerifyCommand;
import io.tidemark.common.error.NonRecoverableException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code tidemark} command. */
@Command(
        name = "tidemark",
        mixinStandardHelpOptions = true,
        version = "Tidemark 0.1.0",
        scope = CommandLine.ScopeType.INHERIT,
        description =
                "Windowed aggregates that stay right when rows arrive late, change or are deleted.",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:success",
            "1:a failed job, or a difference found",
            "2:a wrong script or call"
        })
public final class Tidemark {
    private Tidemark() {}

    public static void main(String[] args) {
        try {
            ProcessFolder.own().takeOver();
        } catch (NonRecoverableException e) {
            System.err.println("error: " + e.getMessage());
            System.exit(1);
        }
        LogFile.choose();
        Terminal terminal =
                new Terminal(
                        new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8),
                        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                        // bin/tidemark sets it, since Java cannot tell where standard error goes.
                        Integer.getInteger("tidemark.columns", 0));
        // A check has nothing to wind down, so a signal ends it at once.
        if (args.length == 0 || !args[0].equals("check")) {
            Signals.onInterrupt(terminal::requestStop);
        }
        System.exit(execute(terminal, args));
    }

    /** Runs one command, and returns its exit status. */
    public static int execute(Terminal terminal, String... args) {
        return new CommandLine(new Tidemark())
                .addSubcommand(new DemoCommand(terminal))
                .addSubcommand(new RunCommand(terminal))
                .addSubcommand(new CheckCommand(terminal))
                .addSubcommand(new InitCommand(terminal))
                .addSubcommand(new SubmitCommand(terminal))
                .addSubcommand(new StatusCommand(terminal))
                .addSubcommand(new SavepointCommand(terminal))
                .addSubcommand(new StopCommand(terminal))
                .addSubcommand(new UpgradeCommand(terminal))
                .addSubcommand(new VerifyCommand(terminal))
                .addSubcommand(new RejectsCommand(terminal))
                .addSubcommand(new RemoveCommand(terminal))
                .addSubcommand(new CaptureCommand(terminal))
                .addSubcommand(new SubscribeCommand(terminal))
                .addSubcommand(new ServeCommand(terminal))
                .addSubcommand(new SandboxCommand(terminal))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(terminal.out(), true, UTF_8))
                .setParameterExceptionHandler(
                        (mistake, arguments) -> {
                            String command =
                                    mistake.getCommandLine().getCommandSpec().qualifiedName();
                            terminal.error(
                                    mistake.getMessage() + ". See '" + command + " --help'.");
                            return CommandLine.ExitCode.USAGE;
                        })
                .setExecutionExceptionHandler((thrown, command, parsed) -> terminal.report(thrown))
                .execute(args);
    }
}
