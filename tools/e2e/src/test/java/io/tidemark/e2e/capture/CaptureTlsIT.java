package io.tidemark.e2e.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Installed;
import io.tidemark.e2e.support.InstalledPostgres;
import io.tidemark.e2e.support.SelfSigned;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.MySqlServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a URL demands of TLS holds for the checks, the snapshot and the log alike. */
class CaptureTlsIT {
    private static final String PASSWORD = URLEncoder.encode(SelfSigned.PASSWORD, UTF_8);
    private static final String TABLE =
            "CREATE TABLE m (id int PRIMARY KEY, v text); INSERT INTO m VALUES (1, 'a');";

    @TempDir static Path shared;
    @AutoClose static MySqlServer mysql;
    private static SelfSigned trusted;

    @TempDir Path folder;
    @AutoClose TestDatabase database;

    @BeforeAll
    static void startMySql() throws Exception {
        Path home = Installed.folder("MYSQL_HOME", "the folder above a MySQL 8.4's bin/mysqld");
        trusted = SelfSigned.create(shared, "trusted");
        mysql =
                MySqlServer.startFrom(
                        home,
                        shared.resolve("mysql"),
                        "--require-secure-transport=ON",
                        "--ssl-ca=" + trusted.certificatePem(),
                        "--ssl-cert=" + trusted.certificatePem(),
                        "--ssl-key=" + trusted.keyPem());
    }

    private void createMySqlTable() throws SQLException {
        database = new TestDatabase(mysql, Servers.freshName("db"));
        database.execute(TABLE);
    }

    private CaptureJob job(String properties, String login) {
        CaptureJob capture = new CaptureJob(folder);
        capture.add(
                CaptureJob.ID_AND_V,
                "'connector' = 'capture', 'table-name' = 'm', 'url' = '%s?%s', %s"
                        .formatted(database.url(), properties, login),
                () -> database.rows("SELECT id, v FROM m"));
        return capture;
    }

    private void copySnapshotAndLog(CaptureJob capture) throws Exception {
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute("INSERT INTO m VALUES (2, 'b')");
            job.until(capture::assertCopies);
            assertThat(job.err()).doesNotContain("restarts");
        }
    }

    private static String trustStore(Object url) {
        return "trustCertificateKeyStoreUrl="
                + url
                + "&trustCertificateKeyStorePassword="
                + PASSWORD;
    }

    /** The driver reads the trust store once for each server that it verifies, and only then. */
    @Test
    void mySqlsOlderPropertiesVerifyEveryConnection() throws Exception {
        createMySqlTable();
        AtomicLong verified = new AtomicLong();
        HttpServer store =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        store.createContext(
                "/",
                exchange -> {
                    verified.incrementAndGet();
                    exchange.sendResponseHeaders(200, 0);
                    Files.copy(trusted.store(), exchange.getResponseBody());
                    exchange.close();
                });
        store.start();
        try {
            long before = handshakes();
            copySnapshotAndLog(
                    job(
                            "useSSL=true&verifyServerCertificate=true&"
                                    + trustStore(
                                            "http://127.0.0.1:"
                                                    + store.getAddress().getPort()
                                                    + "/"),
                            database.login()));
            assertThat(handshakes() - before).isPositive().isLessThanOrEqualTo(verified.get());
        } finally {
            store.stop(0);
        }
    }

    private long handshakes() throws SQLException {
        return database.number(
                "SELECT variable_value FROM performance_schema.global_status WHERE variable_name ="
                        + " 'Ssl_finished_accepts'");
    }

    @Test
    void mySqlGetsTheStoresAndTheCipherOnEveryConnection() throws Exception {
        createMySqlTable();
        String user = database.createUser();
        database.execute(
                """
                GRANT SELECT, PROCESS, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;
                ALTER USER %1$s REQUIRE SUBJECT '/CN=trusted' AND CIPHER 'ECDHE-RSA-AES128-GCM-SHA256'
                """
                        .formatted(user));
        copySnapshotAndLog(
                job(
                        "sslMode=VERIFY_IDENTITY&tlsVersions=TLSv1.2&tlsCiphersuites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256&%s&clientCertificateKeyStoreUrl=%s&clientCertificateKeyStorePassword=%s"
                                .formatted(
                                        trustStore(trusted.store().toUri()),
                                        trusted.store().toUri(),
                                        PASSWORD),
                        TestDatabase.loginAs(user)));
    }

    @Test
    void aServerThatIsNotTrustedIsRefusedWithTheCause() throws Exception {
        createMySqlTable();
        Path other = SelfSigned.create(folder, "other").store();

        assertThat(
                        job("sslMode=VERIFY_CA&" + trustStore(other.toUri()), database.login())
                                .refusal())
                .contains("TLS", "trust anchors", "certificates that 'url' names")
                .doesNotContain("5ecret");
    }

    @Test
    void postgresGetsTheCertificatesOnEveryConnection() throws Exception {
        Path home =
                Installed.folder(
                        "POSTGRES_HOME", "the folder above a PostgreSQL 18's bin/postgres");
        try (InstalledPostgres server = InstalledPostgres.start(home, folder.resolve("postgres"))) {
            database = new TestDatabase(server, "tls");
            database.execute(TABLE + "CREATE ROLE trusted LOGIN" + " SUPERUSER");
            database.execute("ALTER SYSTEM SET ssl = on");
            database.execute("ALTER SYSTEM SET ssl_ca_file = '" + trusted.certificatePem() + "'");
            database.execute("ALTER SYSTEM SET ssl_cert_file = '" + trusted.certificatePem() + "'");
            database.execute("ALTER SYSTEM SET ssl_key_file = '" + trusted.keyPem() + "'");
            Files.writeString(
                    folder.resolve("postgres/data/pg_hba.conf"),
                    "hostssl all trusted 127.0.0.1/32 cert\n");
            database.execute("SELECT pg_reload_conf()");

            copySnapshotAndLog(
                    job(
                            "sslmode=verify-full&sslrootcert=%s&sslkey=%s&sslpassword=%s"
                                    .formatted(trusted.certificatePem(), trusted.store(), PASSWORD),
                            "'username' = 'trusted'"));
        }
    }
}
