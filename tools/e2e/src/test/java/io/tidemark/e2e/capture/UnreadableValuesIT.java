package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A value that its type cannot hold costs its row only where the job uses it, and then for good.
 */
class UnreadableValuesIT {
    private static final String[] METHODS = {
        "method=log", "method=trigger", "method=version cursor-column=version"
    };

    @TempDir Path folder;

    /** Each method feeds a stream that reads {@code ts} and {@code v}, and never {@code spare}. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aCapturedRowCountsWhileTheColumnsInUseCanBeRead(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            String bad = database.pick("'NaN'", "1e30");
            database.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, ts %s, v %s, spare %2$s, version int);"
                                    .formatted(
                                            database.pick("timestamp", "datetime"),
                                            database.pick("numeric", "decimal(65, 0)"))
                            + "INSERT INTO m VALUES (1, '2025-01-01 08:00', 1, %s, 1), (2, '2025-01-01 08:00', 2, 0, 2), (3, '2025-01-01 08:00', 4, 0, 3), (4, '2025-01-01 08:00', 8, 0, 4), (5, '2025-01-01 08:00', %1$s, 0, 5)"
                                    .formatted(bad));
            CaptureJob capture = new CaptureJob(folder);
            List<TestTopic> results = new ArrayList<>();
            for (String method : METHODS) {
                TestTopic result = TestTopic.unborn();
                results.add(result);
                capture.append(
                        """
                        CREATE TABLE m%1$d (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT, spare DECIMAL(9, 2))
                        WITH (%2$s, 'poll-interval' = '200 ms');
                        CREATE STREAM s%1$d TRIGGER AT_ONCE INTO r%1$d
                        AS SELECT _wstart AS w, count(*) AS n, sum(v) AS total FROM m%1$d INTERVAL(1h);
                        CREATE TOPIC %3$s AS SELECT * FROM r%1$d;
                        """
                                .formatted(
                                        results.size(),
                                        database.options("capture", "m")
                                                + CaptureJob.options(method.split(" ")),
                                        result.name()));
            }
            String batch =
                    "SELECT concat('2025-01-01 08:00:00,', count(*), ',', sum(v)) FROM m WHERE ts <"
                            + " '2030-01-01' AND v < 1000";
            try (Cli job = capture.start()) {
                for (String write :
                        List.of(
                                "UPDATE m SET v = v WHERE id = 0",
                                "UPDATE m SET v = 16, spare = %s, version = 6 WHERE id = 2"
                                        .formatted(database.pick("'Infinity'", bad)),
                                "UPDATE m SET %s, version = 7 WHERE id = 3"
                                        .formatted(
                                                database.pick(
                                                        "ts = 'infinity'",
                                                        "v = -1e30, ts = '2031-01-01'")),
                                "UPDATE m SET v = %s, version = 8 WHERE id = 4".formatted(bad),
                                "UPDATE m SET v = 32, ts = '2025-01-01 08:00', version = 9 WHERE id"
                                        + " IN (3, 5)")) {
                    database.execute(write);
                    List<String> expected = database.rows(batch);
                    for (TestTopic result : results) {
                        job.until(() -> assertThat(result.table()).as(write).isEqualTo(expected));
                    }
                }
            }
            assertThat(details())
                    .hasSize(3 * METHODS.length)
                    .allMatch(detail -> detail.matches("column '(v|ts)'.*"))
                    .anyMatch(detail -> detail.contains(database.pick("\"infinity\"", "\"-1000")));
        }
    }

    private List<String> details() throws Exception {
        return Cli.rejects(folder).stream()
                .map(reject -> reject.get("detail"))
                .map(JsonNode::asText)
                .toList();
    }

    /** Row 2 cannot be read in {@code b}. The result shows whether it counted. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    | SELECT count(*) FROM m | 2
                    , WATERMARK FOR ts AS ts | SELECT sum(x.a) FROM m x JOIN m y ON x.id = y.id | 3
                    , c AS b + 1 | CREATE VIEW w AS SELECT * FROM m; SELECT sum(a) FROM w | 3
                    , c AS b + 1, WATERMARK FOR ts AS ts | SELECT count(*) FROM m WHERE c IS NULL OR c > 0 | 1
                    | SELECT count(*) FROM m x JOIN m y ON x.id = y.id AND COALESCE(y.b, 0) < x.a + 5 | 1
                    """)
    void aColumnIsInUseIfAnyExpressionNeedsIt(String more, String query, String result)
            throws Exception {
        Files.writeString(
                folder.resolve("m.csv"),
                "id,ts,a,b\n1,2025-01-01 08:00,1,1\n2,2025-01-01 08:00,2,x\n");

        Outcome outcome =
                Cli.run(
                        folder,
                        "CREATE TABLE m (id INT, ts TIMESTAMP(3), a INT, b INT %s, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'changelog', 'path' = '${DIR}/m.csv'); %s;"
                                .formatted(more == null ? "" : more, query),
                        "--output",
                        "csv");

        assertThat(outcome.lines()).last().isEqualTo(result);
        assertThat(details()).hasSize(result.equals("1") ? 1 : 0);
    }

    @Test
    void anUnreadableVersionTakesOutOlderOnesOnlyAndCanBeSentAgain() throws Exception {
        Files.writeString(
                folder.resolve("m.jsonl"),
                """
                {"id":1,"version":1,"v":1}
                {"id":1,"version":2,"v":"x"}
                {"id":1,"version":1,"v":1}
                {"id":2,"version":2,"v":2}
                {"id":2,"version":1,"v":"x"}
                {"id":3,"version":1,"v":1}
                {"id":3,"version":2,"v":"x"}
                {"id":3,"version":2,"v":3}
                {"id":4,"version":1,"v":4,"note":"__debezium_unavailable_value"}
                """);

        Outcome outcome =
                Cli.run(
                        folder,
                        """
                        CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, version INT, v INT, note STRING)
                        WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl', 'version-column' = 'version');
                        SELECT id, v FROM m;
                        """,
                        "--output",
                        "csv");

        assertThat(outcome.lines()).containsExactlyInAnyOrder("id,v", "2,2", "3,3", "4,4");
    }

    @Test
    void aTableOfNothingButUnreadableRowsStillFails() throws Exception {
        Files.writeString(folder.resolve("m.jsonl"), "{\"id\":1,\"v\":\"x\"}\n");

        assertThat(
                        Cli.run(
                                        folder,
                                        """
                                        CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, v INT)
                                        WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                                        SELECT * FROM m;
                                        """)
                                .error(1))
                .contains("none of the 1 records", "column 'v'");
    }

    @Test
    @Tag("long")
    void thePipelineOfInitCountsEveryRowThatHasATime() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            String name = Servers.freshName("odd");
            database.execute(
                    """
                    CREATE TABLE m (id int PRIMARY KEY, ts timestamp NOT NULL, v int, tariff_no numeric, until date, body text);
                    INSERT INTO m VALUES (1, '2025-01-01 08:00', 1, 'NaN', NULL, ''),
                      (2, '2025-01-01 08:00', 2, 0, 'infinity', ''),
                      (3, '2025-01-01 08:00', 3, 0, NULL, repeat('x', 1100000)),
                      (4, '2025-01-01 08:00', 4, 0, NULL, ''), (5, '2025-01-01 09:00', 5, 0, NULL, '')
                    """);
            List<String> scripts =
                    Cli.call("init", database.url(), "m", "--to", folder.toString(), "--name", name)
                            .lines();
            Stream<String> run =
                    Stream.of(
                            "run",
                            "-D",
                            "tidemark.kafka=" + Servers.kafka(),
                            "-D",
                            "tidemark.rejects.path=" + folder.resolve("rejects"));
            String result =
                    "SELECT row_count, max_v FROM %s_10m WHERE window_start = '2025-01-01 08:00'"
                            .formatted(name);
            String batch = "SELECT count(*), max(v) FROM m WHERE ts = '2025-01-01 08:00'";

            try (Cli jobs =
                    Cli.begin(Stream.concat(run, scripts.stream()).toArray(String[]::new))) {
                jobs.until(() -> assertThat(database.rows(result)).isEqualTo(database.rows(batch)));
                database.execute("UPDATE m SET ts = 'infinity' WHERE id = 4");
                jobs.until(() -> assertThat(database.rows(result)).isEqualTo(database.rows(batch)));
            }
            assertThat(details())
                    .anyMatch(detail -> detail.matches("column 'tariff_no'.*went on with NULL.*"))
                    .contains("its event time is NULL");
        }
    }
}
