package io.tidemark.e2e.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MeterPipeline;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The four jobs of sql/ lose what they need, and heal, or take the way out that they name. */
@Tag("long")
@Isolated("It keeps both processors busy.")
class PipelineRecoveryIT {
    private static final List<String> JOBS = List.of("ingest", "watermark", "window", "merge");

    @TempDir Path folder;
    private final Map<String, Cli> running = new LinkedHashMap<>();
    private MeterPipeline pipeline;

    @BeforeEach
    void startPipeline() throws Exception {
        pipeline = new MeterPipeline(folder, 30);
        // Each repair reads every row again, and one reading a minute fills the same windows.
        pipeline.database().execute("DELETE FROM meters WHERE extract(second FROM ts) <> 0");
        JOBS.forEach(this::start);
        Eventually.holds(
                () ->
                        assertThat(pipeline.database().number("SELECT count(*) FROM voltage_10m"))
                                .isPositive());
    }

    @AfterEach
    void stopPipeline() throws Exception {
        running.values().forEach(Cli::close);
        pipeline.close();
    }

    private void start(String job, String... more) {
        running.put(job, pipeline.begin(List.of(job), folder.resolve("state"), more));
    }

    private void stop(String job) {
        running.remove(job).stop().lines();
    }

    private String refusal(String job, String... more) {
        start(job, more);
        return running.remove(job).outcome().error(1);
    }

    private void change(int meter) throws SQLException {
        pipeline.database()
                .execute(
                        """
                        DELETE FROM meters WHERE meter_id = %d AND extract(minute FROM ts) < 30;
                        DELETE FROM meters WHERE location = '上海' AND ts BETWEEN timestamp '2025-01-01' + %1$d * interval '10 min' AND timestamp '2025-01-01 00:09:59' + %1$d * interval '10 min';
                        UPDATE meters SET voltage = voltage + 50, location = '天津' WHERE meter_id = 10 + %1$d;
                        INSERT INTO meters VALUES (100 + %1$d, '2025-01-01 01:50', 300, '北京')
                        """
                                .formatted(meter));
    }

    private void awaitRightTarget(String job) {
        running.get(job).until(pipeline::assertTargetEqualsBatchAnswer);
    }

    private void assertVerified() throws MalformedException {
        Outcome verified =
                pipeline.verify("10 s", JOBS.stream().map(Project::script).toArray(String[]::new));
        assertThat(verified.faults()).isEmpty();
        assertThat(verified.err()).containsPattern("voltage_10m: [1-9]\\d equal");
    }

    @Test
    void aLostSlotAndLostOffsetsAreMadeGood() throws Exception {
        pipeline.finishLoad();
        awaitRightTarget("ingest");

        stop("ingest");
        Eventually.holds(
                () ->
                        pipeline.database()
                                .execute(
                                        "SELECT pg_drop_replication_slot(slot_name) FROM"
                                                + " pg_replication_slots"));
        change(1);
        start("ingest");
        awaitRightTarget("ingest");
        assertVerified();

        stop("window");
        change(2);
        TestTopic ordered = pipeline.topic("meters_ordered");
        Eventually.holds(
                () ->
                        assertThat(ordered.read())
                                .anyMatch(message -> message.key().contains(":102,")));
        ordered.dropMessages();
        assertThat(refusal("window")).contains("have its writer send the whole table again");
        stop("watermark");
        start("watermark", "--rebuild", "ordered");
        running.get("watermark")
                .until(
                        () ->
                                assertThat(ordered.read())
                                        .anyMatch(message -> message.key().contains("whole")));
        // A rebuild would change what one of its streams has made final.
        String repair = "--resnapshot testdb.meters --rebuild corrected --rebuild stream_name";
        assertThat(refusal("window")).contains(repair);
        start("window", repair.split(" "));
        awaitRightTarget("window");
        assertVerified();
    }

    @Test
    void eachJobReplaysFromAnOldSavepoint() throws Exception {
        pipeline.finishLoad();
        awaitRightTarget("ingest");
        for (String job : JOBS) {
            Path state = folder.resolve("state/meters-" + job);
            Path backup = folder.resolve("backup-" + job);
            stop(job);
            FileUtils.copyDirectory(state.toFile(), backup.toFile());
            start(job);
            change(JOBS.indexOf(job));
            awaitRightTarget(job);
            stop(job);
            FileUtils.deleteDirectory(state.toFile());
            Files.move(backup, state);
            pipeline.database()
                    .execute("UPDATE meters SET voltage = voltage + 1 WHERE meter_id = 29");

            assertThat(refusal(job)).contains("'replay'");
            start(job, "-D", "tidemark.restore.behind=replay");
            awaitRightTarget(job);
        }
        assertVerified();
    }
}
