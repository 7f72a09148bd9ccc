package io.tidemark.e2e.random;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.cli.local.LocalScript;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.script.Secrets;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Copies random ordinary tables while an application writes to them.
 *
 * <p>{@code -Dtest.tables=200} sets their number, and {@code -Dtest.seed} the seed of the first.
 * The others have the seeds after it, so a table that fails can be run again alone.
 */
class RandomTablesIT {
    private static final long FIRST_SEED = Long.getLong("test.seed", 1);
    private static final int TABLES = Integer.getInteger("test.tables", 15);
    private static final int TABLES_PER_JOB = 25;

    /** A job that goes on restarting would hold up all its tables until the patience ends. */
    private static final int MOST_RESTARTS = 2;

    @TempDir Path folder;
    @AutoClose TestDatabase target;
    private final List<Source> sources = new ArrayList<>();
    private final Map<TestDatabase, Connection> readers = new LinkedHashMap<>();
    private final Map<RandomTable, String> faults = new LinkedHashMap<>();
    private final Map<String, Integer> outcomes = new TreeMap<>();
    private final List<String> failedJobs = new ArrayList<>();
    private int refused;

    @AfterEach
    void disconnect() throws Exception {
        IOUtils.closeAll(readers.values());
        IOUtils.closeAll(sources);
    }

    @Test
    @Timeout(3_600)
    void eachTableIsCopiedOrRefusedAtTheStartAndItsWritesNeverFail() throws Exception {
        target = TestDatabase.create();
        readers.put(target, Comparison.connect(target));
        for (TestDatabase database :
                List.of(
                        TestDatabase.create(),
                        Postgres18.createDatabase(),
                        TestDatabase.create(DatabaseProduct.MYSQL))) {
            sources.add(new Source(database));
            readers.put(database, Comparison.connect(database));
        }
        long end = FIRST_SEED + TABLES;
        for (long first = FIRST_SEED; first < end; first += TABLES_PER_JOB) {
            copy(
                    LongStream.range(first, Math.min(first + TABLES_PER_JOB, end))
                            .mapToObj(
                                    seed ->
                                            new RandomTable(
                                                    seed,
                                                    sources.get(
                                                            Math.floorMod(seed, sources.size()))))
                            .toList());
            System.out.println(
                    "Seeds "
                            + FIRST_SEED
                            + " to "
                            + (Math.min(first + TABLES_PER_JOB, end) - 1)
                            + ": "
                            + outcomes);
        }

        assertThat(failedJobs).isEmpty();
        assertThat(faults).isEmpty();
        assertThat(refused)
                .as("refused tables, which prove little")
                .isLessThanOrEqualTo(TABLES / 3);
    }

    private void copy(List<RandomTable> tables) throws IOException, SQLException {
        Map<RandomTable, Application> applications = new LinkedHashMap<>();
        List<RandomTable> accepted = new ArrayList<>();
        for (RandomTable table : tables) {
            table.source.database().execute(table.definition());
            Application application = new Application(table);
            application.fill();
            application.writeEach();
            applications.put(table, application);
            if (Stream.of(Obstacle.values()).noneMatch(table::has) || passesTheChecks(table)) {
                accepted.add(table);
            }
        }
        try {
            if (!accepted.isEmpty()) {
                run(accepted, applications);
            }
        } catch (IllegalStateException jobFailed) {
            // Its error names the table, if any one is to blame.
            String error = jobFailed.getMessage().replaceAll("warning: \\S+\\.sql:.*\\n", "");
            failedJobs.add("from seed " + tables.get(0).seed + ": " + error);
            System.out.println(failedJobs.get(failedJobs.size() - 1));
            accepted.clear();
        }
        for (RandomTable table : tables) {
            if (faults.containsKey(table)) {
                System.out.println(table + ": " + faults.get(table) + "\n  " + table.definition());
            } else if (accepted.contains(table)) {
                count("copied on " + table.source + " by " + table.method);
            }
        }
        for (Source source : sources) {
            Eventually.holds(source::dropSlots);
        }
    }

