package io.tidemark.e2e.stored;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StoredJob;
import io.tidemark.e2e.support.TableDump;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Joins, standard windows and values across rows resume. The first release wrote the sample {@code
 * flink}. A missing sample is written first.
 */
class StoredJoinsIT {
    private static final Path SAMPLE =
            Project.HOME.resolve("tools/e2e/src/test/resources/stored/joins-v1");
    private static final String SOLD = "SELECT extract(hour FROM ws), category, qty FROM sold";
    private static final String VISITED = "SELECT extract(hour FROM ws), n FROM visited";
    private static final String STEPS = "SELECT extract(hour FROM ws), step, earlier FROM steps";
    private static final String JUMPS = "SELECT id, step FROM jumps";

    @TempDir Path folder;

    private static String sale(int id, int product, int hour, int qty) {
        return "{'id':%d,'product':%d,'ts':'2025-01-01 0%d:00:00','qty':%d}"
                .formatted(id, product, hour, qty);
    }

    private static String visit(int hour) {
        return "{'ts':'2025-01-01 0%d:00:00','n':1}".formatted(hour);
    }

    @ParameterizedTest
    @ValueSource(strings = {"flink", "own"})
    void savedRowsMeetNewOnesAndALateRowIsCounted(String name) throws Exception {
        StoredJob stored = new StoredJob(SAMPLE, name, folder);
        TestTopic sales = new TestTopic(Servers.kafka(), name + "_sales").create(1);
        TestTopic products = new TestTopic(Servers.kafka(), name + "_products").create(1);
        TestTopic visits = new TestTopic(Servers.kafka(), name + "_visits").create(1);
        // So many sales of one product are kept in a log.
        sales.send(
                0, IntStream.range(0, 50).mapToObj(id -> sale(id, 1, 1, 1)).toArray(String[]::new));
        sales.send(0, sale(50, 2, 2, 5), sale(51, 2, 3, 9));
        products.send(0, "{'id':1,'category':'a'}", "{'id':2,'category':'b'}");
        visits.send(0, visit(1), visit(3));
        Map<String, String> standIns = new HashMap<>();
        for (TestTopic topic : List.of(sales, products, visits)) {
            try (Admin admin = topic.admin()) {
                standIns.put(
                        "%22s".formatted("id of " + topic.name()),
                        admin.listTopics()
                                .namesToListings()
                                .get()
                                .get(topic.name())
                                .topicId()
                                .toString());
            }
        }
        String[] kafka = {"-D", "tidemark.kafka=" + Servers.kafka()};
        Path tables = SAMPLE.resolve(name + "-tables.sql");

        try (TestDatabase database = TestDatabase.create()) {
            if (stored.isMissing()) {

                try (Cli job = stored.start("URL=" + database.url(), kafka)) {
                    job.until(
                            () ->
                                    assertThat(database.rows(SOLD))
                                            .containsExactly("1,a,50", "2,b,5", "3,b,9"));
                    job.until(
                            () -> assertThat(database.rows(VISITED)).containsExactly("1,1", "3,1"));
                }
                Files.write(tables, TableDump.ofPostgres(database));
                stored.keep(
                        standIns.entrySet().stream()
                                .collect(toMap(Map.Entry::getValue, Map.Entry::getKey)));
            }
            database.execute(Files.readString(tables));
            products.send(0, "{'id':1,'category':'c'}");
            sales.send(0, sale(52, 2, 1, 3), "{'op':'d','before':{'id':50}}");
            visits.send(0, visit(1));

            try (Cli job = stored.resume(standIns, "URL=" + database.url(), kafka)) {
                job.until(
                        () ->
                                assertThat(database.rows(SOLD))
                                        .containsExactly("1,b,3", "1,c,50", "3,b,9"));
                job.until(() -> assertThat(database.rows(VISITED)).containsExactly("1,2", "3,1"));
                if (name.equals("own")) {
                    job.until(
                            () ->
                                    assertThat(database.rows(STEPS))
                                            .containsExactly("1,2,null", "3,6,51"));
                    job.until(() -> assertThat(database.rows(JUMPS)).containsExactly("51,6"));
                }
            }
            if (name.equals("flink")) {
                sales.send(0, sale(53, 1, 3, 2));
                try (Cli job =
                        stored.start(
                                "URL=" + database.url(),
                                kafka[0],
                                kafka[1],
                                "--rebuild",
                                "by_category")) {
                    job.until(
                            () ->
                                    assertThat(database.rows(SOLD))
                                            .containsExactly("1,b,3", "1,c,50", "3,b,9", "3,c,2"));
                }
            }
        }
    }
}
