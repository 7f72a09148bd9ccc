package io.tidemark.e2e.support;

import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;

/** One PostgreSQL 18 for all tests, beside the sandbox's 17. It starts when it is first needed. */
public final class Postgres18 {
    private static InstalledPostgres server;

    private Postgres18() {}

    public static synchronized InstalledPostgres server() {
        Path home =
                Installed.folder(
                        "POSTGRES_HOME", "the folder above a PostgreSQL 18's bin/postgres");
        if (server == null) {
            try {
                WorkFolder folder = WorkFolder.temporary();
                InstalledPostgres started = InstalledPostgres.start(home, folder.path());
                Runtime.getRuntime()
                        .addShutdownHook(
                                new Thread(() -> IOUtils.closeAllQuietly(started, folder)));
                server = started;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return server;
    }

    /** A new, empty database. */
    public static TestDatabase createDatabase() throws SQLException {
        return new TestDatabase(server(), Servers.freshName("db"));
    }
}
