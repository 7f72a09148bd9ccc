package io.tidemark.e2e.healing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The target follows each {@link TableEvent}. One job captures a table for each event, and all
 * events come at once, so that they share the wait for the job's look at the catalog.
 */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class TableEventsIT {
    private record Victim(TableEvent event, TestTopic copy, List<String> rowsBefore) {}

    private final List<Victim> victims = new ArrayList<>();
    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    private CaptureJob capture;
    private Cli job;

    @AfterEach
    void stopJob() {
        IOUtils.closeQuietly(job);
    }

    @TestFactory
    Stream<DynamicTest> theLogsTargetFollows() throws Exception {
        start("log");
        strike();
        return checks();
    }

    @TestFactory
    Stream<DynamicTest> theTriggersTargetFollows() throws Exception {
        start("trigger");
        strike();
        return checks();
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> whatHappensWhileTheJobIsDownIsFollowedByLog() throws Exception {
        return strikeWhileDown("log");
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> whatHappensWhileTheJobIsDownIsFollowedByTrigger() throws Exception {
        return strikeWhileDown("trigger");
    }

    private Stream<DynamicTest> strikeWhileDown(String method) throws Exception {
        start(method);
        job.stop().lines();
        strike();
        job = capture.start(CaptureJob.FEWER_CHECKPOINTS);
        return checks();
    }

    private void start(String method) throws Exception {
        database = TestDatabase.create(product);
        capture = new CaptureJob(folder);
        Tables.create(database, "bystander");
        capture.copy(database, "bystander", "method=" + method);
        for (TableEvent event : TableEvent.of(product)) {
            database.execute(event.setup().replace("$t", event.name()));
            String[] options =
                    Stream.concat(Stream.of("method=" + method), event.options().stream())
                            .toArray(String[]::new);
            victims.add(
                    new Victim(event, capture.copy(database, event.name(), options), rows(event)));
        }
        job = capture.startAndCatchUp(CaptureJob.FEWER_CHECKPOINTS);
    }

    private List<String> rows(TableEvent event) throws SQLException {
        return database.rows("SELECT id, v FROM " + event.name());
    }

    private void strike() throws SQLException {
        for (Victim victim : victims) {
            database.execute(victim.event.statements().replace("$t", victim.event.name()));
        }
    }

    private Stream<DynamicTest> checks() {
        return Stream.concat(
                victims.stream()
                        .map(
                                victim ->
                                        dynamicTest(
                                                victim.event.name(), () -> assertHealed(victim))),
                Stream.of(
                        dynamicTest("later changes arrive", this::assertAllGoOn),
                        dynamicTest(
                                "other tables are not scanned", this::assertBystanderIsSpared)));
    }

    private void assertHealed(Victim victim) throws Exception {
        List<String> rows = rows(victim.event);
        assertThat(rows).isNotEqualTo(victim.rowsBefore);
        job.until(() -> victim.copy.assertTable(rows));
        Map<Integer, List<String>> versions = Versions.in(victim.copy);
        for (String row : rows) {
            if (victim.rowsBefore.contains(row)) {
                assertThat(versions.get(Integer.valueOf(row.split(",", -1)[0])))
                        .as("the unchanged row %s of %s", row, victim.event.name())
                        .hasSize(1);
            }
        }
    }

    private void assertAllGoOn() throws SQLException {
        database.execute("INSERT INTO bystander VALUES (0, NULL)");
        for (Victim victim : victims) {
            database.execute(
                    "INSERT INTO $t (id, v) VALUES (0, NULL); UPDATE $t SET v = NULL WHERE id IN (2, 20); DELETE FROM $t WHERE id IN (4, 22)"
                            .replace("$t", victim.event.name()));
        }
        job.until(capture::assertCopies);
    }

    /** A scan of all tables would also hide an event that the job has missed. */
    private void assertBystanderIsSpared() {
        assertThat(job.err())
                .contains("scanning table " + Tables.fullName(database, "retyped") + ", since");
        assertThat(job.err().lines().filter(line -> !line.contains(": scanned table ")))
                .noneMatch(line -> line.contains("bystander"));
    }
}
