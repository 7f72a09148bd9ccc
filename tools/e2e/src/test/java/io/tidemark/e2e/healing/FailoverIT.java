package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.ReplicatedServer;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A real standby takes over, and the job goes on with no restart by hand. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class FailoverIT {
    private final AtomicInteger inserts = new AtomicInteger();
    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    private ReplicatedServer server;
    private TestDatabase database;
    private CaptureJob capture;
    private TestTopic copy;
    private TestTopic triggered;

    @BeforeEach
    void startServers() throws Exception {
        server = ReplicatedServer.start(product, folder);
        database = server.createDatabase();
        Tables.create(database, "by_log", "by_trigger");
        capture = new CaptureJob(folder);
        capture.append("SET 'restart-strategy.exponential-delay.max-backoff' = '1 s';");
        copy = capture.copy(database, "by_log");
        triggered = capture.copy(database, "by_trigger", "method=trigger");
        server.addStandby();
    }

    @AfterEach
    void stopServers() throws Exception {
        IOUtils.closeAll(database, server);
    }

    private SlowWriters startCounting() {
        return Versions.startCounting(database, "by_log", inserts);
    }

    /** Waits for that many more of the load's inserts. */
    private void awaitLoad(int more) {
        int goal = inserts.get() + more;
        Eventually.holds(() -> assertThat(inserts).hasValueGreaterThan(goal));
    }

    private void onBoth(String statements) throws SQLException {
        database.execute(statements.replace("$t", "by_log"));
        database.execute(statements.replace("$t", "by_trigger"));
    }

    private void failOver() throws Exception {
        server.failOver();
        database.reconnect();
    }

    private void assertHealsAndGoesOn(Cli job, int freeId) throws SQLException {
        job.until(capture::assertCopies);
        onBoth("INSERT INTO $t VALUES (" + freeId + ", 0)");
        job.until(capture::assertCopies);
    }

    /** The job is cut off in mid-stream, and the changes go on before and after the promotion. */
    private void failOverInStep(Cli job) throws Exception {
        try (SlowWriters load = startCounting()) {
            server.awaitSyncedSlot();
            int sent = copy.read().size();
            job.until(() -> assertThat(copy.read()).hasSizeGreaterThan(sent + 50));
            server.cutOffJobs();
            awaitLoad(10);
        }
        onBoth("UPDATE $t SET v = v + 1 WHERE id = 1");
        server.awaitStandby();
        failOver();
        try (SlowWriters load = startCounting()) {
            awaitLoad(10);
        }
    }

    @Test
    void aStandbyInStepGivesEachVersionOnceAndOthersAreMendedByAScan() throws Exception {
        try (Cli job = capture.startAndCatchUp()) {
            failOverInStep(job);
            server.reopen();
            assertHealsAndGoesOn(job, 51);
            Versions.assertEachCountOnce(copy);

            server.addStandby();
            failOverToALaggingStandby(job);
            assertHealsAndGoesOn(job, 52);

            server.addStandby();
            failOverWithoutTheLog();
            assertHealsAndGoesOn(job, 53);
        }
        assertThat(Versions.in(copy).get(30)).containsExactly("300");
        assertThat(Versions.in(triggered).get(30)).containsExactly("300");
    }

    /** The job has sent changes that the new primary never had, and its position means nothing. */
    private void failOverToALaggingStandby(Cli job) throws Exception {
        server.awaitSyncedSlot();
        server.awaitStandby();
        server.stallStandby();
        onBoth(
                "UPDATE $t SET v = 0 WHERE id = 2; DELETE FROM $t WHERE id = 3; INSERT INTO $t"
                        + " VALUES (41, 0)");
        job.until(capture::assertCopies);
        failOver();
        // More than was lost, so that the new log and the triggers' ids pass the job's position.
        onBoth("UPDATE $t SET v = v + 1 WHERE id BETWEEN 4 AND 20");
        database.execute(
                "CREATE TABLE filler (id int PRIMARY KEY, v int); INSERT INTO filler"
                        + Tables.values(1, 5000, id -> 0));
        server.reopen();
    }

    /** As with a standby that syncs no slots, or a replica that keeps its binary log briefly. */
    private void failOverWithoutTheLog() throws Exception {
        server.cutOffJobs();
        onBoth(
                "UPDATE $t SET v = 0 WHERE id = 21; DELETE FROM $t WHERE id = 22; INSERT INTO $t"
                        + " VALUES (42, 0)");
        server.awaitStandby();
        failOver();
        server.loseLog();
        server.reopen();
    }

    @Test
    void aUrlMayListBothServers() throws Exception {
        capture.replace(database.url(), server.urlOfBoth(database));
        try (Cli job = capture.startAndCatchUp()) {
            failOverInStep(job);
            assertHealsAndGoesOn(job, 51);
        }
        try (SlowWriters load = startCounting()) {
            awaitLoad(10);
        }
        capture.catchUp();
        Versions.assertEachCountOnce(copy);
    }
}
