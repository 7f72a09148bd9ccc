package io.tidemark.e2e.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Leftovers;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.Ports;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code rejects} finds of a pipeline, and what {@code remove} takes and leaves. */
class RemoveIT {
    private static final String TOPICS =
            "CREATE DATABASE topics WITH ('connector' = 'changelog');\n";

    @TempDir Path folder;

    private static List<String> topicsAndGroups(String brokers) throws Exception {
        try (Admin admin = new TestTopic(brokers, "any").admin()) {
            return Stream.concat(
                            admin.listTopics().names().get().stream(),
                            admin.listGroups().all().get().stream().map(GroupListing::groupId))
                    .toList();
        }
    }

    private static String connect(TargetDatabase target) {
        return "CREATE DATABASE dw WITH ('connector' = 'merge', 'url' = '%s', 'username' = '%s');\n"
                .formatted(target.url(), target.user());
    }

    @Test
    void aPipelineLeavesWhatAnotherUsesAndTheLastLeavesOnlyTheTargets() throws Exception {
        try (KafkaBroker kafka =
                        KafkaBroker.start(folder.resolve("kafka"), Ports.free(), Map.of());
                TestDatabase source = TestDatabase.create();
                TargetDatabase target = new TargetDatabase(DatabaseProduct.MYSQL)) {
            source.execute(
                    """
                    CREATE TABLE t AS SELECT i id, i * 1.0 v FROM generate_series(1, 5) i; ALTER TABLE t ADD PRIMARY KEY (id);
                    INSERT INTO t VALUES (6, 'NaN'), (7, 'NaN'), (8, 0);
                    CREATE TABLE u (id int PRIMARY KEY); INSERT INTO u VALUES (1)
                    """);
            target.execute(
                    "CREATE TABLE checked (id int PRIMARY KEY, v int, CONSTRAINT small CHECK (v >"
                            + " 3))");
            Workshop first =
                    new Workshop(folder.resolve("first"), kafka.address())
                            .add(
                                    "ingest",
                                    Workshop.connect("src", "capture", source)
                                            + TOPICS
                                            + """
                                            SET 'tidemark.rejects.topic' = 'bad_rows';
                                            CREATE TABLE src.t (id INT PRIMARY KEY NOT ENFORCED, v DECIMAL(5, 1));
                                            CREATE TABLE src.u WITH ('method' = 'trigger');
                                            CREATE TABLE topics.t AS SELECT * FROM src.t;
                                            CREATE TABLE topics.u AS SELECT * FROM src.u;
                                            """)
                            .add(
                                    "merge",
                                    connect(target)
                                            + TOPICS
                                            + """
                                            INSERT INTO dw.checked SELECT id, 10 / CAST(v AS INT) FROM topics.t;
                                            CREATE TOPIC published AS SELECT * FROM topics.u;
                                            """);
            Workshop second =
                    new Workshop(folder.resolve("second"), kafka.address())
                            .add(
                                    "other",
                                    connect(target)
                                            + TOPICS
                                            + "CREATE TABLE dw.u AS SELECT * FROM topics.u;");
            // An earlier version of the second job had another target.
            Cli.run(
                            folder.resolve("earlier"),
                            connect(target) + "CREATE TABLE dw.earlier AS SELECT 1 AS id;",
                            "-D",
                            "tidemark.name=merge")
                    .lines();
            try (Cli jobs = first.run();
                    Cli other = second.run()) {
                assertRejects(first, jobs);
                assertThat(second.call("remove", "--yes").error(1)).contains("job 'other' runs");
                jobs.stop();
                Cli.call(
                                "subscribe",
                                "t",
                                "--until-end",
                                "-D",
                                "group.id=auditors",
                                "-D",
                                "bootstrap.servers=" + kafka.address())
                        .lines();

                assertThat(first.remove().lines())
                        .anyMatch(
                                line ->
                                        line.matches(
                                                "keep .*: topic u, since another job on this"
                                                        + " machine uses it"))
                        .anyMatch(
                                line ->
                                        line.matches(
                                                "keep .*: topic published, since it is a target.*"))
                        .anyMatch(
                                line ->
                                        line.matches(
                                                "keep .*: topic t, since consumer group auditors"
                                                        + " reads it"));

                assertThat(Leftovers.in(source)).isEmpty();
                assertThat(target.rows("SELECT DISTINCT writer FROM tidemark_commits"))
                        .containsExactly("other");
                assertThat(target.rows("SELECT * FROM tidemark_rejects")).isEmpty();
                assertThat(other.stop().err()).doesNotContain("warning");
            }
            assertThat(second.run().stop().err())
                    .as("its state still fits")
                    .doesNotContain("warning");
            second.remove().lines();

            assertThat(target.tables()).containsExactly("checked", "earlier", "u");
            assertThat(target.rows("SELECT id, v FROM checked")).containsExactly("1,10", "2,5");
            assertThat(first.remove().lines())
                    .anyMatch(line -> line.matches("removed .*: topic u"));
        }
    }

