package io.tidemark.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A mirror's jobs are killed, and their connections cut, while rows and schemas change at random.
 *
 * <p>The mirror runs as one job and as two. Columns are added, renamed, widened and dropped, and
 * tables created and truncated. Then each copy must equal its source by the databases' own queries,
 * and {@code verify} must agree.
 *
 * <p>Under {@code bin/test --long}, each further run meets 8 faults, or {@code -Dcrash.faults}.
 * {@code -Dcrash.seed} draws them.
 */
class MirrorCrashIT {
    private static final long SEED = Long.getLong("crash.seed", 1);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private final Map<String, Child> jobs = new TreeMap<>();

    @AfterEach
    void end() throws Exception {
        for (Child job : jobs.values()) {
            job.kill();
        }
    }

    @ParameterizedTest(name = "{0} jobs from {1} into {2}")
    @CsvSource({"1, POSTGRESQL, POSTGRESQL, upsert", "2, MYSQL, MYSQL, upsert"})
    void theCopyEqualsItsSourceAfterAFewFaults(
            int shape, DatabaseProduct from, DatabaseProduct to, String strategy) throws Exception {
        survive(shape, from, to, strategy, 3);
    }

    @Tag("long")
    @ParameterizedTest(name = "{0} jobs from {1} into {2}, by {3}")
    @CsvSource({
        "2, POSTGRESQL, POSTGRESQL, upsert",
        "1, MYSQL, POSTGRESQL, snapshot",
        "1, POSTGRESQL, MYSQL, upsert",
        "1, POSTGRESQL, CLICKHOUSE, snapshot",
        "2, MYSQL, CLICKHOUSE, upsert"
    })
    void theCopyEqualsItsSourceAfterMany(
            int shape, DatabaseProduct from, DatabaseProduct to, String strategy) throws Exception {
        survive(shape, from, to, strategy, Integer.getInteger("crash.faults", 8));
    }

    private void survive(
            int shape, DatabaseProduct from, DatabaseProduct to, String strategy, int faults)
            throws Exception {
        Random random =
                new Random(SEED * 1_000 + 100L * shape + from.name().length() + to.name().length());
        try (Mirrored mirror = new Mirrored(from, to)) {
            String option = "'strategy' = '" + strategy + "'";
            Map<String, String> scripts =
                    shape == 1
                            ? Map.of("copy", mirror.oneJob(option))
                            : Map.of("ingest", mirror.ingest(), "merge", mirror.merge(option));
            List<String> names = scripts.keySet().stream().sorted().toList();
            RandomSchema schema = new RandomSchema(mirror, random);
            mirror.source.execute("CREATE TABLE probe (id int PRIMARY KEY)");
            for (String job : names) {
                Files.writeString(folder.resolve(job + ".sql"), scripts.get(job));
                start(job);
            }

            for (int fault = 0; fault < faults; fault++) {
                awaitFlow(mirror, schema, 2 * fault);
                schema.edit();
                awaitFlow(mirror, schema, 2 * fault + 1);
                for (int edits = 0; edits < 3; edits++) {
                    schema.edit();
                    schema.write(random.nextInt(200));
                }
                String victim = names.get(fault % names.size());
                if (fault % 4 == 3) {
                    mirror.source.cutOtherConnections();
                } else {
                    jobs.get(victim).kill();
                    schema.edit();
                    start(victim);
                }
                schema.edit();
            }

            for (String table : mirror.tables()) {
                until(
                        () ->
                                mirror.assertEqual(
                                        table,
                                        strategy.equals("snapshot")
                                                ? table + "_current"
                                                : mirror.target.merged(table)));
            }
            Outcome verified =
                    Cli.call(
                            Stream.concat(
                                            Stream.of("verify", "--settle", "20s"),
                                            names.stream()
                                                    .map(
                                                            job ->
                                                                    folder.resolve(job + ".sql")
                                                                            .toString()))
                                    .toArray(String[]::new));
            assertThat(verified.lines()).isEmpty();
            assertThat(verified.err()).doesNotContain("not judged", "left out");
            System.out.println(
                    "Survived "
                            + faults
                            + " faults and "
                            + schema.counts()
                            + ", with "
                            + mirror.rows("SELECT count(*) FROM tidemark_rejects")
                            + " rejects");
        }
    }

    private void start(String job) throws IOException {
        jobs.put(
                job,
                Child.tidemark(
                        folder,
                        Map.of("TIDEMARK_LOG", folder.resolve(job + ".log").toString()),
                        "run",
                        job + ".sql",
                        "--state",
                        job,
                        "-D",
                        "execution.checkpointing.interval=300ms",
                        "-D",
                        "restart-strategy.exponential-delay.max-backoff=2s"));
    }

    /** Writes on until a change that is made now has arrived. */
    private void awaitFlow(Mirrored mirror, RandomSchema schema, int probe) throws SQLException {
        mirror.source.execute("INSERT INTO probe VALUES (" + probe + ")");
        until(
                () -> {
                    schema.write(3);
                    assertThat(mirror.rows("SELECT id FROM probe")).contains(String.valueOf(probe));
                });
    }

    private void until(org.awaitility.core.ThrowingRunnable assertion) {
        Eventually.holds(
                Eventually.PATIENCE.multipliedBy(2),
                () -> {
                    StringBuilder said = new StringBuilder();
                    for (Child job : jobs.values()) {
                        said.append(
                                job.err()
                                        .replaceAll("(?m)^.*(scanning table|has mended).*\\n", ""));
                        if (!job.isAlive()) {
                            throw new IllegalStateException("A job has ended: " + said);
                        }
                    }
                    try {
                        assertion.run();
                    } catch (AssertionError e) {
                        throw new AssertionError(said + "\n" + e.getMessage(), e);
                    }
                });
    }
}
