package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a copy keeps, by its strategy and by {@code deletes}. */
class MirrorStrategiesIT {
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(DatabaseProduct.class)
    void eachTableKeepsWhatItsOptionsSay(DatabaseProduct to) throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, to)) {
            TestDatabase shop = mirror.source;
            List<String> tables =
                    List.of(
                            "marked",
                            "kept",
                            "versions",
                            "events",
                            "alone",
                            "marked_bag",
                            "kept_bag",
                            "versions_bag");
            for (String table : tables) {
                mirror.createBag(
                        table,
                        "id int" + (table.endsWith("bag") ? "" : " PRIMARY KEY") + ", v int");
                shop.execute("INSERT INTO " + table + " VALUES (1, 1), (2, 2), (3, 3)");
            }
            String script =
                    mirror.oneJob("'deletes' = 'mark'")
                            + """
                            CREATE TABLE dw.kept WITH ('deletes' = 'ignore');
                            CREATE TABLE dw.kept_bag WITH ('deletes' = 'ignore');
                            CREATE TABLE dw.versions WITH ('deletes' = 'apply', 'strategy' = 'snapshot');
                            CREATE TABLE dw.versions_bag WITH ('deletes' = 'apply', 'strategy' = 'snapshot');
                            CREATE TABLE dw.events WITH ('deletes' = 'apply', 'strategy' = 'append');
                            CREATE TABLE dw.one_marked AS SELECT id, v FROM shop.alone;
                            CREATE TABLE dw.one_kept WITH ('deletes' = 'ignore') AS SELECT id, v FROM shop.alone;
                            CREATE TABLE dw.one_versioned WITH ('version-column' = 'v') AS SELECT id, v FROM shop.alone;
                            """;
            BiFunction<String, String, List<String>> rows =
                    (columns, table) ->
                            mirror.rows(
                                    "SELECT " + columns + " FROM " + mirror.target.merged(table));

            try (Cli job = Cli.start(folder, script)) {
                for (String table :
                        Stream.concat(
                                        tables.stream(),
                                        Stream.of("one_marked", "one_kept", "one_versioned"))
                                .toList()) {
                    job.until(() -> assertThat(mirror.rows("SELECT id FROM " + table)).hasSize(3));
                }
                for (String table : tables) {
                    shop.execute(
                            "UPDATE %s SET v = 10 WHERE id = 1; DELETE FROM %1$s WHERE id < 4 AND id <> 2; INSERT INTO %1$s VALUES (3, 30)"
                                    .formatted(table));
                }
                for (String table : List.of("marked", "one_marked", "one_versioned")) {
                    job.until(
                            () ->
                                    assertThat(rows.apply("id, v, deleted_at IS NULL", table))
                                            .as(table)
                                            .containsExactly("1,10,0", "2,2,1", "3,30,1"));
                }
                job.until(
                        () ->
                                assertThat(rows.apply("id, v", "one_kept"))
                                        .containsExactly("1,10", "2,2", "3,30"));
                for (String table : tables) {
                    shop.execute(
                            "ALTER TABLE %s ADD x int DEFAULT floor(random())".formatted(table));
                }

                job.until(
                        () ->
                                assertThat(rows.apply("id, v, x", "kept"))
                                        .containsExactly("1,10,null", "2,2,0", "3,30,0"));
                job.until(
                        () ->
                                assertThat(rows.apply("id, v, x", "kept_bag"))
                                        .containsExactly(
                                                "1,10,null", "2,2,0", "3,3,null", "3,30,0"));
                job.until(
                        () ->
                                assertThat(rows.apply("id, v, deleted_at IS NULL", "marked_bag"))
                                        .containsExactly("1,10,0", "2,2,1", "3,3,0", "3,30,1"));
                job.until(() -> mirror.assertEqual("versions", "versions_current"));
                job.until(() -> mirror.assertEqual("versions_bag", "versions_bag_current"));
                assertThat(rows.apply("id, v", "versions"))
                        .containsExactly("1,1", "1,10", "2,2", "2,2", "3,3", "3,30", "3,30");
                job.until(
                        () ->
                                assertThat(mirror.rows("SELECT id, operation FROM events"))
                                        .containsExactly(
                                                "1,d", "1,r", "1,u", "2,r", "2,u", "3,c", "3,d",
                                                "3,r", "3,u"));

                Outcome verified = Cli.verify(folder);
                assertThat(verified.lines()).isEmpty();
                assertThat(verified.err())
                        .contains("1 not judged: 'deletes' = 'ignore'", "dw.marked: 2 equal");
            }
        }
    }
}
