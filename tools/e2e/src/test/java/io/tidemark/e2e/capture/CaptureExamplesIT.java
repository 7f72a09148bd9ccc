package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.ingest.table.CaptureMethod;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The scripts in sql/capture, on the tables that come with them. */
class CaptureExamplesIT {
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void eachExampleCopiesTheOrders(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product);
                Stream<Path> examples = Files.list(Project.SQL.resolve("capture"))) {
            String user = database.pick(Servers.freshName("user"), "root");
            if (product == DatabaseProduct.POSTGRESQL) {
                // No more rights than the sandbox's login has.
                database.execute(
                        "CREATE ROLE %1$s LOGIN REPLICATION; ALTER DATABASE %2$s OWNER TO %1$s; SET ROLE %1$s"
                                .formatted(user, database.name()));
            }
            database.execute(
                    Files.readString(
                            Project.SQL.resolve(
                                    database.pick("postgres", "mysql") + "/orders.sql")));
            database.execute("INSERT INTO orders (status, amount) VALUES ('paid', 1.5)");
            // One job with all of them starts much sooner than seven, and each keeps its own table.
            StringBuilder script = new StringBuilder();
            List<TestTopic> topics = new ArrayList<>();
            for (Path example : examples.sorted().toList()) {
                TestTopic topic = TestTopic.unborn();
                topics.add(topic);
                script.append("CREATE DATABASE %1$s; USE %1$s;\n".formatted(topic.name()))
                        .append(
                                Files.readString(example)
                                        .replaceFirst(
                                                "CREATE TOPIC \\w+",
                                                "CREATE TOPIC " + topic.name()));
            }
            assertThat(topics).hasSize(CaptureMethod.values().length + 1);

            try (Cli job =
                    Cli.start(
                            folder,
                            script.toString(),
                            "-D",
                            "tidemark.name=" + database.name(),
                            "-D",
                            "tidemark.kafka=" + Servers.kafka(),
                            "-D",
                            "DB_URL=" + database.url(),
                            "-D",
                            "DB_USER=" + user)) {
                for (TestTopic topic : topics) {
                    job.until(
                            () ->
                                    assertThat(topic.table())
                                            .singleElement()
                                            .asString()
                                            .endsWith("1,paid,1.50"));
                }
                database.execute(
                        "INSERT INTO orders (status, amount, version) VALUES ('new', 2, 7)");
                for (TestTopic topic : topics) {
                    job.until(
                            () ->
                                    assertThat(topic.table())
                                            .hasSize(2)
                                            .last()
                                            .asString()
                                            .endsWith("2,new,2.00"));
                }
                assertThat(job.err().lines().filter(line -> line.startsWith("warning")))
                        .singleElement()
                        .asString()
                        .contains("method 'id' sees only the inserts");
            }
        }
    }
}
