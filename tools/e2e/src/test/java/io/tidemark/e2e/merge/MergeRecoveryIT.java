package io.tidemark.e2e.merge;

import static io.tidemark.e2e.support.MergeScript.ID_AND_V;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.CuttingProxy;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.e2e.support.TopicWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs with all three strategies, through restores and faults of their database. */
class MergeRecoveryIT {
    private static final String[] QUICK_RESTARTS = {
        "-D",
        "restart-strategy.exponential-delay.initial-backoff=100ms",
        "-D",
        "restart-strategy.exponential-delay.max-backoff=500ms"
    };

    private final TestTopic topic = TestTopic.unborn();

    @TempDir Path folder;
    @AutoClose TargetDatabase database;

    private MergeScript script(DatabaseProduct product) throws Exception {
        database = new TargetDatabase(product);
        topic.create(1);
        return new MergeScript(folder, database, ID_AND_V);
    }

    private void send(String value) {
        topic.send(0, "{'id':1,'v':'" + value + "'}");
    }

    /** Waits until the one row has had exactly these values, which must be sorted. */
    private void awaitValues(Cli job, String... values) {
        String last = values[values.length - 1];
        job.until(
                () -> {
                    assertThat(database.rows("SELECT v FROM " + database.merged("latest")))
                            .containsExactly(last);
                    assertThat(database.rows("SELECT v FROM versions_current"))
                            .containsExactly(last);
                    assertThat(database.rows("SELECT v FROM " + database.merged("versions")))
                            .containsExactly(values);
                    assertThat(database.rows("SELECT v FROM changes")).containsExactly(values);
                });
    }

    private String state(String name) {
        return folder.resolve(name).toString();
    }

    @Test
    void anOldSavepointIsRefusedUnlessToldToReplay() throws Exception {
        refuseAndReplayAnOldSavepoint(DatabaseProduct.POSTGRESQL);
    }

