package io.tidemark.e2e.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Project;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each mistake in a script gives one line with its place, and exit status 2. */
class ScriptErrorsTest {
    private static final String TABLES =
            """
            CREATE TABLE m (id INT, ts TIMESTAMP(3), voltage DOUBLE, city STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = 'm');
            CREATE TABLE t (ws TIMESTAMP(3), n BIGINT, city STRING, PRIMARY KEY (ws) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = 't');
            """;

    private static final String PASSWORD = "marker-5ecret";

    @TempDir Path folder;

    /** The § stands where the error must point. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '^',
            textBlock =
                    """
                    §SELEKT * FROM m | Did you mean 'SELECT'?
                    CREATE §STREM s INTO a AS SELECT count(*) FROM m INTERVAL(1m) | Did you mean STREAM?
                    SELECT id FROM m WHERE id §§ 1 | syntax error
                    SELECT §'open FROM m | never closed
                    SELECT id FROM m §WHERE | ends too early
                    SELECT '§${NO_SUCH_VARIABLE}' | variable NO_SUCH_VARIABLE is not set
                    SELECT §voltag FROM m | unknown column 'voltag'. Did you mean 'voltage'?
                    SELECT * FROM §nowhere | unknown table 'nowhere'
                    SELECT §frob(id) FROM m | unknown function 'frob'
                    SET §'tidemark.kafak' = 'x' | Did you mean 'tidemark.kafka'?
                    SET §'tidemark.end-of-input' = 'x' | close, keep-open
                    SET §'parallelism.default' = 'many' | parallelism.default
                    SET §'execution.checkpointing.unaligned.enabled' = 'true' | two halves of an update
                    SET §'execution.checkpointing.mode' = 'AT_LEAST_ONCE' | two halves of an update
                    CREATE TABLE x (a §INTT) WITH ('connector' = 'changelog') | INTT
                    CREATE TABLE x (a INT) WITH (§'connector' = 'chanelog') | Did you mean 'changelog'?
                    CREATE TABLE x (a INT) WITH ('connector' = 'changelog', §'topik' = 'x') | Did you mean 'topic'?
                    CREATE TABLE x (a INT) WITH ('connector' = 'changelog', §'envelope' = 'x') | auto, debezium, canal, maxwell, ogg, plain
                    CREATE TABLE x (a STRING METADATA FROM §'tabel') WITH ('connector' = 'changelog') | Did you mean 'table'?
                    CREATE TABLE x (a INT, §shard STRING METADATA) WITH ('connector' = 'changelog') | unknown metadata key 'shard'
                    CREATE TABLE x (a INT, §op_ts TIMESTAMP(3) METADATA) WITH ('connector' = 'changelog') | Declare it as TIMESTAMP_LTZ(3)
                    CREATE TABLE x (§a MAP<INT, INT> METADATA FROM 'table' VIRTUAL) WITH ('connector' = 'changelog') | Declare it as STRING
                    CREATE TABLE x (table_name STRING METADATA VIRTUAL, a §INTT) WITH ('connector' = 'changelog') | INTT
                    CREATE TABLE x (a INT, §operation STRING METADATA, PRIMARY KEY (a, operation) NOT ENFORCED) WITH ('connector' = 'changelog') | Take it out of the PRIMARY KEY
                    CREATE TABLE x (a INT, §table_name STRING METADATA, PRIMARY KEY (table_name) NOT ENFORCED) WITH ('connector' = 'changelog') | names a shard and not a row
                    CREATE TABLE x (a INT, §operation STRING METADATA) WITH ('connector' = 'changelog', 'path' = 'x'); SELECT * FROM x | would not equal the row that was added
                    CREATE TABLE x (table_name STRING METADATA) LIKE t; §INSERT INTO x SELECT *, 'a' FROM t | can only be read
                    CREATE TABLE x (a INT) WITH ('connector' = 'changelog', 'path' = 'x', §'version-column' = 'a'); SELECT * FROM x | Declare a PRIMARY KEY
                    CREATE TABLE x WITH (§'version-column' = 'voltag') LIKE m; SELECT * FROM x | Did you mean 'voltage'?
                    CREATE TABLE x WITH (§'version-column' = 'id') LIKE m; SELECT * FROM x | a row of its own
                    CREATE TABLE x (a ARRAY<INT>) WITH (§'version-column' = 'a') LIKE m; SELECT * FROM x | has no order
                    CREATE TABLE x WITH ('version-column' = 'ts', §'deduplicate' = 'false') LIKE m; SELECT * FROM x | which this turns off
                    §CREATE TABLE x (a INT) WITH ('connector' = 'changelog'); SELECT * FROM x | either 'topic'
                    CREATE TABLE x (a INT) WITH ('connector' = 'datagen', §'rows-per-secnd' = '1'); SELECT * FROM x | Did you mean 'rows-per-second'?
                    CREATE TABLE x (a INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'capture', §'url' = 'jdbc:x'); SELECT * FROM x | jdbc:postgresql://host:port/database
                    CREATE TABLE x (a INT) WITH (§'connector' = 'merge'); SELECT * FROM x | can only be written
                    §INSERT INTO t SELECT ts, city, city FROM m | column 'n' of table 't' is BIGINT
                    CREATE STREAM s §TRIGER AT_ONCE INTO a AS SELECT count(*) FROM m INTERVAL(1m) | expected TRIGGER
                    CREATE STREAM s INTO a §SUBTABLE(x) AS SELECT count(*) FROM m INTERVAL(1m) | PARTITION BY
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m PARTITION BY city §INTERVL(1m) | INTERVAL(size)
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(§0s) | above zero
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(§10min) | one of the units
                    CREATE STREAM s INTO a AS SELECT count(*) FROM §mm INTERVAL(1m) | unknown table 'mm'
                    CREATE STREAM s INTO a AS SELECT avg(§voltag) FROM m INTERVAL(1m) | Did you mean 'voltage'?
                    CREATE STREAM s INTO a AS SELECT count(*), §citi FROM m PARTITION BY city INTERVAL(1m) | Did you mean 'city'?
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m WHERE §cty = 'a' INTERVAL(1m) | Did you mean 'city'?
                    CREATE STREAM s INTO a AS SELECT §avgg(voltage) FROM m INTERVAL(1m) | Did you mean 'avg'?
                    CREATE STREAM s INTO a AS SELECT §sum(city) FROM m INTERVAL(1m) | takes a number
                    CREATE STREAM s INTO a AS SELECT count(*), §voltage FROM m INTERVAL(1m) | Add it to PARTITION BY
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m WHERE §max(id) > 1 INTERVAL(1m) | cannot stand in WHERE
                    §CREATE STREAM s INTO a AS SELECT sum(RAND()) FROM m INTERVAL(1m) | depends on RAND
                    §CREATE STREAM s INTO a AS SELECT count(*) FROM m WHERE ts < NOW() INTERVAL(1m) | depends on NOW
                    §CREATE STREAM s INTO a AS SELECT count(*) FROM m WHERE ts < LOCALTIMESTAMP INTERVAL(1m) | depends on LOCALTIMESTAMP
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(§-1m) | cannot be negative
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m, §1m) | less than the window's size
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1h) SLIDING(§2h) | Shorten the step
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1h) SLIDING(§0s) | above zero
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1w) SLIDING(§1s) | more than 100000 windows
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1n) SLIDING(§1d) | INTERVAL(3n) SLIDING(1n)
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(90d, §1n) | Write days
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m SESSION(ts, §0s) | above zero
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m SESSION(ts, §1n) | only an INTERVAL
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m SESSION(§id, 1s) | is a timestamp
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m SESSION(ts, 1s) §FILL(PREV) | belongs to an INTERVAL
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m COUNT_WINDOW(§0) | above zero
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m COUNT_WINDOW(§-3) | above zero
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m COUNT_WINDOW(3, §4) | Shorten the step
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m STATE_WINDOW(§max(id)) | cannot stand in a window
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m STATE_WINDOW(§citi) | Did you mean 'city'?
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m EVENT_WINDOW START WITH §id END WITH id > 1 | expected a condition
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m EVENT_WINDOW START WITH id > §1 | Add END WITH
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m) FILL(§LAST) | PREV, NEXT, LINEAR
                    CREATE STREAM s INTO a AS SELECT count(*) n, max(id) x FROM m INTERVAL(1m) §FILL(VALUE, 0) | one for each of these columns: n, x
                    CREATE STREAM s INTO a AS SELECT count(*) n FROM m INTERVAL(1m) FILL(VALUE, §'none') | does not fit column 'n'
                    CREATE STREAM s INTO a AS SELECT max(id) n FROM m INTERVAL(1m) FILL(VALUE, §3000000000) | does not fit column 'n'
                    CREATE STREAM s INTO a AS SELECT max(id), min(id), §city FROM m INTERVAL(1m) | as in last(city)
                    CREATE STREAM s INTO a AS SELECT percentile(id, §101) FROM m INTERVAL(1m) | from 0 to 100
                    CREATE STREAM s INTO a AS SELECT sum(§DISTINCT id) FROM m INTERVAL(1m) | only count takes DISTINCT
                    CREATE STREAM s INTO a AS SELECT §elapsed(id) FROM m INTERVAL(1m) | takes a timestamp
                    CREATE STREAM s INTO a AS SELECT last(id > 1) n FROM m INTERVAL(1m) FILL(VALUE, §'abc') | does not fit column 'n'
                    CREATE STREAM s INTO a AS SELECT last(ts) n FROM m INTERVAL(1m) FILL(VALUE, §'noon') | does not fit column 'n'
                    CREATE STREAM s INTO a AS SELECT last(CAST(id AS DECIMAL(5, 2))) n FROM m INTERVAL(1m) FILL(VALUE, §1000) | does not fit column 'n'
                    CREATE STREAM s INTO a AS SELECT count(*) §AS FROM m INTERVAL(1m) | no name after it
                    CREATE VIEW j AS SELECT m.ts FROM m JOIN t ON m.city = t.city; CREATE STREAM s IGNORE UPDATE 1 INTO a AS SELECT count(*) FROM §j INTERVAL(1m) | have no key
                    SET 'table.local-time-zone' = 'Europe/Berlin'; CREATE VIEW z AS SELECT CAST(ts AS TIMESTAMP_LTZ(3)) ts, city FROM m; CREATE STREAM s INTO §t AS SELECT count(*), max(city) FROM z INTERVAL(1h) | two windows one key
                    CREATE STREAM s INTO a AS SELECT count(*) FILTER (WHERE §id) FROM m INTERVAL(1m) | expected a condition
                    CREATE STREAM s TRIGGER MAX_DELAY §INTO a AS SELECT count(*) FROM m INTERVAL(1m) | expected a time
                    CREATE STREAM s DELETE_MARK 1d §DELETE_MARK 2d INTO a AS SELECT count(*) FROM m INTERVAL(1m) | given twice
                    CREATE STREAM s INTO §t AS SELECT _wstart, max(city), min(city) FROM m COUNT_WINDOW(2) | column 'n' of table 't' is BIGINT
                    CREATE STREAM s INTO §t AS SELECT count(*) FROM m INTERVAL(1m) | takes 3 columns
                    CREATE STREAM s INTO §t AS SELECT count(*) FROM m PARTITION BY city INTERVAL(1m) | Declare PRIMARY KEY (city, ws)
                    CREATE STREAM §m INTO a AS SELECT count(*) FROM m INTERVAL(1m) | is taken
                    CREATE TOPIC §`a b` AS SELECT * FROM m | does not allow the topic name
                    CREATE TOPIC a AS SELECT §nope FROM m | unknown column 'nope'
                    CREATE TOPIC a §WITH META AS SELECT * FROM m | needs AS STABLE or AS DATABASE
                    CREATE TOPIC a AS §TABLE m | SELECT, STABLE or DATABASE
                    CREATE TOPIC a AS STABLE §mm | 'mm'
                    CREATE TOPIC a AS STABLE m WHERE §nope > 1 | unknown column 'nope'
                    CREATE TOPIC a AS STABLE m WHERE true §GROUP BY city | expected ';'
                    CREATE DATABASE shop; CREATE TOPIC a AS DATABASE §shops | Did you mean 'shop'?
                    CREATE DATABASE shop; CREATE TOPIC a AS DATABASE §shop | has no source table
                    CREATE TOPIC §_tidemark_topics AS STABLE m | own list of topics
                    SET §'tidemark.topic.partitions' = '0' | from 1 to
                    SET §'tidemark.topic.partitions' = 'many' | a whole number
                    SET §'tidemark.topic.retention' = '0 s' | before they are read
                    SET §'tidemark.rejects.topic' = 'a b' | does not allow the topic name
                    SET 'tidemark.rejects.topic' = 'r'; CREATE TOPIC §r AS SELECT * FROM m | a topic of its own
                    SET §'tidemark.rejects.path' = '' | is empty
                    SET §'table.exec.sink.upsert-materialize' = 'NONE' | a result's key
                    CREATE VIEW j AS SELECT m.ts, RAND() r FROM m JOIN t ON m.city = t.city; §CREATE STREAM s INTO a AS SELECT sum(r) FROM j INTERVAL(1m) | depends on RAND
                    CREATE TABLE x (w TIMESTAMP(0) PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'print'); CREATE STREAM s INTO §x AS SELECT _wstart FROM m INTERVAL(500a) | two windows one key
                    CREATE TABLE x (§current FLOAT) WITH ('connector' = 'changelog') | back-quotes
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m); CREATE TABLE x WITH ('connector' = 'print') LIKE §a | a stream
                    SELECT id FROM m WHERE city = §"Beijing" | single quotes
                    SELECT id§::text FROM m | CAST(x AS type)
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m WHERE ts > §now - 1d INTERVAL(1m) | fixed time
                    CREATE STREAM s INTO a AS SELECT §last(*) FROM m INTERVAL(1m) | last(
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m) §NOTIFY('ws://localhost') ON (WINDOW_CLOSE) | CREATE TOPIC
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m STATE_WINDOW(city) §TRUE_FOR(5s) | HAVING _wduration
                    §CREATE STABLE x (ts TIMESTAMP, v INT) TAGS (city BINARY(8)) | tags as columns
                    §CREATE MATERIALIZED VIEW x AS SELECT id FROM m | CREATE TABLE dw.name AS
                    CREATE STREAM s §INTERVAL(1m) SLIDING(1m) FROM m INTO a AS SELECT count(*) FROM %%trows | TDengine 3.3.7
                    CREATE STREAM s INTO a AS SELECT §mavg(voltage, 3) FROM m PARTITION BY city | COUNT_WINDOW(n, 1)
                    SELECT §delta(voltage) FROM m | of a CREATE STREAM
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m) ON §tz | 'ts'
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m) HAVING §voltage > 1 | PARTITION BY
                    CREATE STREAM s INTO a AS SELECT §delta(city) FROM m INTERVAL(1m) | a number
                    CREATE STREAM s INTO a AS SELECT §diff(voltage) FROM m INTERVAL(1m) | delta
                    CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m) FILL(NULL) HAVING §max(id) > 1 | Select it as a column
                    CREATE STREAM s INTO a AS SELECT sum(m.§voltag) FROM m JOIN t ON m.city = t.city INTERVAL(1m) | Did you mean 'voltage'?
                    CREATE STREAM s INTO a AS SELECT max(§city) FROM m JOIN t ON m.ts = t.ws INTERVAL(1m) | its table's alias
                    CREATE DATABASE x WITH (§'connector' = 'captur') | Did you mean 'capture'?
                    CREATE DATABASE x WITH ('connector' = 'changelog', §'topik' = 'x') | Did you mean 'topic'?
                    """)
    void checkPointsAtTheMistake(String marked, String explanation) throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve("a.sql"), TABLES + marked.replaceFirst("§", "") + ";");

        assertThat(Cli.call("check", script.toString()).error(2))
                .startsWith("error: " + script + ":3:" + (marked.indexOf('§') + 1) + ": ")
                .contains(explanation)
                .hasSizeLessThan(script.toString().length() + 260);
    }

    @Test
    void checkOfDeclaredTablesConnectsToNothingAndSaysWhatStoresNothing() throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve("a.sql"),
                        TABLES
                                + "CREATE STREAM s INTO a AS SELECT count(*) FROM m INTERVAL(1m);"
                                + " CREATE TOPIC x AS SELECT * FROM a;");
        String nowhere = "127.0.0.1:" + Ports.free();

        Outcome checked =
                Cli.call(
                        "check",
                        script.toString(),
                        Project.script("capture/trigger"),
                        Project.script("merge/orders"),
                        "-D",
                        "tidemark.kafka=" + nowhere,
                        "-D",
                        "DB_URL=jdbc:postgresql://" + nowhere + "/db");

        assertThat(checked.lines()).hasSize(3).allMatch(line -> line.endsWith(": ok"));
        assertThat(checked.err())
                .contains("'a' is not a declared table, so stream 's' stores nothing");
    }

    @Test
    void aSecretNextToAMistakeIsNotShown() throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve("a.sql"),
                        "CREATE TABLE x (a INT) WITH ('connector' = 'jdbc', 'password'"
                                + " '${DB_PASSWORD}');");

        assertThat(Cli.call("check", script.toString(), "-D", "DB_PASSWORD=" + PASSWORD).error(2))
                .contains("a.sql:1:")
                .doesNotContain(PASSWORD);
    }

    @Test
    void theLimitsOfAScriptAreRefusedBeforeItIsPlanned() throws IOException {
        Path script = folder.resolve("a.sql");
        Files.writeString(script, "SELECT " + "(".repeat(50_000) + "1" + ")".repeat(50_000));
        assertThat(Cli.call("check", script.toString()).error(2))
                .contains("a.sql:1:108: ", "more than 100 deep");

        Files.writeString(script, "SELECT 1;".repeat(120_000));
        assertThat(Cli.call("check", script.toString()).error(2)).contains("at most 1 MiB");

        Files.writeString(
                script,
                TABLES
                        + "CREATE STREAM s INTO a AS SELECT sum(id)"
                        + " + 1".repeat(100_000)
                        + " FROM m PARTITION BY city INTERVAL(1m);");
        assertThat(Cli.call("check", script.toString()).error(2))
                .contains("a.sql:3:", "more than 1000 operators");

        Files.writeString(
                script,
                TABLES
                        + IntStream.range(0, 100_000)
                                .mapToObj(n -> n == 7 ? "id" : "" + n)
                                .collect(joining(",", "SELECT id FROM m WHERE id IN (", ")")));
        assertThat(Cli.call("check", script.toString()).error(2))
                .contains("a.sql:3:", "more than 500", "join");
    }

    @Test
    void aWrongCallExitsWithTwo() {
        assertThat(Cli.call("run").error(2)).contains("tidemark run --help");
        assertThat(Cli.call("run", "--output", "xml", "a.sql").error(2)).contains("--output");
        assertThat(Cli.call("run", folder.resolve("none.sql").toString()).error(2))
                .contains("no such file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "check", "sandbox", "demo"})
    void everyCommandHasHelp(String command) {
        assertThat(Cli.call(command, "--help").lines().get(0))
                .startsWith("Usage: tidemark " + command);
    }
}
