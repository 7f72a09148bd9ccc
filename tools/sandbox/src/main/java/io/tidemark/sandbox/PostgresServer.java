package io.tidemark.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A PostgreSQL server, from binaries in a Maven artifact, that is set up for log capture. */
public final class PostgresServer implements AutoCloseable {
    /** A shutdown waits for a silent reader of the log, by default for a minute. */
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(90);

    private final Path pidFile;
    private final EmbeddedPostgres server;

    private PostgresServer(Path folder, EmbeddedPostgres server) {
        this.pidFile = folder.resolve("postmaster.pid");
        this.server = server;
    }

    /** For tests and benchmarks: {@code postgres} is a superuser, and needs no password. */
    public static PostgresServer start(Path folder, int port) throws IOException {
        return new PostgresServer(folder, builder(folder, port).start());
    }

    /** For users: {@code postgres} needs no password, and is a {@link RestrictedLogin}. */
    static PostgresServer startRestricted(Path folder, int port) throws IOException {
        RestrictedLogin login = new RestrictedLogin(folder);
        // The locale settings reach initdb, so that a new server is at no moment open to all.
        EmbeddedPostgres.Builder builder =
                builder(folder, port)
                        .setLocaleConfig("auth", "scram-sha-256")
                        .setLocaleConfig("pwfile", login.passwordFile().toString())
                        .setConnectConfig("password", login.password());
        PostgresServer server = new PostgresServer(folder, builder.start());
        try {
            login.apply(server::jdbcUrl);
            return server;
        } catch (IOException | SQLException e) {
            server.close();
            throw new IOException("cannot restrict PostgreSQL's login without a password", e);
        }
    }

    private static EmbeddedPostgres.Builder builder(Path folder, int port) throws IOException {
        // The library's own choice is one folder for all users, which only the first can write.
        Path binaries = Path.of("tidemark-postgres-" + System.getProperty("user.name"));
        return EmbeddedPostgres.builder()
                .setOverrideWorkingDirectory(ownFolder(binaries).toFile())
                .setDataDirectory(Files.createDirectories(folder).toAbsolutePath())
                .setCleanDataDirectory(false)
                .setPort(port)
                .setPGStartupWait(Duration.ofSeconds(25))
                .setLocaleConfig("locale", "C")
                .setServerConfig("listen_addresses", Sandbox.HOST)
                .setServerConfig("unix_socket_directories", "")
                .setServerConfig("wal_level", "logical")
                .setServerConfig("max_replication_slots", "64")
                .setServerConfig("max_wal_senders", "64")
                .setServerConfig("synchronous_commit", "on");
    }

    /** We run what this folder holds, so nobody else may have made it or be able to write it. */
    private static Path ownFolder(Path name) throws IOException {
        Path mine = Files.createTempFile("tidemark-owner", null);
        try {
            // Beside that file, in the temporary folder that the JVM started with, which lasts.
            Path folder =
                    Files.createDirectories(
                            mine.resolveSibling(name),
                            PosixFilePermissions.asFileAttribute(
                                    PosixFilePermissions.fromString("rwx------")));
            return Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(mine))
                    ? folder
                    : Files.createTempDirectory("tidemark-postgres");
        } finally {
            Files.delete(mine);
        }
    }

    /** The user {@code postgres} needs no password. */
    public String jdbcUrl(String database) {
        return "jdbc:postgresql://" + Sandbox.HOST + ":" + server.getPort() + "/" + database;
    }

    @Override
    public void close() throws IOException {
        server.close();
        // The library gives up after 5 s, and the folder is not free until the server has ended.
        long startNs = System.nanoTime();
        while (isRunning() && System.nanoTime() - startNs < STOP_PATIENCE.toNanos()) {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    /** A server that was killed leaves its file behind. */
    private boolean isRunning() throws IOException {
        try {
            return Files.readAllLines(pidFile, ISO_8859_1).stream()
                    .limit(1)
                    .anyMatch(pid -> ProcessHandle.of(Long.parseLong(pid)).isPresent());
        } catch (NoSuchFileException ended) {
            return false;
        }
    }
}
