package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.merge.table.MergeStrategy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A NULL partition key is a group, as in {@code GROUP BY}, all the way to the target. */
class NullKeysIT {
    private static final String WINDOWS =
            "(ends TIMESTAMP(3), city STRING, n BIGINT, PRIMARY KEY (city, ends) NOT ENFORCED)";

    @TempDir Path folder;
    @AutoClose TargetDatabase database;

    /** The first second has one row of city a and two of none, and the next has one of none. */
    private String readings() throws Exception {
        Files.write(
                folder.resolve("m.jsonl"),
                Stream.of(
                                "{'id':1,'ts':'1970-01-01 00:00:00','city':'a'}",
                                "{'id':2,'ts':'1970-01-01 00:00:00'}",
                                "{'id':3,'ts':'1970-01-01 00:00:00.5'}",
                                "{'id':4,'ts':'1970-01-01 00:00:01'}")
                        .map(line -> line.replace('\'', '"'))
                        .toList());
        return "CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), city STRING) WITH ('connector' = 'changelog', 'path' = '%s');\n"
                .formatted(folder.resolve("m.jsonl"));
    }

    private String table(String name, String columns, String strategy) {
        return "CREATE TABLE %s %s WITH (%s, 'strategy' = '%s');\n"
                .formatted(name, columns, database.options(database.url(), name), strategy);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("long")
    void aNullPartitionIsAGroupInOneScriptAndVerifyComparesIt(DatabaseProduct product)
            throws Exception {
        database = new TargetDatabase(product);
        StringBuilder script = new StringBuilder(readings());
        for (MergeStrategy strategy : MergeStrategy.values()) {
            script.append(table("t_" + strategy, WINDOWS, strategy.toString()))
                    .append(
                            "CREATE STREAM s_%s TRIGGER WINDOW_CLOSE INTO t_%1$s AS SELECT _wend, city, count(*) FROM m PARTITION BY city INTERVAL(1s);\n"
                                    .formatted(strategy));
        }

        Cli.run(folder, script.toString()).lines();

        for (MergeStrategy strategy : MergeStrategy.values()) {
            assertThat(
                            database.rows(
                                    "SELECT city, n FROM "
                                            + (strategy == MergeStrategy.APPEND
                                                    ? "t_" + strategy
                                                    : database.merged("t_" + strategy))))
                    .containsExactly("a,1", "null,1", "null,2");
        }
        assertThat(Cli.verify(folder).faults()).isEmpty();
        database.execute(
                product == DatabaseProduct.CLICKHOUSE
                        ? "INSERT INTO t_upsert (ends, city, n) SELECT ends, city, 7 FROM t_upsert"
                                + " WHERE city IS NULL AND n = 2"
                        : "UPDATE t_upsert SET n = 7 WHERE city IS NULL AND n = 2");
        assertThat(Cli.verify(folder).faults())
                .singleElement()
                .asString()
                .contains("t_upsert", "city:null", "n:7");
    }

    @Test
    void aNullPartitionPassesATopicIntoAnotherJobsCopiesExpressionsAndStreams() throws Exception {
        database = new TargetDatabase(DatabaseProduct.POSTGRESQL);
        TestTopic topic = TestTopic.unborn();
        String windows =
                "CREATE TABLE w %s WITH (%s, 'bounded' = 'true');\n"
                        .formatted(WINDOWS, topic.options());
        Path first = folder.resolve("window");
        Path second = folder.resolve("merge");
        Cli.run(
                        first,
                        readings()
                                + windows
                                + "CREATE STREAM s INTO w AS SELECT _wend, city, count(*) FROM m"
                                + " PARTITION BY city INTERVAL(1s);")
                .lines();

        Cli.run(
                        second,
                        windows
                                + table("copied", WINDOWS, "upsert")
                                + table("unnamed", WINDOWS, "snapshot")
                                + table("labels", "(label STRING, n BIGINT)", "append")
                                + table("minutes", WINDOWS, "upsert")
                                + """
                                INSERT INTO copied SELECT * FROM w;
                                INSERT INTO unnamed SELECT * FROM w WHERE city IS NULL;
                                CREATE VIEW v AS SELECT city, n FROM w;
                                INSERT INTO labels SELECT coalesce(city, 'none'), n FROM v;
                                CREATE STREAM r INTO minutes AS SELECT _wend, city, sum(n) FROM w PARTITION BY city INTERVAL(1m);
                                """)
                .lines();

        assertThat(Cli.rejects(folder)).isEmpty();
        assertThat(database.rows("SELECT city, n FROM copied"))
                .containsExactly("a,1", "null,1", "null,2");
        assertThat(database.rows("SELECT city, n FROM unnamed"))
                .containsExactly("null,1", "null,2");
        assertThat(database.rows("SELECT label, n FROM labels"))
                .containsExactly("a,1", "none,1", "none,2");
        assertThat(database.rows("SELECT city, n FROM minutes")).containsExactly("a,1", "null,3");
        assertThat(
                        Cli.verify(
                                        second,
                                        first.resolve("job.sql").toString(),
                                        "--settle",
                                        "0",
                                        "--output",
                                        "jsonl")
                                .faults())
                .isEmpty();
    }

    @Test
    @Tag("long")
    void aNullKeyIsRejectedIfItIsMissingOrForeignOrWouldEnterFlinksOwnOperators() throws Exception {
        Files.write(
                folder.resolve("m.jsonl"),
                Stream.of(
                                "{'op':'c','after':{'city':'a','n':1},'source':{'connector':'tidemark'}}",
                                "{'op':'c','after':{'city':null,'n':2},'source':{'connector':'tidemark'}}",
                                "{'op':'c','after':{'n':4},'source':{'connector':'tidemark'}}",
                                "{'op':'c','after':{'city':null,'n':8},'source':{'connector':'mysql'}}")
                        .map(line -> line.replace('\'', '"'))
                        .toList());
        database = new TargetDatabase(DatabaseProduct.POSTGRESQL);

        Cli.run(
                        folder,
                        "CREATE TABLE m (city STRING PRIMARY KEY NOT ENFORCED, n INT) WITH"
                                + " ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');"
                                + table(
                                        "sums",
                                        "(city STRING PRIMARY KEY NOT ENFORCED, n INT)",
                                        "upsert")
                                + "INSERT INTO sums SELECT upper(city), sum(n) FROM m GROUP BY"
                                + " upper(city);")
                .lines();

        assertThat(database.rows("SELECT city, n FROM sums")).containsExactly("A,1");
        assertThat(Cli.rejects(folder))
                .map(reject -> reject.get("detail").asText())
                .hasSize(3)
                .allMatch(detail -> detail.contains("column 'city'"))
                .filteredOn(detail -> detail.contains("without its PRIMARY KEY"))
                .hasSize(1);
    }
}
