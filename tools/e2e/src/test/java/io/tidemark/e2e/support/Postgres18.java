package io.tidemark.e2e.support;

import java.nio.file.Path;
import java.sql.SQLException;

/** A PostgreSQL 18 that tests share, beside the sandbox's 17. */
public final class Postgres18 {
    private static final ServerPool<InstalledPostgres> POOL =
            new ServerPool<>(
                    folder -> InstalledPostgres.start(home(), folder),
                    server -> Servers.dropSlots(server.connect("postgres")));

    private Postgres18() {}

    public static Path home() {
        return Installed.folder("POSTGRES_HOME", "the folder above a PostgreSQL 18's bin/postgres");
    }

    public static InstalledPostgres server() {
        home(); // Skips the test if there is none.
        return POOL.get();
    }

    /** A new, empty database. */
    public static TestDatabase createDatabase() throws SQLException {
        return new TestDatabase(server(), Servers.freshName("db"));
    }
}
