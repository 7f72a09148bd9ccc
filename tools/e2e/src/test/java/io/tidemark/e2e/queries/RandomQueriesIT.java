package io.tidemark.e2e.queries;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Databases;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded queries over tables that change at random, against the same queries in PostgreSQL.
 *
 * <p>They are joins, windows and values across rows. There are 50, or as many as {@code
 * -Drandom.queries=1000} says. {@code -Drandom.seed} sets the first seed.
 */
class RandomQueriesIT {
    private static final int QUERIES_PER_JOB = 25;

    @TempDir Path folder;

    static LongStream seeds() {
        long first = Long.getLong("random.seed", 0);
        return LongStream.range(
                first, first + Integer.getInteger("random.queries", 50) / QUERIES_PER_JOB);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachTargetEqualsPostgresqlsAnswerThroughChangesAndARestart(long seed) throws Exception {
        Random random = new Random(seed * 1_000_003);
        List<RandomQuery> queries =
                IntStream.range(0, QUERIES_PER_JOB)
                        .mapToObj(i -> RandomQuery.draw("q" + i, random))
                        .toList();
        try (TestDatabase database = TestDatabase.create()) {
            RandomShop shop = new RandomShop(database, random);
            String script =
                    Databases.shopAndWarehouse(database, "'schema' = 'dw'")
                            + queries.stream().map(RandomQuery::statements).collect(joining("\n"));
            boolean restarts = seed % 4 == 0;

            try (Cli job = start(script, 1 + seed % 2)) {
                shop.change(200);
                job.until(() -> assertRight(queries, database));
                shop.change(600);
                if (!restarts) {
                    job.until(() -> assertRight(queries, database));
                }
            }
            if (restarts) {
                shop.change(200);
                try (Cli job = start(script, 2)) {
                    job.until(() -> assertRight(queries, database));
                }
            }

            int withRows = 0;
            for (RandomQuery query : queries) {
                withRows += database.number("SELECT count(*) FROM dw." + query.name()) > 0 ? 1 : 0;
            }
            assertThat(withRows).isGreaterThan(QUERIES_PER_JOB * 2 / 3);
        }
    }

    private Cli start(String script, long parallelism) throws IOException {
        return Cli.start(
                folder,
                script,
                "--state",
                folder.resolve("state").toString(),
                "-D",
                "parallelism.default=" + parallelism,
                "-D",
                "execution.checkpointing.interval=1s");
    }

    private static void assertRight(List<RandomQuery> queries, TestDatabase database)
            throws SQLException {
        for (RandomQuery query : queries) {
            assertThat(database.rows(query.difference()))
                    .as("%s%n%s", query.statements(), query.reference())
                    .isEmpty();
        }
    }
}
