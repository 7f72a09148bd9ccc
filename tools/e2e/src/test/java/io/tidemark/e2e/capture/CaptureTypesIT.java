package io.tidemark.e2e.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.ChangesTimeZone;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every value is the same from every method, in the snapshot and as a change. */
@ChangesTimeZone
class CaptureTypesIT {
    /**
     * A column's type in the database and in the script, a literal, and what a message then holds.
     */
    private record Sample(String stored, String declared, String literal, String json) {}

    private static final String POSTGRES =
            """
            timestamp(6)    | TIMESTAMP(6)     | '2024-01-01 08:00:00.123456'    | "2024-01-01 08:00:00.123456"
            timestamptz     | TIMESTAMP_LTZ(6) | '2024-01-01 08:00:00.5+08'      | "2024-01-01 00:00:00.5Z"
            timestamp(6)    | TIMESTAMP(6)     | '1969-12-31 23:59:59.999999'    | "1969-12-31 23:59:59.999999"
            timestamptz     | TIMESTAMP_LTZ(3) | '1960-01-01 08:00:00+08'        | "1960-01-01 00:00:00Z"
            timestamp(3)    | TIMESTAMP(3)     | '0099-01-02 03:04:05'           | "0099-01-02 03:04:05"
            timestamptz     | TIMESTAMP_LTZ(3) | '0099-01-02 08:00:00+08'        | "0099-01-02 00:00:00Z"
            date            | DATE             | '0099-01-02'                    | "0099-01-02"
            date            | DATE             | '1969-07-20'                    | "1969-07-20"
            time(3)         | TIME(3)          | '10:00:01.5'                    | "10:00:01.5"
            numeric(22, 2)  | DECIMAL(22, 2)   | 12345678901234567890.12         | 12345678901234567890.12
            numeric         | DECIMAL(10, 3)   | 1.5                             | 1.500
            bigint          | BIGINT           | 9007199254740993                | 9007199254740993
            smallint        | SMALLINT         | -2                              | -2
            float8          | DOUBLE           | 'NaN'                           | "NaN"
            float8          | DOUBLE           | 0.30000000000000004             | 0.30000000000000004
            real            | FLOAT            | 1.2345678                       | 1.2345678
            real            | DOUBLE           | 1.1                             | 1.100000023841858
            boolean         | BOOLEAN          | true                            | true
            text            | STRING           | '北京😀'''                      | "北京😀'"
            char(4)         | STRING           | 'a'                             | "a   "
            uuid            | STRING           | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
            jsonb           | STRING           | '{"a":1}'                       | "{\\"a\\": 1}"
            mood            | STRING           | 'glad'                          | "glad"
            positive        | INT              | 7                               | 7
            inet            | STRING           | '10.0.0.1'                      | "10.0.0.1"
            bytea           | BYTES            | '\\x0001ff'                     | "AAH/"
            int[]           | ARRAY<INT>       | '{1,NULL}'                      | [1,null]
            timestamp[]     | ARRAY<TIMESTAMP(3)> | '{2024-01-01 08:00:00}'      | ["2024-01-01 08:00:00"]
            int DEFAULT 5   | INT              | NULL                            | null
            """;

