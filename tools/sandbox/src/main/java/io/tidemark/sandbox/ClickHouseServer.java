package io.tidemark.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/**
 * A new ClickHouse on loopback, for the tests and the benchmark. The user {@code default} needs no
 * password. Its time zone is that of Shanghai, which shows code that counts on UTC.
 */
public final class ClickHouseServer implements AutoCloseable {
    public static final String HOW_TO_GET =
            "ClickHouse is not installed. Set CLICKHOUSE_HOME to the folder above its"
                    + " sbin/clickhouse-server, or use Debian 12.";

    /** A user who has this password, and may only read. */
    public static final String READER = "reader";

    private static final String CONFIGURATION =
            """
            <yandex>
              <logger><level>warning</level><console>1</console></logger>
              <listen_host>%s</listen_host>
              <http_port>%s</http_port>
              <path>./data/</path>
              <mark_cache_size>5368709120</mark_cache_size>
              <timezone>Asia/Shanghai</timezone>
              <users_config>config.xml</users_config>
              <default_profile>default</default_profile>
              <profiles><default/><reading><readonly>1</readonly></reading></profiles>
              <quotas><default/></quotas>
              <users>
                <default>
                  <password/><profile>default</profile><quota>default</quota>
                  <networks><ip>%1$s</ip></networks>
                </default>
                <reader>
                  <password>reader</password><profile>reading</profile><quota>default</quota>
                  <networks><ip>%1$s</ip></networks>
                </reader>
              </users>
            </yandex>
            """;

    private final int port;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ServerProcess process;

    /** Starts a server by its command, and returns once it answers on the port. */
    public ClickHouseServer(ProcessBuilder command, Path folder, int port)
            throws IOException, InterruptedException {
        this.port = port;
        command.directory(folder.toFile());
        process = new ServerProcess(command, folder.resolve("server.log"), this::answers);
        process.start();
    }

    public static boolean isInstalled() {
        return System.getenv("CLICKHOUSE_HOME") != null;
    }

    /** The server that {@code CLICKHOUSE_HOME} names. */
    public static ClickHouseServer start(Path folder) throws IOException, InterruptedException {
        Path home = Path.of(requireNonNull(System.getenv("CLICKHOUSE_HOME"), HOW_TO_GET));
        int port = Ports.free();
        Path file =
                Files.writeString(
                        Files.createDirectories(folder).toAbsolutePath().resolve("config.xml"),
                        CONFIGURATION.formatted(Sandbox.HOST, port));
        ProcessBuilder command =
                new ProcessBuilder(
                        home.resolve("sbin/clickhouse-server").toString(), "--config-file=" + file);
        ServerProcess.useUnpackedLibraries(command, home);
        return new ClickHouseServer(command, folder, port);
    }

    private boolean answers() {
        try {
            return !send("default", "SELECT 1").isEmpty();
        } catch (SQLException notYet) {
            return false;
        }
    }

    public String jdbcUrl(String database) {
        return "jdbc:clickhouse://" + Sandbox.HOST + ":" + port + "/" + database;
    }

    /** Runs one statement, and gives the server's answer. */
    public String send(String database, String sql) throws SQLException {
        String address =
                "http://%s:%s/?wait_end_of_query=1&database=%s"
                        .formatted(Sandbox.HOST, port, database);
        HttpRequest request =
                HttpRequest.newBuilder(URI.create(address))
                        .POST(HttpRequest.BodyPublishers.ofString(sql))
                        .build();
        try {
            HttpResponse<String> answer = http.send(request, HttpResponse.BodyHandlers.ofString());
            if (answer.statusCode() != 200) {
                throw new SQLException(answer.body());
            }
            return answer.body();
        } catch (IOException e) {
            throw new SQLException("ClickHouse does not answer.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The wait for ClickHouse was interrupted.", e);
        }
    }

    /** Kills the server, and starts it again on its data. */
    public void restart() throws IOException, InterruptedException {
        process.close();
        process.start();
    }

    @Override
    public void close() {
        process.close();
    }
}
