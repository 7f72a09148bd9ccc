package io.tidemark.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.sandbox.Ports;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code status} reads of scans from Flink's REST API, which a local run can serve too. */
class ScanStatusIT {
    @TempDir Path folder;
    private int port;

    private Outcome status(String... more) {
        return Cli.call(
                Stream.concat(
                                Stream.of("status", "--cluster", "127.0.0.1:" + port),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    @Test
    void aTableShowsWhyItHasStoppedThenItsScanAndThenWhatThatMended() throws Exception {
        port = Ports.free();
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    """
                    CREATE SCHEMA shop;
                    CREATE TABLE shop.orders AS SELECT i id, 'old' v FROM generate_series(1, 1200) i;
                    ALTER TABLE shop.orders ADD PRIMARY KEY (id);
                    CREATE TABLE calm (id int PRIMARY KEY, v text)
                    """);
            CaptureJob copy = new CaptureJob(folder);
            copy.copy(database, "shop.orders");
            copy.copy(database, "calm");
            try (Cli job =
                    copy.start(
                            "-D",
                            "rest.port=" + port,
                            "-D",
                            "metrics.fetcher.update-interval=100",
                            "-D",
                            "pipeline.global-job-parameters=tidemark.name:shop")) {
                copy.awaitSnapshots(job);

                database.execute("ALTER SCHEMA shop RENAME TO away");
                job.until(() -> assertThat(job.err()).contains("table 't0' has stopped"));
                job.until(
                        () -> {
                            Outcome stopped = status();
                            assertThat(stopped.out().lines())
                                    .hasSize(4)
                                    .last()
                                    .asString()
                                    .startsWith("shop, table 't0': STOPPED: ")
                                    .contains("shop.orders");
                            assertThat(stopped.out()).contains("RUNNING");
                            assertThat(stopped.status()).isOne();
                        });

                database.execute(
                        "UPDATE away.orders SET v = 'new' WHERE id <= 5; DELETE FROM away.orders"
                                + " WHERE id > 1198");
                // A scan waits for its table's writers while they run a statement.
                try (Connection writer =
                        database.begin("UPDATE away.orders SET v = v WHERE false")) {
                    database.execute("SELECT pg_advisory_lock(1)");
                    FutureTask<Boolean> blocked =
                            new FutureTask<>(
                                    () ->
                                            Sql.holds(
                                                    writer,
                                                    "SELECT true FROM pg_advisory_xact_lock(1)"));
                    new Thread(blocked).start();
                    job.until(
                            () ->
                                    assertThat(
                                                    database.rows(
                                                            "SELECT pid FROM pg_stat_activity WHERE"
                                                                + " datname = current_database()"
                                                                + " AND wait_event = 'advisory'"))
                                            .hasSize(1));
                    database.execute("ALTER SCHEMA away RENAME TO shop");
                    job.until(
                            () ->
                                    assertThat(status().lines())
                                            .hasSize(4)
                                            .last()
                                            .isEqualTo(
                                                    "shop, table 't0': scanning, since it was"
                                                        + " stopped: 0 rows read of about 1,200; 0"
                                                        + " rows mended by 0 heals and 0 audits"));
                    database.execute("SELECT pg_advisory_unlock(1)");
                    assertThat(blocked.get()).isTrue();
                    writer.commit();
                }

                job.until(
                        () ->
                                assertThat(status().lines())
                                        .hasSize(4)
                                        .last()
                                        .isEqualTo(
                                                "shop, table 't0': 7 rows mended by 1 heal and 0"
                                                        + " audits; last scanned since it was"
                                                        + " stopped"));
                JsonNode tables =
                        Json.parse(status("--output", "jsonl").out().getBytes(UTF_8))
                                .path("tables");
                assertThat(tables)
                        .extracting(
                                table ->
                                        table.path("table").asText()
                                                + " "
                                                + table.path("rowsMended")
                                                + " "
                                                + table.path("scanning")
                                                + " "
                                                + table.path("stopCause"))
                        .containsExactly("t0 7 false null", "t1 0 false null");
                job.until(copy::assertCopies);
            }
        }
    }
}