    private static final String MYSQL =
            """
            datetime(6)     | TIMESTAMP(6)     | '2024-01-01 08:00:00.123456'    | "2024-01-01 08:00:00.123456"
            timestamp(6)    | TIMESTAMP_LTZ(6) | '2024-01-01 08:00:00.5'         | "2024-01-01 00:00:00.5Z"
            datetime(6)     | TIMESTAMP(6)     | '1969-12-31 23:59:59.999999'    | "1969-12-31 23:59:59.999999"
            datetime        | TIMESTAMP(0)     | '0099-01-02 03:04:05'           | "0099-01-02 03:04:05"
            date            | DATE             | '0099-01-02'                    | "0099-01-02"
            date NOT NULL DEFAULT '2020-01-01' | DATE | '0000-00-00'             | null
            datetime NOT NULL DEFAULT now() | TIMESTAMP(3) | '0000-00-00 00:00:00' | null
            timestamp       | TIMESTAMP_LTZ(3) | '0000-00-00 00:00:00'           | null
            date            | DATE             | '2024-00-10'                    | null
            time(3)         | TIME(3)          | '10:00:01.5'                    | "10:00:01.5"
            year            | SMALLINT         | 1999                            | 1999
            year            | SMALLINT         | 0                               | 0
            decimal(22, 2)  | DECIMAL(22, 2)   | 12345678901234567890.12         | 12345678901234567890.12
            bigint unsigned | DECIMAL(20, 0)   | 18446744073709551615            | 18446744073709551615
            int unsigned    | BIGINT           | 4294967295                      | 4294967295
            tinyint unsigned | SMALLINT        | 255                             | 255
            mediumint       | INT              | -8388608                        | -8388608
            int(5) zerofill | STRING           | 42                              | "42"
            tinyint(1)      | TINYINT          | 21                              | 21
            boolean         | BOOLEAN          | true                            | true
            bit(1)          | BOOLEAN          | 1                               | true
            bit(12)         | BIGINT           | 258                             | 258
            float           | FLOAT            | 1.2345678                       | 1.2345678
            float           | DOUBLE           | 1.1                             | 1.100000023841858
            double          | DOUBLE           | 0.30000000000000004             | 0.30000000000000004
            text CHARACTER SET utf8mb4 | STRING | '北京😀'''                      | "北京😀'"
            varchar(9) CHARACTER SET gbk | STRING | '天津'                       | "天津"
            varchar(9) CHARACTER SET latin1 | STRING | 'é€'                      | "é€"
            char(4)         | STRING           | 'a'                             | "a"
            json            | STRING           | '{"a":[1,"é",null,1.5]}'        | "{\\"a\\": [1, \\"é\\", null, 1.5]}"
            enum('sad', 'glad') | STRING       | 'glad'                          | "glad"
            enum('a', 'so, so') | STRING       | 'so, so'                        | "so, so"
            set('a', 'b', 'c') | STRING        | 'a,c'                           | "a,c"
            binary(4)       | BYTES            | x'0001'                         | "AAEAAA=="
            blob            | BYTES            | repeat(x'ff', 60)               | "////////////////////////////////////////////////////////////////////////////////"
            int DEFAULT 5   | INT              | NULL                            | null
            """;

    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void everyMethodGivesTheExactValue(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            TimeZone.setDefault(TimeZone.getTimeZone("America/Phoenix"));
            List<Sample> samples =
                    database.pick(POSTGRES, MYSQL)
                            .lines()
                            .map(line -> line.split(" *\\| *", -1))
                            .map(cells -> new Sample(cells[0], cells[1], cells[2], cells[3]))
                            .toList();
            database.execute(
                    database.pick(
                            "ALTER DATABASE %s SET timezone = 'Asia/Shanghai'; CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)"
                                    .formatted(database.name()),
                            "SET sql_mode = ''"));
            database.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, flag int, %s)"
                            .formatted(each(samples, "c%d %s", Sample::stored)));

            String insert =
                    "INSERT INTO m VALUES (%d, 1, " + each(samples, "%2$s", Sample::literal) + ")";
            database.execute(insert.formatted(1));
            CaptureJob capture = new CaptureJob(folder);
            String columns =
                    "id INT, "
                            + each(samples, "c%d %s", Sample::declared)
                            + ", PRIMARY KEY (id) NOT ENFORCED";
            Map<String, TestTopic> copies = new TreeMap<>();
            for (String method : List.of("log", "trigger", "id", "flag")) {
                copies.put(
                        method,
                        capture.copy(
                                database,
                                "m",
                                columns,
                                "",
                                new String[] {
                                    "method=" + method,
                                    "cursor-column=" + (method.equals("id") ? "id" : "flag")
                                }));
            }

            try (Cli job = capture.start()) {
                capture.awaitSnapshots(job);
                database.execute(insert.formatted(2));
                String cause = database.pick(": column 'c0'", ": column 'c9'");
                // A time that no type holds: infinity, or more than a day.
                database.execute(
                        database.pick(
                                "INSERT INTO m (id, flag, c0) VALUES (3, 1, 'infinity')",
                                "INSERT INTO m (id, flag, c9) VALUES (3, 1, '100:00:00')"));
                job.until(
                        () ->
                                assertThat(rejected(capture))
                                        .containsOnly(
                                                "t0" + cause,
                                                "t1" + cause,
                                                "t2" + cause,
                                                "t3" + cause));
                for (TestTopic copy : copies.values()) {
                    job.until(() -> assertThat(copy.table()).hasSize(2));
                }
            }

            List<String> wrong = new ArrayList<>();
            for (var copy : copies.entrySet()) {
                for (var message :
                        copy.getValue().read().stream()
                                .filter(message -> message.value() != null)
                                .toList()) {
                    JsonNode row = Json.parse(message.value().getBytes(UTF_8)).get("after");
                    for (int i = 0; i < samples.size(); i++) {
                        if (!row.get("c" + i).toString().equals(samples.get(i).json())) {
                            wrong.add(
                                    copy.getKey()
                                            + ", row "
                                            + row.get("id")
                                            + ": "
                                            + row.get("c" + i)
                                            + " for "
                                            + samples.get(i));
                        }
                    }
                }
            }
            assertThat(wrong).isEmpty();
            // The log has the row a second time, when its flag is reset.
            assertThat(rejected(capture))
                    .as("a row that is polled again is rejected once")
                    .filteredOn(reject -> !reject.startsWith("t0"))
                    .hasSize(3);
        }
    }

    private static List<String> rejected(CaptureJob capture)
            throws IOException, MalformedException {
        return capture.rejects().stream()
                .map(
                        reject ->
                                reject.get("table").asText()
                                        + ": "
                                        + reject.get("detail").asText().split(":", -1)[0])
                .toList();
    }

    private static String each(List<Sample> samples, String form, Function<Sample, String> part) {
        return IntStream.range(0, samples.size())
                .mapToObj(i -> form.formatted(i, part.apply(samples.get(i))))
                .collect(joining(", "));
    }

    /** Each key has more rows than the first page, and an order that is not that of its text. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void pagesFollowEveryKindOfKey(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            String quote = database.pick("\"", "`");
            String table = quote + "电 表?'" + quote;
            database.execute(database.pick("CREATE TYPE mood AS ENUM ('sad', 'glad')", "DO 0"));
            database.execute(
                    "CREATE TABLE %s (mood %s, word varchar(9), raw %s, at %s, %sorder%5$s decimal(20, 1), PRIMARY KEY (mood, word, raw, at, %5$sorder%5$s))"
                            .formatted(
                                    table,
                                    database.pick("mood", "enum('sad', 'glad')"),
                                    database.pick("bytea", "varbinary(4)"),
                                    database.pick("timestamptz(3)", "timestamp(3)"),
                                    quote));
            List<String> rows = new ArrayList<>();
            for (int i = 0; i < 480; i++) {
                rows.add(
                        "('%s', '%s', %s, '2024-01-01 00:00:0%d.5', 900719925474099%d.1)"
                                .formatted(
                                        i % 2 == 0 ? "sad" : "glad",
                                        List.of("a", "B", "é''").get(i / 2 % 3),
                                        database.pick("'\\x%02x'", "x'%02x'")
                                                .formatted(i / 6 % 4 * 80),
                                        i / 24 % 2,
                                        i / 48));
            }
            String insert = "INSERT INTO " + table + " VALUES " + String.join(", ", rows);
            database.execute(insert);
            String columns =
                    "mood STRING, word STRING, `raw` BYTES, `at` TIMESTAMP_LTZ(3), `order`"
                            + " DECIMAL(20, 1), PRIMARY KEY (`order`, `at`, `raw`, word, mood) NOT"
                            + " ENFORCED";

            assertThat(
                            Cli.run(
                                            folder,
                                            "CREATE TABLE m (%s) WITH (%s, 'startup' = 'snapshot'); SELECT * FROM m;"
                                                    .formatted(
                                                            columns,
                                                            database.options("capture", "电 表?'")),
                                            "--output",
                                            "jsonl")
                                    .lines())
                    .hasSize(rows.size())
                    .doesNotHaveDuplicates();

            CaptureJob capture = new CaptureJob(folder);
            TestTopic copy =
                    capture.copy(database, "电 表?'", columns, "", new String[] {"method=trigger"});
            try (Cli job = capture.start()) {
                job.until(() -> assertThat(copy.table()).hasSize(rows.size()));
                database.execute(
                        "DELETE FROM "
                                + table
                                + " WHERE mood = 'sad'; UPDATE "
                                + table
                                + " SET word = 'A' WHERE word = 'a'");
                job.until(
                        () ->
                                assertThat(copy.table())
                                        .hasSize(rows.size() / 2)
                                        .allMatch(row -> row.matches("glad,(A|B|é'),.*")));
            }
        }
    }
}
