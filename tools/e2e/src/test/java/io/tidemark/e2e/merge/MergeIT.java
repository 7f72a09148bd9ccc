package io.tidemark.e2e.merge;

import static io.tidemark.e2e.support.MergeScript.ID_AND_V;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.EachProduct;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.table.MergeStrategy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;

/** What jobs write into each database, and what they refuse. */
@ParameterizedClass
@EachProduct
class MergeIT {
    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TargetDatabase database;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(product);
    }

    private MergeScript script(String columns) {
        return new MergeScript(folder, database, columns);
    }

    @Test
    void anyNamesAndValuesStayText() throws Exception {
        script(
                        "`order` STRING, `电压?` DECIMAL(5, 2), `a\"b` STRING, `Mixed``\\'` INT,"
                                + " PRIMARY KEY (`order`) NOT ENFORCED")
                .into("it's; Odd", "version-column=电压?")
                .into("Select?", "strategy=snapshot")
                .intoKeyless("日志", "updates=store")
                .run(
                        "{'order':'a','电压?':1.5,'a\\'b':'\\t\\\\N\\n\\u0027); DROP 😀 ?'}",
                        "{'order':'A'}",
                        "{'order':'a '}",
                        "{'op':'d','before':{'order':'A'}}",
                        "{'op':'u','before':{'order':'a '},'after':{'order':'b'}}")
                .lines();

        String select = "SELECT \"order\", \"电压?\" * 100 = 150, \"a\"\"b\" FROM ";
        String first = "a," + database.pick("t", "1", "1") + ",\t\\N\n'); DROP 😀 ?";
        assertThat(database.rows(select + database.merged("\"it's; Odd\"")))
                .containsExactly(first, "b,null,null");
        assertThat(database.rows(select + "\"Select?_current\""))
                .containsExactly(first, "b,null,null");
        assertThat(database.rows(select + "\"日志\"")).hasSize(6).contains(first);
        assertThat(database.tables())
                .as("a job that has ended leaves no stage")
                .noneMatch(table -> table.contains("stage"));
    }

    @Test
    void aColumnThatTheDatabaseComputesIsRefused() throws Exception {
        String computed =
                database.pick(
                        "text GENERATED ALWAYS AS ('x') STORED)",
                        "text AS ('x'))",
                        "String MATERIALIZED 'x') ENGINE = ReplacingMergeTree() ORDER BY id");
        String id = database.pick("id int PRIMARY KEY", "id int PRIMARY KEY", "id Int32");
        database.execute(
                "CREATE TABLE t (" + id + ", v " + computed,
                "CREATE TABLE audited ("
                        + id
                        + ", v "
                        + database.pick("text", "text", "String")
                        + ", load_time "
                        + computed);

        assertThat(script(ID_AND_V).into("t").run().error(1))
                .contains("column 'v'", "the database computes");
        assertThat(script(ID_AND_V).into("audited").run().error(1))
                .contains("column 'load_time'", "'audit-columns'");
    }

    @Test
    void aKeyOrVersionColumnThatRoundsIsWarnedOf() throws Exception {
        database.execute(
                database.pick(
                        "CREATE TABLE t (d date, ts timestamp(0), fine numeric(9, 3), ver"
                                + " numeric(9, 1), PRIMARY KEY (d, ts, fine))",
                        "CREATE TABLE t (d date, ts datetime, fine decimal(9, 3), ver decimal(9,"
                                + " 1), PRIMARY KEY (d, ts, fine))",
                        "CREATE TABLE t (d Date, ts DateTime, fine Decimal(9, 3), ver"
                            + " Nullable(Decimal(9, 1))) ENGINE = ReplacingMergeTree() ORDER BY (d,"
                            + " ts, fine)"));

        Outcome outcome =
                script(
                                "d TIMESTAMP(0), ts TIMESTAMP(3), fine DECIMAL(9, 3), ver"
                                        + " DECIMAL(9, 2), PRIMARY KEY (d, ts, fine) NOT ENFORCED")
                        .into("t", "version-column=ver")
                        .run();

        assertThat(outcome.lines()).isEmpty();
        assertThat(outcome.err())
                .contains("column 'd' is", "column 'ts' is", "column 'ver' is")
                .doesNotContain("'fine'");
    }

    @Test
    void aMissingTableIsCreatedWithEachTypeAndTheAuditColumns() throws Exception {
        LocalDateTime before = LocalDateTime.now(ZoneOffset.UTC).minusSeconds(1);
        script(
                        "id BIGINT, ok BOOLEAN, f FLOAT, d DOUBLE, n DECIMAL(20, 3), dt DATE, ts"
                                + " TIMESTAMP(3), ltz TIMESTAMP_LTZ(6), bin BYTES, tags ARRAY<INT>,"
                                + " PRIMARY KEY (id) NOT ENFORCED")
                .into("t")
                .run(
                        "{'op':'c','ts_ms':5000,'after':{'id':9007199254740993,'ok':true,'f':1.5,'d':0.30000000000000004,'n':'-12345678901234567.891','dt':'2025-03-01','ts':1001,'ltz':'2025-01-01T08:00:00.000001+08:00','bin':'AP8=','tags':[1]}}",
                        "{'id':9007199254740992}")
                .lines();

        String columns =
                "id, CASE WHEN ok THEN 'yes' ELSE 'no' END, f, d, "
                        + database.pick("n", "n", "toString(n)")
                        + ", dt, ts, ltz, "
                        + database.pick("upper(encode(bin, 'hex'))", "hex(bin)", "hex(bin)")
                        + ", tags, event_time, process_time, load_version";
        assertThat(database.rows("SELECT " + columns + " FROM t WHERE id > 9007199254740992"))
                .containsExactly(
                        "9007199254740993,yes,1.5,0.30000000000000004,-12345678901234567.891,2025-03-01,1970-01-01T00:00:01.001,2025-01-01T00:00:00.000001,00FF,[1],1970-01-01T00:00:01.001,1970-01-01T00:00:05,1");
        assertThat(database.rows("SELECT load_time FROM t"))
                .hasSize(2)
                .allMatch(
                        time ->
                                LocalDateTime.parse(time).isAfter(before)
                                        && LocalDateTime.parse(time)
                                                .isBefore(before.plusMinutes(5)));
    }

    @Test
    void aLowerVersionNeitherReplacesNorRevivesARow() throws Exception {
        MergeScript script =
                script("id INT, ver INT, PRIMARY KEY (id) NOT ENFORCED")
                        .into("latest", "version-column=ver")
                        .into("versions", "version-column=ver", "strategy=snapshot");

        script.run(
                        "{'id':1,'ver':3}",
                        "{'id':1,'ver':1}",
                        "{'id':2,'ver':5}",
                        "{'op':'d','before':{'id':2}}",
                        "{'id':3,'ver':9}")
                .lines();
        script.run("{'id':1,'ver':2}", "{'id':2,'ver':4}", "{'id':3,'ver':10}").lines();

        assertThat(database.rows("SELECT id, ver FROM " + database.merged("latest")))
                .containsExactly("1,3", "3,10");
        assertThat(database.rows("SELECT id, ver FROM versions_current"))
                .containsExactly("1,3", "3,10");
        assertThat(database.rows("SELECT id, ver FROM " + database.merged("versions")))
                .containsExactly("1,3", "2,5", "3,10", "3,9");
    }

    @Test
    void appendRefusesUpdatesUnlessToldToStoreOrRejectThem() throws Exception {
        String[] messages = {
            "{'id':1,'v':'a'}",
            "{'op':'u','after':{'id':1,'v':'b'}}",
            "{'op':'d','before':{'id':1}}"
        };

        assertThat(script(ID_AND_V).intoKeyless("refusing").run(messages).error(1))
                .contains("job.sql:2:", "this is an update", "m.jsonl:2", "'store'");
        script(ID_AND_V)
                .intoKeyless("kept", "updates=store")
                .into("rejecting", "strategy=append", "updates=reject")
                .run(messages)
                .lines();

        assertThat(
                        database.cells(
                                "SELECT operation, v FROM kept ORDER BY load_version,"
                                        + " load_sequence"))
                .map(row -> String.join(",", row))
                .containsExactly("c,a", "u,b", "d,b");
        assertThat(database.rows("SELECT v FROM rejecting")).containsExactly("a");
        assertThat(database.rows("SELECT target, operation FROM tidemark_rejects"))
                .containsExactly("rejecting,delete", "rejecting,upsert");
    }

    @Test
    void equalEventsWithoutAKeyAllArriveAlsoInTwoCheckpoints() throws Exception {
        MergeScript script = script("v STRING").into("t");
        // A periodic checkpoint could fall between the two events of a run.
        List<String> oneCheckpoint = List.of("-D", "execution.checkpointing.interval=1000h");

        script.run(oneCheckpoint, "{'v':'a'}", "{'v':'a'}").lines();
        script.run(oneCheckpoint, "{'v':'a'}", "{'v':'a'}").lines();

        assertThat(database.rows("SELECT v, load_version FROM t"))
                .containsExactly("a,1", "a,1", "a,2", "a,2");
    }

    @Test
    void rowsThatTheDatabaseRefusesAreRejectedAndTheRestCommit() throws Exception {
        String own =
                database.pick(
                        "id int CHECK (id <> 13), v varchar(3), note varchar(9) DEFAULT 'mine'",
                        "id int CHECK (id <> 13), v varchar(3), note varchar(9) DEFAULT 'mine'",
                        "id UInt8, v FixedString(3), note String DEFAULT 'mine', load_version"
                                + " Int64");
        String times = database.pick("timestamptz", "datetime(6)", "String");
        String periods =
                database.pick(
                                "valid_from %1$s, valid_to %1$s, end_version bigint, load_version"
                                        + " bigint",
                                "valid_from %1$s, valid_to %1$s, end_version bigint, load_version"
                                        + " bigint",
                                "valid_from %1$s, valid_to Nullable(%1$s), end_version"
                                        + " Nullable(Int64)")
                        .formatted(times);
        String keyed =
                database.pick(
                        "CREATE TABLE %s (%s, PRIMARY KEY (%s))",
                        "CREATE TABLE %s (%s, PRIMARY KEY (%s))",
                        "CREATE TABLE %s (%s) ENGINE = ReplacingMergeTree() ORDER BY (%s)");
        database.execute(
                keyed.formatted("latest", own, "id"),
                keyed.formatted("versions", own + ", " + periods, "id, valid_from"),
                "CREATE TABLE clicks ("
                        + own
                        + ")"
                        + database.pick("", "", " ENGINE = MergeTree() ORDER BY id"));
        int forbidden = database.pick(13, 13, 256);

        Outcome merged =
                script(ID_AND_V)
                        .into("latest")
                        .into("versions", "strategy=snapshot")
                        .intoKeyless("clicks")
                        .run(
                                IntStream.range(0, 100)
                                        .mapToObj(
                                                id ->
                                                        "{'id':%d,'v':'%s'}"
                                                                .formatted(
                                                                        id == 13 ? forbidden : id,
                                                                        id == 40
                                                                                ? "long"
                                                                                : id == 77
                                                                                        ? "a\\u0000b"
                                                                                        : "yes"))
                                        .toArray(String[]::new));

        // Only PostgreSQL has no room for a NUL.
        List<String> reasons =
                database.pick(
                        List.of("check constraint", "too long", "NUL"),
                        List.of("Check constraint", "too long"),
                        List.of("column 'id' is UInt8", "column 'v' is FixedString(3)"));
        assertThat(merged.err())
                .contains(
                        "rejected "
                                + 3 * reasons.size()
                                + " records. See the table tidemark_rejects");
        for (String table : List.of("latest", "versions", "clicks")) {
            assertThat(database.rows("SELECT count(*), min(note) FROM " + table))
                    .containsExactly((100 - reasons.size()) + ",mine");
            assertThat(
                            database.rows(
                                            "SELECT reason, detail, record FROM tidemark_rejects"
                                                    + " WHERE target = '"
                                                    + table
                                                    + "'")
                                    .toString())
                    .contains(reasons)
                    .contains("refused", "\"long\"");
        }
    }

    @Test
    void aNullKeyIsAGroup() throws Exception {
        Files.write(folder.resolve("m.jsonl"), List.of("{\"ts\":1,\"city\":\"a\"}", "{\"ts\":2}"));
        StringBuilder script =
                new StringBuilder(
                        "CREATE TABLE m (ts TIMESTAMP(3), city STRING) WITH ('connector' ="
                                + " 'changelog', 'path' = '${DIR}/m.jsonl');");
        for (MergeStrategy strategy : MergeStrategy.values()) {
            script.append(
                    """
                    CREATE TABLE t_%1$s (city STRING, spare INT, n BIGINT, ends TIMESTAMP(6), PRIMARY KEY (city, ends) NOT ENFORCED) WITH (%2$s, 'strategy' = '%1$s');
                    CREATE STREAM s_%1$s INTO t_%1$s (ends, n, city) AS SELECT _wend, count(*), last_row(city) FROM m PARTITION BY city INTERVAL(1s);
                    """
                            .formatted(
                                    strategy, database.options(database.url(), "t_" + strategy)));
        }

        Cli.run(folder, script.toString()).lines();

        for (MergeStrategy strategy : MergeStrategy.values()) {
            assertThat(database.rows("SELECT city, spare, n, ends FROM t_" + strategy))
                    .containsExactly(
                            "a,null,1,1970-01-01T00:00:01", "null,null,1,1970-01-01T00:00:01");
        }
        assertThat(database.rows("SELECT detail FROM tidemark_rejects")).isEmpty();
    }

    @Test
    void aTargetThatDoesNotFitIsRefusedAtTheStart() throws Exception {
        String create =
                database.pick(
                        "CREATE TABLE %s (%s, PRIMARY KEY (%s))",
                        "CREATE TABLE %s (%s, PRIMARY KEY (%s))",
                        "CREATE TABLE %s (%s) ENGINE = ReplacingMergeTree() ORDER BY (%s)");
        database.execute(
                create.formatted("narrow", "id int", "id"),
                create.formatted("other_key", "id int, v int", "v"),
                create.formatted("dated", "id date, v text", "id"),
                create.formatted("plain", "id int, v text", "id"));

        assertThat(script(ID_AND_V).into("narrow").run().error(1))
                .contains("job.sql:2:", "has no column 'v'", "ADD COLUMN");
        assertThat(script(ID_AND_V).into("other_key").run().error(1))
                .contains(
                        "does not have the script's key",
                        database.pick(
                                "ADD UNIQUE (\"id\")", "ADD UNIQUE (`id`)", "ORDER BY (`id`)"));
        assertThat(script(ID_AND_V).into("dated").run().error(1))
                .contains("column 'id'", "cannot hold the script's INT");
        assertThat(script(ID_AND_V).into("plain", "strategy=snapshot").run().error(1))
                .contains("has no column 'valid_from'");
        assertThat(script(ID_AND_V).into("nowhere.t").run().error(1))
                .contains("there is no", "nowhere", "Run CREATE");
        if (product != DatabaseProduct.CLICKHOUSE) {
            database.execute(
                    create.formatted("demanding", "id int, v text, extra int NOT NULL", "id"));
            assertThat(script(ID_AND_V).into("demanding").run().error(1))
                    .contains("column 'extra'", "every row would be refused");
        }
        assertThat(database.tables()).noneMatch(table -> table.startsWith("tidemark"));
    }

    @Test
    void aNullableColumnThatTheScriptGainsIsAdded() throws Exception {
        script(ID_AND_V).intoEachStrategy().run("{'id':1,'v':'a'}").lines();

        script("id INT, v STRING, more INT, PRIMARY KEY (id) NOT ENFORCED")
                .intoEachStrategy()
                .run("{'id':2,'more':7}")
                .lines();

        for (String table : List.of("latest", "versions_current", "changes")) {
            assertThat(database.rows("SELECT id, v, more FROM " + table))
                    .containsExactly("1,a,null", "2,null,7");
        }
        assertThat(
                        script("id INT, must INT NOT NULL, PRIMARY KEY (id) NOT ENFORCED")
                                .into("latest")
                                .run()
                                .error(1))
                .contains("has no column 'must'");
    }
}
