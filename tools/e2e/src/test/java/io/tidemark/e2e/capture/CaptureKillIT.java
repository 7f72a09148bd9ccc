package io.tidemark.e2e.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every method on both databases, under one workload, in a job that is killed at random.
 *
 * <p>Under {@code bin/test --long} it is killed twice. {@code -Dcapture.kills} and {@code
 * -Dcapture.seed} make that a long run.
 */
@Order(1)
class CaptureKillIT {
    private static final long SEED = Long.getLong("capture.seed", 1);
    private static final int KILLS = Integer.getInteger("capture.kills", 2);
    private static final int WRITERS = 3;
    private static final int ROWS = 9_000;

    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    @Tag("long")
    @ResourceLock(Resources.GLOBAL) // As @Isolated does for the other soak runs.
    void eachCopyEqualsItsSource(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            createTables(database);
            CaptureJob job = new CaptureJob(folder);
            // Without comparisons, which would mend whatever a method has missed.
            for (List<String> method :
                    List.of(
                            List.of("log", ""),
                            List.of("trigger", ""),
                            List.of("timestamp", "changed"),
                            List.of("version", "version"),
                            List.of("flag", "flag"))) {
                job.copy(
                        database,
                        "soft",
                        CaptureJob.ID_AND_V,
                        "SELECT id, v FROM soft WHERE deleted = 0",
                        new String[] {
                            "method=" + method.get(0),
                            "cursor-column=" + method.get(1),
                            "soft-delete-column=deleted",
                            "compare-interval=0 s"
                        });
            }
            job.copy(database, "events", "method=id", "cursor-column=id");
            job.copy(database, "hard", "method=trigger");
            job.copy(
                    database,
                    "hard",
                    "method=timestamp",
                    "cursor-column=changed",
                    "compare-interval=3 s");
            job.copy(database, "hard", "method=log");

            Random kills = new Random(SEED);
            Child running = start(job, 0);
            try {
                try (SlowWriters unused =
                        new SlowWriters(
                                database,
                                WRITERS,
                                (random, writer) -> write(database, random, writer))) {
                    for (int life = 0; life < KILLS; life++) {
                        // The first kill comes early, and the others mostly once changes flow.
                        awaitCheckpoints(running, life, 1 + kills.nextInt(life == 0 ? 3 : 12));
                        running.kill();
                        running = start(job, life + 1);
                    }
                    awaitCheckpoints(running, KILLS, 3);
                }
                running.until(job::assertCopies);
                assertThat(running.err())
                        .contains("resuming from", "method 'id' sees only the inserts")
                        .doesNotContain("INFO");
            } finally {
                running.kill();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aKillInAParallelSnapshotLeavesEachRowOnceInItsFinalState(DatabaseProduct product)
            throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            createTable(database, "hard", 8 * ROWS);
            CaptureJob job = new CaptureJob(folder);
            TestTopic copy = job.copy(database, "hard");
            String[] parallel = {"-D", "parallelism.default=2"};
            try (SlowWriters unused =
                            new SlowWriters(
                                    database,
                                    WRITERS,
                                    (random, writer) -> {
                                        int id = WRITERS * random.nextInt(3 * ROWS) + writer;
                                        return random.nextBoolean()
                                                ? "DELETE FROM hard WHERE id = " + id
                                                : upsert(database, "hard", id, random.nextInt(), 0);
                                    });
                    Child first = start(job, 0, parallel)) {
                Eventually.holds(
                        () -> assertThat(copy.read().size()).as(first.err()).isGreaterThan(1));
                first.kill();
            }
            assertThat(copy.read()).noneMatch(message -> message.key().contains("snapshot-end"));

            try (Cli second = job.start(parallel)) {
                job.awaitSnapshots(second);
                second.until(job::assertCopies);
                assertThat(second.err()).contains("resuming from");
            }
        }
    }

    private static void createTables(TestDatabase database) throws SQLException {
        createTable(database, "soft", ROWS);
        createTable(database, "hard", ROWS);
        database.execute(
                "CREATE TABLE events (id %s PRIMARY KEY, v text); INSERT INTO events (v) SELECT v FROM soft"
                        .formatted(database.pick("serial", "int AUTO_INCREMENT")));
    }

    private static void createTable(TestDatabase database, String table, int rows)
            throws SQLException {
        database.execute(
                database.pick(
                        "CREATE SEQUENCE IF NOT EXISTS versions",
                        "SET cte_max_recursion_depth = " + rows));
        database.execute(
                """
                CREATE TABLE %1$s (id int PRIMARY KEY, v text, changed %2$s, version decimal(20), flag int, deleted int);
                CREATE INDEX %1$s_changed ON %1$s (changed); CREATE INDEX %1$s_version ON %1$s (version); CREATE INDEX %1$s_flag ON %1$s (flag);
                INSERT INTO %1$s WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %3$d) SELECT i, 'old', now(), 0, 0, 0 FROM n; %4$s
                """
                        .formatted(
                                table,
                                database.pick("timestamptz", "datetime"),
                                rows,
                                database.pick("ANALYZE " + table, "DO 0")));
    }

    /**
     * Most rows are written once or never, so that a missed change is not mended by a later one.
     */
    private static String write(TestDatabase database, Random random, int writer) {
        int id = WRITERS * random.nextInt(ROWS / 2) + writer;
        int value = random.nextInt();
        if (random.nextInt(150) == 0) {
            // Longer than the overlap and several polls.
            return database.pick("SELECT pg_sleep(3)", "DO sleep(3)");
        }
        return switch (random.nextInt(7)) {
            case 0, 1 -> "INSERT INTO events (v) VALUES ('" + value + "')";
            case 2 -> "DELETE FROM hard WHERE id = " + id;
            case 3 -> upsert(database, "hard", id, value, 0);
            case 4 -> upsert(database, "soft", id, value, 1);
            default -> upsert(database, "soft", id, value, 0);
        };
    }

    private static String upsert(
            TestDatabase database, String table, int id, int value, int deleted) {
        return "INSERT INTO %s VALUES (%d, '%d', now(), %s, 1, %d) %s v = excluded.v, changed = excluded.changed, version = excluded.version, flag = 1, deleted = excluded.deleted"
                .formatted(
                        table,
                        id,
                        value,
                        database.pick("nextval('versions')", "uuid_short()"),
                        deleted,
                        database.pick(
                                "ON CONFLICT (id) DO UPDATE SET",
                                "AS excluded ON DUPLICATE KEY UPDATE"));
    }

    private Child start(CaptureJob job, int life, String... more) throws IOException {
        return Child.tidemark(
                folder,
                Map.of("TIDEMARK_LOG", folder.resolve(life + ".log").toString()),
                Stream.concat(
                                Stream.of(
                                        "run",
                                        job.save().toString(),
                                        "--state",
                                        job.state().toString(),
                                        "-D",
                                        "execution.checkpointing.interval=300ms"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private void awaitCheckpoints(Child job, int life, int count) {
        Path log = folder.resolve(life + ".log");
        job.until(
                () -> {
                    assertThat(log).exists();
                    assertThat(
                                    Files.readString(log, ISO_8859_1)
                                            .lines()
                                            .filter(line -> line.contains("Completed checkpoint"))
                                            .count())
                            .as(job.err())
                            .isGreaterThanOrEqualTo(count);
                });
    }
}
