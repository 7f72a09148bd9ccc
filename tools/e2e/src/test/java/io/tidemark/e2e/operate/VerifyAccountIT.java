package io.tidemark.e2e.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code verify} accounts for every row, also those that no comparison would meet. */
class VerifyAccountIT {
    @TempDir Path folder;

    @Test
    void rejectedRowsAreFaultsAndOpenWindowsAreCounted() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    """
                    CREATE TABLE t AS SELECT i id, timestamp '2025-01-01' + i * interval '30 min' ts,
                      CASE WHEN i % 5 = 0 THEN 'NaN' ELSE 1.0 END v FROM generate_series(0, 9) i;
                    ALTER TABLE t ADD PRIMARY KEY (id)
                    """);
            String columns = "(id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(6), v DECIMAL(5, 1))";
            Workshop pipeline =
                    new Workshop(folder, Servers.kafka())
                            .add(
                                    "job",
                                    Workshop.connect("dw", "merge", database)
                                            + """
                                            CREATE TABLE strict %1$s WITH (%2$s);
                                            CREATE TABLE lenient %1$s WITH (%2$s, 'unreadable-values' = 'null');
                                            CREATE TABLE dw.copy AS SELECT * FROM strict;
                                            CREATE STREAM s TRIGGER WINDOW_CLOSE WATERMARK 1h INTO dw.hours AS
                                            SELECT _wstart AS hr, sum(v) AS v FROM lenient INTERVAL(1h);
                                            """
                                                    .formatted(
                                                            columns,
                                                            database.options("capture", "t")));
            try (Cli job = pipeline.run()) {
                Outcome verify = pipeline.call("verify", "--output", "jsonl");

                assertThat(verify.faults())
                        .hasSize(2)
                        .allMatch(
                                fault ->
                                        fault.matches(
                                                "copy rejected .*id:[05],.*NaN is not a valid"
                                                        + " DECIMAL.*"));
                assertThat(verify.err())
                        .contains(
                                "copy: 8 equal, 0 missing, 0 extra, 0 different, and it lacks 2"
                                        + " rejected source rows",
                                "hours: 3 equal",
                                "2 not judged: not closed yet in stream 's'",
                                "2 not judged: source rows that went on with NULL")
                        .doesNotContain("Looking again");
                assertThat(
                                job.err()
                                        .lines()
                                        .filter(
                                                line ->
                                                        line.contains(
                                                                "table 'strict' is rejected")))
                        .hasSize(1);
            }
        }
    }

    @Test
    void aRejectedMessageIsNoFaultOnceALaterOneHasReplacedItsRow() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            Path file =
                    Files.writeString(
                            folder.resolve("m.jsonl"),
                            """
                            {"id":1,"ts":"2025-01-01 08:00:00","v":"bad"}
                            {"id":2,"ts":null,"v":2}
                            {"id":3,"ts":null,"v":3}
                            {"id":1,"ts":"2025-01-01 08:00:00","v":1}
                            {"id":2,"ts":"2025-01-01 08:00:00","v":2}
                            {"id":4,"ts":"2025-01-01 08:00:00","v":"worse"}
                            """);
            Cli.run(
                            folder,
                            Workshop.connect("dw", "merge", database)
                                    + """
                                    CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT)
                                    WITH ('connector' = 'changelog', 'path' = '%s');
                                    CREATE STREAM s INTO dw.hours AS SELECT _wstart AS hr, sum(v) AS v FROM m INTERVAL(1h);
                                    """
                                            .formatted(file))
                    .lines();

            assertThat(Cli.rejects(folder)).hasSize(4);
            assertThat(Cli.verify(folder).faults())
                    .map(fault -> fault.replaceFirst(".*m.jsonl:(\\d):.*", "$1"))
                    .containsExactlyInAnyOrder("3", "6");
        }
    }
}
