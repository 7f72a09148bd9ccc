package io.tidemark.e2e.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams beside a database or an endless topic. */
class StreamsWithServersIT {
    @TempDir Path folder;

    @Test
    void flinkSqlWorksBeforeAndAfterAStream() throws Exception {
        Files.writeString(
                folder.resolve("m.jsonl"),
                """
                {"op":"c","after":{"id":1,"ts":1000,"v":1,"city":"a"}}
                {"op":"c","after":{"id":2,"ts":2000,"v":2,"city":"a"}}
                {"op":"c","after":{"id":3,"ts":11000,"v":4,"city":"a"}}
                {"op":"u","after":{"id":2,"ts":2000,"v":2,"city":"b"}}
                {"op":"d","before":{"id":1,"ts":1000,"v":1,"city":"a"}}
                """);
        Files.writeString(folder.resolve("regions.csv"), "a,north\nb,south\n");
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE weights (region text, weight int); INSERT INTO weights VALUES"
                            + " ('north', 10), ('south', 100)");

            assertThat(
                            Cli.run(
                                            folder,
                                            StreamsIT.METERS
                                                    + """
                                                    CREATE TABLE regions (city STRING, region STRING, file STRING METADATA FROM 'file.name' VIRTUAL, pt AS PROCTIME())
                                                    WITH ('connector' = 'filesystem', 'path' = '${DIR}/regions.csv', 'format' = 'csv');
                                                    CREATE TABLE weights (region STRING, weight INT) WITH (%s);
                                                    CREATE VIEW weighted AS SELECT city, r.region, weight, file FROM regions r JOIN weights FOR SYSTEM_TIME AS OF r.pt w ON r.region = w.region;
                                                    CREATE VIEW joined AS SELECT ts, v * weight AS v, region, file FROM m JOIN weighted USING (city);
                                                    CREATE STREAM s INTO a AS SELECT region, sum(v) AS total, last(file) AS file FROM joined PARTITION BY region INTERVAL(10s);
                                                    SELECT region, sum(total), max(file) FROM a GROUP BY region;\
                                                    """
                                                            .formatted(
                                                                    database.options(
                                                                            "jdbc", "weights")),
                                            "-D",
                                            "parallelism.default=2",
                                            "--output",
                                            "csv")
                                    .lines()
                                    .stream()
                                    .skip(1))
                    .containsExactlyInAnyOrder("north,40,regions.csv", "south,200,regions.csv");
        }
    }

    @Test
    void aSessionKeyedByBothBoundsLeavesNoStaleRowInAStockSink() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        topic.send(0, "{'ts':1000}");
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TABLE t (ws timestamp, we timestamp, n bigint, PRIMARY KEY (ws, we))");
            try (Cli job =
                    Cli.start(
                            folder,
                            """
                            CREATE TABLE m (ts TIMESTAMP(3)) WITH (%s);
                            CREATE TABLE t (ws TIMESTAMP(3), we TIMESTAMP(3), n BIGINT, PRIMARY KEY (ws, we) NOT ENFORCED) WITH (%s);
                            CREATE STREAM s TRIGGER AT_ONCE INTO t AS SELECT _wstart, _wend, count(*) FROM m SESSION(ts, 1m);
                            """
                                    .formatted(topic.options(), database.options("jdbc", "t")))) {
                job.until(() -> assertThat(database.rows("SELECT n FROM t")).containsExactly("1"));
                topic.send(0, "{'ts':2000}");
                job.until(() -> assertThat(database.rows("SELECT n FROM t")).containsExactly("2"));
            }
        }
    }

    @Test
    void theWallClockClosesAWindowOverAStreamThatHasFallenQuiet() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        topic.send(0, "{'ts':1000}", "{'ts':2000}");
        try (Cli job =
                Cli.start(
                        folder,
                        """
                        SET 'tidemark.idle-timeout' = '1 s';
                        CREATE TABLE m (ts TIMESTAMP(3)) WITH (%s);
                        CREATE STREAM seconds TRIGGER WINDOW_CLOSE INTO seconds AS SELECT count(*) AS n FROM m INTERVAL(1s);
                        CREATE STREAM hours TRIGGER FORCE_WINDOW_CLOSE INTO hours AS SELECT sum(n) + 100 AS n FROM seconds INTERVAL(1h);
                        SELECT n FROM seconds UNION ALL SELECT n FROM hours;
                        """
                                .formatted(topic.options()),
                        "--output",
                        "csv")) {
            job.until(() -> assertThat(job.out()).contains("+I,1\n"));
            job.until(() -> assertThat(job.out()).contains("+I,101\n"));
        }
    }
}
