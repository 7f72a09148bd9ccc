package io.tidemark.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The merge connector on a real PostgreSQL. */
class MergeIT {
    private static final String COLUMNS = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";

    @TempDir Path folder;
    @AutoClose TestDatabase database;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = TestDatabase.create();
    }

    private String copy(String columns, String sourceOptions, String table) {
        return "CREATE TABLE m (%1$s) WITH (%2$s);\nCREATE TABLE t (%1$s) WITH (%3$s); INSERT INTO t SELECT * FROM m;"
                .formatted(columns, sourceOptions, database.options("merge", table));
    }

    private Outcome merge(String columns, String table, String... messages) throws IOException {
        Files.write(
                folder.resolve("m.jsonl"),
                Stream.of(messages).map(message -> message.replace('\'', '"')).toList());
        return Cli.run(
                folder,
                copy(columns, "'connector' = 'changelog', 'path' = '${DIR}/m.jsonl'", table),
                "-D",
                "parallelism.default=2");
    }

    @Test
    void aMissingTableIsCreatedWithAuditColumnsAndAnyNamesAndValuesStayText() throws Exception {
        merge(
                        "`order` INT, `电压?` DECIMAL(5, 2), `a\"b` STRING, ts TIMESTAMP(3), bin"
                                + " BYTES, tags ARRAY<INT>, PRIMARY KEY (`order`) NOT ENFORCED",
                        "it's; Odd",
                        "{'op':'c','ts_ms':5000,'after':{'order':1,'电压?':1.5,'a\\'b':'\\t\\\\N\\n"
                                + "); DROP','ts':1000,'bin':'AAE=','tags':[1]}}",
                        "{'order':2}",
                        "{'order':3}",
                        "{'op':'d','before':{'order':2}}",
                        "{'op':'u','before':{'order':3},'after':{'order':4}}")
                .lines();

        assertThat(database.rows("SELECT \"order\" FROM \"it's; Odd\"")).containsExactly("1", "4");
        assertThat(
                        database.rows(
                                "SELECT \"电压?\", \"a\"\"b\", bin, tags, event_time, extract(epoch"
                                        + " FROM process_time)::int, load_time IS NOT NULL,"
                                        + " load_version FROM \"it's; Odd\" WHERE \"order\" = 1"))
                .containsExactly("1.50,\t\\N\n); DROP,\\x0001,[1],1970-01-01 00:00:01,5,t,1");
        assertThat(database.number("SELECT sum(changes) FROM tidemark_commits")).isEqualTo(6);
    }

    @Test
    void rowsThatTheDatabaseRefusesAreRejectedAndTheRestCommit() throws Exception {
        database.execute(
                "CREATE TABLE t (id int PRIMARY KEY CHECK (id <> 13), v varchar(3), note text"
                        + " DEFAULT 'mine')");

        Outcome merged =
                merge(
                        COLUMNS,
                        "t",
                        IntStream.range(0, 100)
                                .mapToObj(
                                        id ->
                                                "{'id':%d,'v':'%s'}"
                                                        .formatted(
                                                                id,
                                                                id == 40
                                                                        ? "long"
                                                                        : id == 77
                                                                                ? "a\\u0000"
                                                                                : "ok"))
                                .toArray(String[]::new));

        assertThat(merged.err()).contains("rejected 3 records. See the table tidemark_rejects");

        assertThat(database.rows("SELECT count(*), min(note) FROM t WHERE v = 'ok'"))
                .containsExactly("97,mine");
        assertThat(
                        database.rows(
                                "SELECT record->>'id', reason, substring(detail FROM 'check"
                                        + " constraint|too long|NUL') FROM tidemark_rejects"))
                .containsExactly(
                        "13,refused,check constraint", "40,refused,too long", "77,refused,NUL");
    }

    @Test
    void aWindowOfANullPartitionIsRejectedRatherThanFailingTheJob() throws Exception {
        Files.write(folder.resolve("m.jsonl"), List.of("{\"ts\":1,\"city\":\"a\"}", "{\"ts\":2}"));

        Cli.run(
                        folder,
                        """
                        CREATE TABLE m (ts TIMESTAMP(3), city STRING) WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                        CREATE TABLE t (city STRING, spare INT, n BIGINT, until TIMESTAMP(6), PRIMARY KEY (city, until) NOT ENFORCED) WITH (%s);
                        CREATE STREAM s INTO t (until, n, city) AS SELECT _wend, count(*), last_row(city) FROM m PARTITION BY city INTERVAL(1s);\
                        """
                                .formatted(database.options("merge", "t")))
                .lines();

        assertThat(database.rows("SELECT city, spare, n, until FROM t"))
                .containsExactly("a,null,1,1970-01-01 00:00:01");
        assertThat(database.rows("SELECT detail FROM tidemark_rejects"))
                .containsExactly("column 'city' is in the key, but is NULL");
    }

    @Test
    void aTargetThatDoesNotFitIsRefusedAtTheStart() throws Exception {
        database.execute(
                "CREATE TABLE narrow (id int PRIMARY KEY); CREATE TABLE keyless (id int, v text)");
        database.execute("CREATE TABLE demanding (id int PRIMARY KEY, v text, extra int NOT NULL)");

        assertThat(merge(COLUMNS, "narrow").error(1)).contains("job.sql:2:", "has no column 'v'");
        assertThat(merge(COLUMNS, "demanding").error(1))
                .contains("column 'extra'", "every row would be refused");
        assertThat(merge(COLUMNS, "keyless").error(1)).contains("ADD UNIQUE (\"id\")");
    }

    @Test
    void anOldSavepointIsRefusedUnlessToldToReplay() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        String script = copy(COLUMNS, topic.options(), "t");
        for (String value : List.of("old", "new")) {
            topic.send(0, "{'id':1,'v':'" + value + "'}");
            try (Cli job =
                    Cli.start(
                            folder,
                            script,
                            "--state",
                            folder.resolve("state").toString(),
                            "-D",
                            "parallelism.default=" + (value.equals("old") ? 1 : 2))) {
                job.until(
                        () -> assertThat(database.rows("SELECT v FROM t")).containsExactly(value));
            }
            org.apache.commons.io.FileUtils.copyDirectory(
                    folder.resolve("state").toFile(), folder.resolve(value).toFile());
        }
        topic.send(0, "{'id':2,'v':'later'}");
        assertThat(
                        Cli.run(
                                        folder,
                                        script + "SELECT * FROM m;",
                                        "--state",
                                        folder.resolve("new").toString())
                                .error(1))
                .contains("key index");

        assertThat(Cli.run(folder, script, "--state", folder.resolve("old").toString()).error(1))
                .contains("newer commits than the saved state", "'replay'");
        try (Cli job =
                Cli.start(
                        folder,
                        script,
                        "--state",
                        folder.resolve("old").toString(),
                        "-D",
                        "tidemark.restore.behind=replay")) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT id, v FROM t"))
                                    .containsExactly("1,new", "2,later"));
        }
    }

    @Test
    void lostConnectionsAreRetriedAndEachChangeCommitsOnce() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        try (Cli job = Cli.start(folder, copy(COLUMNS, topic.options(), "t"))) {
            for (int id = 1; id <= 3; id++) {
                long rows = id;
                topic.send(0, "{'id':" + id + "}");
                job.until(
                        () ->
                                assertThat(database.number("SELECT count(*) FROM t"))
                                        .isEqualTo(rows));
                database.execute(
                        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE"
                            + " application_name = 'tidemark' AND datname = current_database() AND "
                                + (id < 3));
            }
            assertThat(job.stop().err()).contains("restarts from its last checkpoint");
        }
        assertThat(database.number("SELECT sum(changes) FROM tidemark_commits")).isEqualTo(3);
    }
}
