package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.error.Position;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * PostgreSQL's own benchmark is mirrored while it runs. Its history has no key.
 *
 * <p>At each read, a reader of the copy must find the same sum in accounts, tellers and branches.
 */
class PgbenchIT {
    private static final String SUMS =
            "SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM"
                    + " pgbench_tellers), (SELECT sum(bbalance) FROM pgbench_branches)";

    /** So many different states the reader must have seen. */
    private static final int STATES = Integer.getInteger("pgbench.states", 15);

    @TempDir Path folder;

    private Child pgbench(TestDatabase database, String... args) throws IOException {
        Database address = new Database(database.url(), null, null, new Position("", 1, 1));
        return new Child(
                folder,
                Map.of(),
                Stream.of(
                                List.of(
                                        Postgres18.home().resolve("bin/pgbench").toString(),
                                        "-h",
                                        address.host(),
                                        "-p",
                                        String.valueOf(address.port()),
                                        "-U",
                                        "postgres"),
                                List.of(args),
                                List.of(database.name()))
                        .flatMap(List::stream)
                        .toList());
    }

    @Tag("long")
    @Test
    void aReaderOfMySqlAlwaysFindsTheSameThreeSums() throws Exception {
        aReaderOfTheCopyAlwaysFindsTheSameThreeSums(1, DatabaseProduct.MYSQL);
    }

    @ParameterizedTest(name = "{0} jobs into {1}")
    @CsvSource({"1, POSTGRESQL", "2, POSTGRESQL"})
    void aReaderOfTheCopyAlwaysFindsTheSameThreeSums(int jobs, DatabaseProduct to)
            throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, to)) {
            TestDatabase bank = mirror.source;
            try (Child init = pgbench(bank, "--initialize", "--quiet")) {
                assertThat(init.outcome().status()).isZero();
            }
            bank.execute("ALTER TABLE pgbench_history REPLICA IDENTITY FULL");

            try (Child load =
                            pgbench(
                                    bank,
                                    "--no-vacuum",
                                    "--client=3",
                                    "--rate=" + Integer.getInteger("pgbench.rate", 200),
                                    "--time=1000");
                    Cli first =
                            Cli.start(
                                    folder.resolve("first"),
                                    jobs == 1 ? mirror.oneJob() : mirror.ingest());
                    Cli merge =
                            jobs == 1
                                    ? first
                                    : Cli.start(folder.resolve("second"), mirror.merge())) {
                // The first load is no transaction. It is over when a change from after its end has
                // come.
                merge.until(
                        () ->
                                assertThat(
                                                mirror.rows(
                                                        "SELECT (SELECT count(*) FROM"
                                                            + " pgbench_accounts), (SELECT count(*)"
                                                            + " FROM pgbench_tellers), (SELECT"
                                                            + " count(*) FROM pgbench_branches)"))
                                        .containsExactly("100000,10,1"));
                bank.execute("UPDATE pgbench_branches SET filler = 'loaded'");
                merge.until(
                        () ->
                                assertThat(mirror.rows("SELECT trim(filler) FROM pgbench_branches"))
                                        .containsExactly("loaded"));

                Set<List<String>> states = new HashSet<>();
                AtomicInteger reads = new AtomicInteger();
                merge.until(
                        () -> {
                            states.add(mirror.target.rawCells(SUMS).get(0));
                            reads.incrementAndGet();
                            assertThat(states).hasSizeGreaterThanOrEqualTo(STATES);
                        });
                assertThat(states).allSatisfy(sums -> assertThat(Set.copyOf(sums)).hasSize(1));

                load.interrupt();
                for (String table : mirror.tables()) {
                    String checksum = checksumOf(bank, table, to);
                    merge.until(
                            () ->
                                    assertThat(mirror.target.rows(checksum))
                                            .isEqualTo(bank.rows(checksum)));
                }
                System.out.printf(
                        "%s reads saw %s states. The history has %s rows.%n",
                        reads, states.size(), bank.number("SELECT count(*) FROM pgbench_history"));
            }
        }
    }

    /** Two kinds of database share only the sums of their numbers. */
    private static String checksumOf(TestDatabase bank, String table, DatabaseProduct to)
            throws SQLException {
        String ofTable =
                "SELECT column_name FROM information_schema.columns WHERE table_name = '"
                        + table
                        + "'";
        return to == POSTGRESQL
                ? "SELECT count(*), md5(string_agg(line, '' ORDER BY line)) FROM (SELECT ROW(%s)::text COLLATE \"C\" AS line FROM %s) t"
                        .formatted(String.join(", ", bank.rows(ofTable)), table)
                : bank.rows(ofTable + " AND data_type = 'integer'").stream()
                        .map(column -> ", sum(" + column + ")")
                        .collect(joining("", "SELECT count(*)", " FROM " + table));
    }
}
