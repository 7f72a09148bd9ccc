package io.tidemark.e2e.support;

import io.tidemark.sandbox.Ports;
import io.tidemark.sandbox.Sandbox;
import io.tidemark.sandbox.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A PgBouncer in transaction mode on loopback. It takes the user {@code postgres} without a
 * password, and hands out its sessions in turn, which shows code that counts on one.
 */
public final class PgBouncer implements AutoCloseable {
    private static final String CONFIGURATION =
            """
            [databases]
            * = host=%s port=%d user=postgres
            [pgbouncer]
            listen_addr = %1$s
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            server_round_robin = 1
            %s
            """;

    private final int port = Ports.free();
    private final ServerProcess process;

    private PgBouncer(Path home, Path folder, int serverPort, String settings) throws IOException {
        Path file =
                Files.writeString(
                        Files.createDirectories(folder).resolve("pgbouncer.ini"),
                        CONFIGURATION.formatted(Sandbox.HOST, serverPort, port, settings));
        ProcessBuilder command =
                InstalledPostgres.notAsRoot(
                        home.resolve("sbin/pgbouncer").toString(), file.toString());
        ServerProcess.useUnpackedLibraries(command, home);
        process = new ServerProcess(command, folder.resolve("pgbouncer.log"), this::answers);
    }

    /** {@code home} is the folder above {@code sbin/pgbouncer}. */
    public static PgBouncer start(Path home, Path folder, int serverPort, String settings)
            throws IOException, InterruptedException {
        PgBouncer pooler = new PgBouncer(home, folder, serverPort, settings);
        pooler.process.start();
        return pooler;
    }

    private boolean answers() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    public String jdbcUrl(String database) {
        return "jdbc:postgresql://" + Sandbox.HOST + ":" + port + "/" + database;
    }

    @Override
    public void close() {
        process.close();
    }
}