    /** MergeStrategiesIT checks each database's part in a replay without a job. */
    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "CLICKHOUSE"})
    void theOtherDatabasesReplayAnOldSavepointToo(DatabaseProduct product) throws Exception {
        refuseAndReplayAnOldSavepoint(product);
    }

    private void refuseAndReplayAnOldSavepoint(DatabaseProduct product) throws Exception {
        MergeScript script = script(product).intoEachStrategy();
        send("a");
        try (Cli job = script.follow(topic, "--state", state("new"))) {
            awaitValues(job, "a");
        }
        FileUtils.copyDirectory(folder.resolve("new").toFile(), folder.resolve("old").toFile());
        send("b");
        try (Cli job =
                script.follow(topic, "--state", state("new"), "-D", "parallelism.default=2")) {
            awaitValues(job, "a", "b");
        }
        send("c");

        try (Cli job = script.follow(topic, "--state", state("old"))) {
            assertThat(job.outcome().error(1))
                    .contains("newer commits than the saved state", "'replay'");
        }
        try (Cli job =
                script.follow(
                        topic, "--state", state("old"), "-D", "tidemark.restore.behind=replay")) {
            awaitValues(job, "a", "b", "c");
        }
    }

    @Test
    void aSecondReaderOfATableThatWasOnlyCopiedIsRefused() throws Exception {
        MergeScript script = script(DatabaseProduct.POSTGRESQL).into("latest");
        send("a");
        try (Cli job = script.follow(topic, "--state", state("state"))) {
            job.until(() -> assertThat(database.rows("SELECT v FROM latest")).containsExactly("a"));
        }

        try (Cli job = script.intoKeyless("changes").follow(topic, "--state", state("state"))) {
            assertThat(job.outcome().error(1)).contains("key index");
        }
    }

    /** Flink's GROUP BY sends each update as a removal and an addition. */
    @ParameterizedTest
    @EnumSource
    void readersNeverMissARowThatIsUpdated(DatabaseProduct product) throws Exception {
        String counts = "id INT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED";
        String query = "id / 1000, count(*) FROM m GROUP BY id / 1000";
        MergeScript script =
                script(product)
                        .select(query, counts, "latest")
                        .select(query, counts, "versions", "strategy=snapshot");
        topic.send(0, "{'id':0}");
        try (Cli job = script.follow(topic);
                TopicWriter writer = TopicWriter.to(topic)) {
            job.until(() -> assertThat(database.rows("SELECT n FROM versions_current")).hasSize(1));
            job.until(() -> assertThat(database.rows("SELECT n FROM latest")).hasSize(1));
            int sent = 1;
            while (sent < 1000 && database.number("SELECT count(*) FROM tidemark_commits") < 10) {
                writer.send(0, "{'id':" + sent++ + "}");
                assertThat(database.rows("SELECT n FROM " + database.merged("latest"))).hasSize(1);
                assertThat(database.rows("SELECT n FROM versions_current")).hasSize(1);
            }
            long total = sent;
            job.until(
                    () ->
                            assertThat(database.number("SELECT n FROM versions_current"))
                                    .isEqualTo(total));
        }

        List<List<String>> periods =
                database.cells(
                        "SELECT valid_from, valid_to FROM "
                                + database.merged("versions")
                                + " ORDER BY valid_from");
        assertThat(periods).hasSizeGreaterThan(3);
        for (int i = 1; i < periods.size(); i++) {
            assertThat(periods.get(i).get(0)).isEqualTo(periods.get(i - 1).get(1));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRestartAndATimeoutAreRetried(DatabaseProduct product) throws Exception {
        MergeScript script = script(product);
        // A slow answer would end the command in the preflight checks, which are not retried.
        String[] arguments =
                Stream.concat(
                                Stream.of(QUICK_RESTARTS),
                                Stream.of("-D", "tidemark.preflight=false"))
                        .toArray(String[]::new);
        try (CuttingProxy proxy = new CuttingProxy(database);
                Cli job =
                        script.through(
                                        proxy.url()
                                                + database.pick(
                                                        "&socketTimeout=2",
                                                        "&socketTimeout=2000",
                                                        "&socket_timeout=2000"))
                                .intoEachStrategy()
                                .follow(topic, arguments)) {
            send("a");
            awaitValues(job, "a");
            send("b");
            database.restartServer();
            awaitValues(job, "a", "b");

            CompletableFuture<Void> silenced = proxy.breakNextCommit(CuttingProxy.Cut.SILENCE);
            send("c");
            job.until(() -> assertThat(silenced).isDone());
            job.until(
                    () ->
                            assertThat(database.number("SELECT sum(changes) FROM tidemark_commits"))
                                    .isEqualTo(9));
            awaitValues(job, "a", "b", "c");
            assertThat(job.stop().err()).contains("restarts from its last checkpoint");
        }
    }

    /** The job closes the cycle and has written less, so that either database picks it. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aDeadlockIsRetried(DatabaseProduct product) throws Exception {
        try (Cli job = script(product).intoEachStrategy().follow(topic, QUICK_RESTARTS);
                Connection gate = database.connect();
                Connection rival = database.connect()) {
            send("a");
            awaitValues(job, "a");
            gate.setAutoCommit(false);
            rival.setAutoCommit(false);
            Sql.execute(gate, "UPDATE latest SET v = 'gate'");
            Sql.execute(rival, database.pick("SET deadlock_timeout = '1h'", "DO 0", ""));
            for (int version = 2; version < 200; version++) {
                Sql.execute(
                        rival,
                        "INSERT INTO tidemark_commits VALUES ('latest', %d, '', 0, '%s', 0, 0, now())"
                                .formatted(version, UUID.randomUUID()));
            }
            String waiting =
                    database.pick(
                            "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'",
                            "SELECT count(*) FROM information_schema.innodb_trx WHERE trx_state ="
                                    + " 'LOCK WAIT'",
                            "");

            send("b");
            job.until(() -> assertThat(database.number(waiting)).isOne());
            FutureTask<Long> locking =
                    new FutureTask<>(
                            () ->
                                    Sql.execute(
                                            rival,
                                            "UPDATE tidemark_writers SET epoch = epoch WHERE target"
                                                    + " = 'latest'"));
            new Thread(locking).start();
            job.until(() -> assertThat(database.number(waiting)).isEqualTo(2));
            gate.rollback();
            locking.get();
            rival.rollback();

            awaitValues(job, "a", "b");
            assertThat(job.stop().err()).containsIgnoringCase("deadlock");
        }
    }
}