    /** Makes the checks of a job's start for one table, since one refusal ends a whole job. */
    private boolean passesTheChecks(RandomTable table) throws IOException {
        Path script = Files.writeString(folder.resolve(table.name + ".sql"), script(table));
        try {
            LocalScript.plan(script, Map.of(), null, new Secrets()).plan().preflight(warning -> {});
            return true;
        } catch (NonRecoverableException refusal) {
            refused++;
            Stream.of(Obstacle.values())
                    .filter(cause -> table.has(cause) && cause.isNamedBy(refusal.getMessage()))
                    .findFirst()
                    .ifPresentOrElse(
                            cause -> count("refused on " + table.source + " for " + cause),
                            () ->
                                    faults.put(
                                            table,
                                            "refused for no good reason: " + refusal.getMessage()));
            return false;
        }
    }

    private void count(String outcome) {
        outcomes.merge(outcome, 1, Integer::sum);
    }

    private String script(RandomTable table) {
        return table.script(target.options("merge", table.name));
    }

    private void run(List<RandomTable> tables, Map<RandomTable, Application> applications)
            throws IOException {
        String name = "from_" + tables.get(0).name;
        String script =
                "SET 'tidemark.name' = '"
                        + name
                        + "';\n"
                        + tables.stream().map(this::script).collect(joining());
        try (Cli job =
                Cli.start(
                        folder.resolve(name),
                        script,
                        "-D",
                        "execution.checkpointing.interval=1s")) {
            // All through the installation and the snapshots.
            await(
                    job,
                    tables,
                    table -> {
                        write(Map.of(table, applications.get(table)), Application::writeAny);
                        assertThat(target.number("SELECT count(*) FROM " + table.name))
                                .withFailMessage("the copy is empty")
                                .isPositive();
                    });
            await(job, tables, this::assertCopied);
            write(applications, Application::writeEach);
            await(job, tables, this::assertCopied);
        }
    }

    private void write(
            Map<RandomTable, Application> applications,
            ThrowingConsumer<Application, SQLException> writes) {
        applications.forEach(
                (table, application) -> {
                    try {
                        writes.accept(application);
                    } catch (SQLException e) {
                        faults.putIfAbsent(table, "a write failed: " + e.getMessage());
                    }
                });
    }

    private void assertCopied(RandomTable table) throws SQLException {
        Comparison.of(table, readers.get(table.source.database()), readers.get(target))
                .ifPresent(
                        difference -> {
                            throw new AssertionError(difference);
                        });
    }

    /**
     * Waits for an assertion to hold of each table, and notes the faults of those where it never
     * does.
     */
    private void await(
            Cli job,
            List<RandomTable> tables,
            ThrowingConsumer<RandomTable, SQLException> assertion) {
        Map<RandomTable, String> pending = new LinkedHashMap<>();
        tables.stream()
                .filter(table -> !faults.containsKey(table))
                .forEach(table -> pending.put(table, ""));
        try {
            // The patience starts anew with each table, so that it need not grow with their number.
            while (!pending.isEmpty()) {
                int before = pending.size();
                job.until(
                        () -> {
                            failIfRestarting(job);
                            for (RandomTable table : List.copyOf(pending.keySet())) {
                                try {
                                    assertion.accept(table);
                                    pending.remove(table);
                                } catch (AssertionError | SQLException notYet) {
                                    pending.put(table, notYet.getMessage());
                                }
                            }
                            assertThat(pending.size()).isLessThan(before);
                        });
            }
        } catch (ConditionTimeoutException timeout) {
            pending.forEach(faults::putIfAbsent);
        }
    }

    private static void failIfRestarting(Cli job) {
        if (job.err().split("restarts from its last checkpoint", -1).length > MOST_RESTARTS + 1) {
            throw new IllegalStateException(job.err());
        }
    }
}
