package io.tidemark.sandbox;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;

/** A PostgreSQL server, from binaries in a Maven artifact, that is set up for log capture. */
public final class PostgresServer implements AutoCloseable {
    private final EmbeddedPostgres server;

    private PostgresServer(EmbeddedPostgres server) {
        this.server = server;
    }

    public static PostgresServer start(Path folder, int port) throws IOException {
        // The library's own choice is one folder for all users, which only the first can write.
        Path binaries =
                Path.of(
                        System.getProperty("java.io.tmpdir"),
                        "tidemark-postgres-" + System.getProperty("user.name"));
        return new PostgresServer(
                EmbeddedPostgres.builder()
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
                        .setServerConfig("synchronous_commit", "on")
                        .start());
    }

    /** We run what this folder holds, so nobody else may have made it or be able to write it. */
    private static Path ownFolder(Path folder) throws IOException {
        Files.createDirectories(
                folder,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path mine = Files.createTempFile("tidemark-owner", null);
        try {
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
    }
}
