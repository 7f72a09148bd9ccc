package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.ManualCommand;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands and the script of the manual's page on mirrors. */
class MirrorManualIT {
    @TempDir Path folder;

    @Test
    void initWithoutATableWritesAScriptThatRunsUnedited() throws Exception {
        try (TestDatabase shop = TestDatabase.create()) {
            shop.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, span interval); INSERT INTO t VALUES (1,"
                            + " '1 day'); CREATE TABLE keyless (v int)");
            Map<String, String> variables = Map.of("DB_URL", shop.url(), "DB_USER", "postgres");
            Outcome written = ManualCommand.MIRROR_INIT.run(folder, variables);
            assertThat(written.lines()).containsExactly("copy/" + shop.name() + ".sql");
            assertThat(written.err())
                    .contains("public.keyless is left out", "REPLICA IDENTITY FULL");
            try (Child job = ManualCommand.MIRROR_RUN.start(folder, variables)) {
                job.until(
                        () ->
                                assertThat(
                                                shop.rows(
                                                        "SELECT id, span, pg_typeof(span) FROM "
                                                                + shop.name()
                                                                + "_copy.t"))
                                        .containsExactly("1,1 day,interval"));
                shop.execute("DROP TABLE keyless");
                assertThat(ManualCommand.MIRROR_VERIFY.run(folder, variables).err())
                        .contains("dw.t: 1 equal");
            }
        }
    }

    @Test
    void theExampleKeepsVersionsOfOneTableAndNoPassword() throws Exception {
        try (TestDatabase shop = TestDatabase.create()) {
            shop.execute(Files.readString(Project.SQL.resolve("postgres/shop.sql")));
            shop.execute(
                    "CREATE TABLE users (id int PRIMARY KEY, password text); INSERT INTO users"
                            + " VALUES (1, 'hush')");
            shop.execute("DELETE FROM orders; INSERT INTO orders (status) VALUES ('paid')");
            try (Cli job =
                    Cli.start(
                            folder,
                            Files.readString(Project.SQL.resolve("mirror.sql")),
                            "-D",
                            "DB_URL=" + shop.url(),
                            "-D",
                            "DW_URL=" + shop.url())) {
                job.until(
                        () ->
                                assertThat(shop.rows("SELECT * FROM shop_copy.users"))
                                        .containsExactly("1"));
                job.until(
                        () ->
                                assertThat(shop.rows("SELECT status FROM shop_copy.orders"))
                                        .containsExactly("paid"));
                shop.execute("UPDATE orders SET status = 'refunded'");
                job.until(
                        () ->
                                assertThat(shop.rows("SELECT status FROM shop_copy.orders"))
                                        .containsExactly("paid", "refunded"));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    'tables' = '('       | shop | 'tables' is no regular expression
                    'method' = 'trigger' | shop | is read from its log
                    'startup' = 'latest' | shop | 'startup'
                    'tables' = '.*'      | shpo | there is no database
                    """)
    void aScriptThatCannotMirrorIsRefusedWithItsPlace(String option, String source, String cause)
            throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            assertThat(Cli.run(folder, mirror.shop(option) + mirror.copyOf(source)).error(2))
                    .contains("job.sql:", cause);
        }
    }
}
