package io.tidemark.cli;

import io.tidemark.cli.console.Terminal;
import io.tidemark.cli.local.WorkFolder;
import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.files.OwnerOnly;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tidemark sandbox}. */
@Command(
        name = "sandbox",
        description = "Runs a Kafka broker and a PostgreSQL server on loopback, until Ctrl-C.")
final class SandboxCommand implements Callable<Integer> {
    private static final int LAST_PORT = 65_535;

    private final Terminal terminal;

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description =
                    "Keeps topics and tables here. Without it they go when the sandbox stops.")
    private @Nullable Path state;

    @Option(
            names = "--kafka-port",
            paramLabel = "N",
            description = "Default 9092; 0 picks a free one.")
    private int kafkaPort = 9092;

    @Option(
            names = "--postgres-port",
            paramLabel = "N",
            description = "Default 5432; 0 picks a free one.")
    private int postgresPort = 5432;

    SandboxCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        if (Math.min(kafkaPort, postgresPort) < 0
                || Math.max(kafkaPort, postgresPort) > LAST_PORT
                || (kafkaPort == postgresPort && kafkaPort != 0)) {
            throw new ScriptException(
                    "the two ports must differ, and lie between 0 and " + LAST_PORT + ".");
        }
        try (WorkFolder folder = state == null ? WorkFolder.temporary() : WorkFolder.locked(state);
                Sandbox sandbox = start(folder.path())) {
            String ready = "ready: kafka %s postgres %s (user postgres, no password)";
            terminal.out()
                    .println(ready.formatted(sandbox.kafkaAddress(), sandbox.jdbcUrl("postgres")));
            terminal.awaitStop();
        }
        return 0;
    }

    private Sandbox start(Path folder) throws IOException {
        try {
            // PostgreSQL closes its own folder to others.
            OwnerOnly.folder(folder.resolve("kafka"));
            return Sandbox.startRestricted(folder, kafkaPort, postgresPort);
        } catch (BindException e) {
            throw new NonRecoverableException(Causes.describe(e));
        }
    }
}
