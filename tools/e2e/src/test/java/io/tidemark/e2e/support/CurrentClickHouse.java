package io.tidemark.e2e.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidemark.cli.local.WorkFolder;
import io.tidemark.sandbox.ClickHouseServer;
import java.io.IOException;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** In a test with this extension, a {@link TargetDatabase} of ClickHouse has the current engine. */
public final class CurrentClickHouse implements BeforeEachCallback, AfterEachCallback {
    private static final ThreadLocal<ClickHouseServer> CHOSEN = new ThreadLocal<>();

    private static ClickHouseServer server;

    static ClickHouseServer orOld() {
        return CHOSEN.get() != null ? CHOSEN.get() : Servers.clickHouse();
    }

    private static synchronized ClickHouseServer server() throws IOException, InterruptedException {
        assumeTrue(ClickHouseServer.isCurrentInstalled(), ClickHouseServer.HOW_TO_GET_CURRENT);
        if (server == null) {
            WorkFolder folder = WorkFolder.temporary();
            ClickHouseServer started = ClickHouseServer.startCurrent(folder.path());
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> IOUtils.closeAllQuietly(started, folder)));
            server = started;
        }
        return server;
    }

    @Override
    public void beforeEach(ExtensionContext test) throws IOException, InterruptedException {
        CHOSEN.set(server());
    }

    @Override
    public void afterEach(ExtensionContext test) {
        CHOSEN.remove();
    }
}
