package io.tidemark.e2e.support;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidemark.sandbox.ClickHouseServer;
import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** In a test with this extension, a {@link TargetDatabase} of ClickHouse has the current engine. */
public final class CurrentClickHouse implements BeforeEachCallback, AfterEachCallback {
    /**
     * A user of the current engine who has this password. The profile cuts results at 100 rows,
     * makes new columns nullable, and does not wait for inserts.
     */
    public static final String ANALYST = "analyst";

    private static final String HOW_TO_GET =
            "ClickHouse's current engine is not installed. Set CHDB_HOME to a folder in which"
                    + " 'npm install chdb@3.4.0' has run.";
    private static final String FRONT = "chdb-http.cjs";
    private static final ThreadLocal<ClickHouseServer> CHOSEN = new ThreadLocal<>();
    private static final ServerPool<ClickHouseServer> POOL =
            new ServerPool<>(CurrentClickHouse::start);

    static ClickHouseServer orOld() {
        return CHOSEN.get() != null ? CHOSEN.get() : Servers.clickHouse();
    }

    /**
     * The current engine, as chDB in {@code CHDB_HOME} embeds it, behind an HTTP front of ours. It
     * has neither grants nor replication.
     */
    private static ClickHouseServer start(Path folder) throws IOException, InterruptedException {
        Path home = Path.of(System.getenv("CHDB_HOME"));
        int port = Ports.free();
        try (InputStream front =
                requireNonNull(CurrentClickHouse.class.getResourceAsStream(FRONT))) {
            Files.copy(front, Files.createDirectories(folder).resolve(FRONT));
        }
        ProcessBuilder command =
                new ProcessBuilder("node", FRONT, Sandbox.HOST, String.valueOf(port));
        command.environment()
                .put("NODE_PATH", home.resolve("node_modules").toAbsolutePath().toString());
        command.environment().put("TZ", "Asia/Shanghai");
        // Each statement that runs takes one of these threads.
        command.environment().put("UV_THREADPOOL_SIZE", "32");
        return new ClickHouseServer(command, folder, port);
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        assumeTrue(System.getenv("CHDB_HOME") != null, HOW_TO_GET);
        CHOSEN.set(POOL.get());
    }

    @Override
    public void afterEach(ExtensionContext test) {
        CHOSEN.remove();
    }
}