    /** One of each place: the first job's topic, the second's folder, and the target's table. */
    private static void assertRejects(Workshop pipeline, Cli jobs) {
        assertThat(jobs.err()).containsOnlyOnce("table 'checked' is rejected as refused");
        assertThat(pipeline.call("rejects", "--state", pipeline.state()).lines())
                .map(line -> line.replaceAll(" +", " "))
                .hasSize(5)
                .endsWith(
                        "merge checked refused 3 Check constraint 'small' is violated.",
                        "ingest src.t malformed 2 column 'v': ... is not a valid DECIMAL(5, 1)",
                        "merge topics.t malformed 1 an expression failed on it: / by zero");
        assertThat(
                        pipeline.call("rejects", "--state", pipeline.state(), "--output", "jsonl")
                                .lines())
                .hasSize(6)
                .anyMatch(line -> line.matches(".*\"job\":\"ingest\".*NaN.*"));
    }

    @Test
    void afterAPipelineThatWasAloneTheBrokerAndBothDatabasesHoldOnlyTheTargets() throws Exception {
        try (KafkaBroker kafka =
                        KafkaBroker.start(folder.resolve("kafka"), Ports.free(), Map.of());
                TestDatabase source = TestDatabase.create(DatabaseProduct.MYSQL);
                TargetDatabase target = new TargetDatabase(DatabaseProduct.CLICKHOUSE)) {
            source.execute("CREATE TABLE t (id int PRIMARY KEY, version int)");
            source.execute("INSERT INTO t VALUES (1, 1), (2, 1)");
            Workshop pipeline =
                    new Workshop(folder, kafka.address())
                            .add(
                                    "ingest",
                                    Workshop.connect("src", "capture", source)
                                                    .replace(");", ", 'method' = 'trigger');")
                                            + TOPICS
                                            + "SET 'tidemark.rejects.topic' = 'bad_rows'; CREATE"
                                            + " TABLE topics.t AS SELECT * FROM src.t;")
                            .add(
                                    "merge",
                                    connect(target)
                                                    .replace(
                                                            ");",
                                                            ", 'version-column' = 'version');")
                                            + TOPICS
                                            + "CREATE TABLE dw.t AS SELECT * FROM topics.t; CREATE"
                                            + " TOPIC published AS SELECT id FROM topics.t;");
            try (Cli jobs = pipeline.run()) {
                source.execute("DELETE FROM t WHERE id = 2");
                jobs.until(
                        () ->
                                assertThat(target.rows("SELECT id FROM t FINAL"))
                                        .containsExactly("1"));
            }
            List<String> before = topicsAndGroups(kafka.address());
            assertThat(
                            Cli.call(
                                            "capture",
                                            "remove",
                                            "--print",
                                            folder.resolve("ingest.sql").toString(),
                                            folder.resolve("merge.sql").toString(),
                                            "-D",
                                            "tidemark.kafka=" + kafka.address())
                                    .lines())
                    .anyMatch(line -> line.startsWith("DROP TRIGGER"));

            assertThat(pipeline.call("remove", "--state", pipeline.state()).err())
                    .contains("Nothing was removed");
            assertThat(topicsAndGroups(kafka.address()))
                    .hasSizeGreaterThan(5)
                    .containsExactlyInAnyOrderElementsOf(before);
            pipeline.remove().lines();

            Eventually.holds(
                    () ->
                            assertThat(topicsAndGroups(kafka.address()))
                                    .containsExactly("published"));
            assertThat(Leftovers.in(source)).isEmpty();
            assertThat(target.tables()).containsExactly("t");
            assertThat(target.rows("SELECT id FROM t FINAL")).containsExactly("1");
            assertThat(Path.of(pipeline.state())).isEmptyDirectory();
            assertThat(pipeline.remove().err())
                    .contains("job 'ingest' is unknown there", "nothing to remove");
        }
    }
}
