package io.tidemark.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A new MySQL server on loopback, for the tests and the benchmark. Maven has no such binaries, so
 * {@code MYSQL_HOME} names an installation. The user {@code root} needs no password.
 */
public final class MySqlServer implements AutoCloseable {
    public static final String HOW_TO_GET =
            "MySQL is not installed. Set MYSQL_HOME to the folder above a MySQL 8.4's bin/mysqld,"
                    + " or install micromamba.";

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final int port;

    private MySqlServer(Process process, int port) {
        this.process = process;
        this.port = port;
    }

    public static boolean isInstalled() {
        return System.getenv("MYSQL_HOME") != null;
    }

    /** Starts it on an empty folder, with the binary log on and with further options of mysqld. */
    public static MySqlServer start(Path folder, String... options)
            throws IOException, InterruptedException {
        Path log = Files.createDirectories(folder).resolve("mysqld.log");
        Process initializing = mysqld(folder, log, List.of("--initialize-insecure"));
        if (initializing.waitFor() != 0) {
            throw new IOException("MySQL cannot make its data folder: " + Files.readString(log));
        }
        int port = Ports.free();
        List<String> all =
                new ArrayList<>(
                        List.of(
                                "--bind-address=" + Sandbox.HOST,
                                "--port=" + port,
                                "--socket=s",
                                "--mysqlx=OFF"));
        all.addAll(List.of(options));
        MySqlServer server = new MySqlServer(mysqld(folder, log, all), port);
        long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
        while (!server.answers()) {
            if (server.process.waitFor(100, TimeUnit.MILLISECONDS)
                    || System.nanoTime() > deadlineNs) {
                server.close();
                throw new IOException("MySQL does not start: " + Files.readString(log));
            }
        }
        return server;
    }

    private static Process mysqld(Path folder, Path log, List<String> options) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(
                                                requireNonNull(
                                                        System.getenv("MYSQL_HOME"), HOW_TO_GET),
                                                "bin",
                                                "mysqld")
                                        .toString(),
                                "--no-defaults",
                                "--user=" + System.getProperty("user.name"),
                                "--datadir=" + folder.resolve("data").toAbsolutePath()));
        command.addAll(options);
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
    }

    private boolean answers() {
        try (Connection connection = connect("mysql")) {
            return connection.isValid(10);
        } catch (SQLException notYet) {
            return false;
        }
    }

    public String jdbcUrl(String database) {
        return "jdbc:mysql://" + Sandbox.HOST + ":" + port + "/" + database;
    }

    /** One call may hold several statements. */
    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                jdbcUrl(database) + "?allowMultiQueries=true&tinyInt1isBit=false", "root", "");
    }

    /** Its data is not meant to last, so it is killed. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
