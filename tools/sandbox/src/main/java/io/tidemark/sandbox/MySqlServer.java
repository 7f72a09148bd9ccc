package io.tidemark.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/**
 * A new MySQL server on loopback, for the tests and the benchmark. Maven has no such binaries, so
 * {@code MYSQL_HOME} names an installation. The user {@code root} needs no password.
 */
public final class MySqlServer implements AutoCloseable {
    public static final String HOW_TO_GET =
            "MySQL is not installed. Set MYSQL_HOME to the folder above a MySQL 8.4's bin/mysqld,"
                    + " or install micromamba.";

    private static final String LOG = "mysqld.log";

    private final int port = Ports.free();
    private final ServerProcess process;

    private MySqlServer(ProcessBuilder command, Path folder, String... options)
            throws IOException, InterruptedException {
        List<String> arguments = command.command();
        Collections.addAll(arguments, "--bind-address=" + Sandbox.HOST, "--port=" + port);
        Collections.addAll(arguments, "--socket=s", "--loose-mysqlx=OFF");
        Collections.addAll(arguments, options);
        process = new ServerProcess(command, folder.resolve(LOG), this::answers);
        process.start();
    }

    public static boolean isInstalled() {
        return System.getenv("MYSQL_HOME") != null;
    }

    /** Starts it on an empty folder, with the binary log on and with further options of mysqld. */
    public static MySqlServer start(Path folder, String... options)
            throws IOException, InterruptedException {
        return startFrom(home(), folder, options);
    }

    /** Starts it on the folder's {@code data}, which another server has cloned. */
    public static MySqlServer startOnClone(Path folder, String... options)
            throws IOException, InterruptedException {
        return new MySqlServer(command(home().resolve("bin/mysqld"), folder), folder, options);
    }

    private static Path home() {
        return Path.of(requireNonNull(System.getenv("MYSQL_HOME"), HOW_TO_GET));
    }

    /** Starts another installation: {@code home} is the folder above its {@code bin/mysqld}. */
    public static MySqlServer startFrom(Path home, Path folder, String... options)
            throws IOException, InterruptedException {
        Path program = home.resolve("bin/mysqld");
        Path log = Files.createDirectories(folder).resolve(LOG);
        ProcessBuilder initialize = command(program, folder, "--initialize-insecure");
        initialize.redirectErrorStream(true).redirectOutput(log.toFile());
        if (initialize.start().waitFor() != 0) {
            throw new IOException("MySQL cannot make its data folder: " + Files.readString(log));
        }
        return new MySqlServer(command(program, folder), folder, options);
    }

    /** Starts a MariaDB that has no accounts, from the {@code usr} of Debian's unpacked package. */
    public static MySqlServer startMariaDb(Path home, Path folder, String... options)
            throws IOException, InterruptedException {
        Files.createDirectories(folder.resolve("data/mysql"));
        ProcessBuilder command =
                command(home.resolve("sbin/mariadbd"), folder, "--skip-grant-tables");
        ServerProcess.useUnpackedLibraries(command, home);
        return new MySqlServer(command, folder, options);
    }

    private static ProcessBuilder command(Path program, Path folder, String... options) {
        String user = "--user=" + System.getProperty("user.name");
        String data = "--datadir=" + folder.resolve("data").toAbsolutePath();
        ProcessBuilder command =
                new ProcessBuilder(program.toString(), "--no-defaults", user, data);
        Collections.addAll(command.command(), options);
        return command;
    }

    private boolean answers() {
        try (Connection connection = connect("mysql")) {
            return connection.isValid(10);
        } catch (SQLException notYet) {
            return false;
        }
    }

    public int port() {
        return port;
    }

    public String jdbcUrl(String database) {
        return "jdbc:mysql://" + Sandbox.HOST + ":" + port + "/" + database;
    }

    /** One call may hold several statements. */
    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                jdbcUrl(database) + "?allowMultiQueries=true&tinyInt1isBit=false", "root", "");
    }

    /** Kills the server, and starts it again on its data. */
    public void restart() throws IOException, InterruptedException {
        process.close();
        process.start();
    }

    /** Its data is not meant to last, so it is killed. */
    @Override
    public void close() {
        process.close();
    }
}
