package io.tidemark.e2e.support;

import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/**
 * A new PostgreSQL server on loopback, from an installation of any version. It is set up for log
 * capture, and no user needs a password.
 */
public final class InstalledPostgres implements AutoCloseable {
    private final Path home;
    private final Path folder;
    private final int port = Ports.free();

    private InstalledPostgres(Path home, Path folder) throws IOException {
        this.home = home;
        this.folder = folder;
    }

    /** {@code home} is the folder above {@code bin/postgres}. */
    public static InstalledPostgres start(Path home, Path folder) throws IOException {
        InstalledPostgres server =
                new InstalledPostgres(home, Files.createDirectories(folder).toAbsolutePath());
        server.run("initdb", "--no-sync", "--locale=C", "--encoding=UTF8", "--username=postgres");
        Files.writeString(
                folder.resolve("data/postgresql.auto.conf"),
                """
                listen_addresses = '%s'
                port = %d
                unix_socket_directories = ''
                wal_level = logical
                max_connections = 300
                max_replication_slots = 64
                max_wal_senders = 64
                fsync = off
                """
                        .formatted(Sandbox.HOST, server.port));
        server.run("pg_ctl", "start", "--wait");
        return server;
    }

    /**
     * Starts a hot standby on a base backup. It streams through a physical slot, and syncs slots.
     */
    InstalledPostgres startStandby(Path standbyFolder) throws IOException {
        InstalledPostgres standby =
                new InstalledPostgres(
                        home, Files.createDirectories(standbyFolder).toAbsolutePath());
        standby.run(
                "pg_basebackup",
                "--dbname=host=%s port=%d user=postgres dbname=postgres"
                        .formatted(Sandbox.HOST, port),
                "--checkpoint=fast",
                "--no-sync",
                "--no-manifest",
                "--create-slot",
                "--slot=standby",
                "--write-recovery-conf");
        Files.writeString(
                standbyFolder.resolve("data/postgresql.auto.conf"),
                "port = %d\nhot_standby_feedback = on\nsync_replication_slots = on\n"
                        .formatted(standby.port),
                StandardOpenOption.APPEND);
        standby.run("pg_ctl", "start", "--wait");
        return standby;
    }

    /** PostgreSQL's programs refuse to run as root. In a user namespace, root is nobody. */
    static ProcessBuilder notAsRoot(String... command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        if (System.getProperty("user.name").equals("root")) {
            builder.command().addAll(0, List.of("unshare", "--user"));
        }
        return builder;
    }

    private void run(String program, String... arguments) throws IOException {
        ProcessBuilder command =
                notAsRoot(home + "/bin/" + program, "--pgdata=" + folder.resolve("data"));
        command.command().addAll(List.of(arguments));
        Path log = folder.resolve("postgres.log");
        Process process =
                command.redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                        .start();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + " has failed: " + Files.readString(log));
        }
    }

    public int port() {
        return port;
    }

    public String jdbcUrl(String database) {
        return "jdbc:postgresql://" + Sandbox.HOST + ":" + port + "/" + database;
    }

    /** As the superuser. Values come as text, so that they print the same on every call. */
    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                jdbcUrl(database) + "?binaryTransfer=false", "postgres", "");
    }

    /** Its data is not meant to last, so it writes no checkpoint. */
    @Override
    public void close() throws IOException {
        run("pg_ctl", "stop", "--mode=immediate");
    }
}
