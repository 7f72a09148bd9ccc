package io.tidemark.e2e.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code CREATE TOPIC} writes. */
class PublishIT {
    private static final String SHOP =
            """
            CREATE DATABASE shop;
            CREATE TABLE shop.orders (id INT PRIMARY KEY NOT ENFORCED, amount DECIMAL(9, 2), placed TIMESTAMP(3), seen AS PROCTIME())
              WITH ('connector' = 'changelog', 'path' = '${DIR}/orders');
            CREATE TABLE shop.users (id INT PRIMARY KEY NOT ENFORCED, name STRING)
              WITH ('connector' = 'changelog', 'path' = '${DIR}/users');
            """;

    @TempDir Path folder;

    private final TestTopic topic = TestTopic.unborn();

    /** Inserts, updates and deletes. Gives the rows that remain. */
    private Map<Integer, Integer> writeOrders() throws IOException {
        Random random = new Random(6);
        Map<Integer, Integer> amounts = new TreeMap<>();
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < 600; i++) {
            int id = random.nextInt(40);
            if (random.nextInt(5) == 0) {
                amounts.remove(id);
                lines.append("{'op':'d','before':{'id':%d}}%n".formatted(id));
            } else {
                amounts.put(id, i % 200);
                lines.append(
                        "{'id':%d,'amount':%d.5,'placed':'2025-06-01 08:00:00.25'}%n"
                                .formatted(id, i % 200));
            }
        }
        Files.writeString(folder.resolve("orders"), lines.toString().replace('\'', '"'));
        Files.writeString(
                folder.resolve("users"), "{\"id\":1,\"name\":\"张三\"}\n{\"id\":2,\"name\":\"x\"}\n");
        return amounts;
    }

    private Outcome run(String script, String... more) throws IOException {
        return Cli.run(
                folder, "SET 'tidemark.kafka' = '" + Servers.kafka() + "';\n" + script, more);
    }

    private Config config() throws Exception {
        try (Admin admin = topic.admin()) {
            return admin.describeConfigs(
                            List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic.name())))
                    .all()
                    .get()
                    .values()
                    .iterator()
                    .next();
        }
    }

    private static String meta(ConsumerRecord<String, String> record) {
        return "".equals(record.value())
                ? new String(record.headers().lastHeader("tidemark.marker").value(), UTF_8)
                        .replace('"', '\'')
                : null;
    }

    private List<String> subscribe(String output) {
        return Cli.call(
                        "subscribe",
                        topic.name(),
                        "-D",
                        "tidemark.kafka=" + Servers.kafka(),
                        "--until-end",
                        "--output",
                        output)
                .lines();
    }

    @Test
    void stockFlinkReadsAFilteredTableFromSeveralPartitions() throws Exception {
        List<String> expected =
                writeOrders().entrySet().stream()
                        .filter(row -> row.getValue() >= 100)
                        .map(
                                row ->
                                        row.getKey()
                                                + ","
                                                + row.getValue()
                                                + ".50,2025-06-01 08:00:00.25")
                        .toList();

        run(
                        SHOP
                                + "CREATE TOPIC "
                                + topic.name()
                                + " WITH META AS STABLE shop.orders WHERE amount > 100",
                        "-D",
                        "parallelism.default=2",
                        "-D",
                        "tidemark.topic.partitions=3",
                        "-D",
                        "tidemark.topic.replication-factor=1",
                        "-D",
                        "tidemark.topic.retention=30 d")
                .lines();

        // This also asserts that each message follows from the one before it.
        Eventually.holds(() -> assertThat(topic.table()).hasSameSizeAs(expected));
        assertThat(
                        topic.read().stream()
                                .collect(Collectors.groupingBy(ConsumerRecord::partition))
                                .values())
                .hasSize(3)
                .allSatisfy(
                        records -> {
                            assertThat(meta(records.get(0)))
                                    .isEqualTo(
                                            "{'version':1,'type':'meta','table':'orders','columns':[{'name':'id','type':'INT'},{'name':'amount','type':'DECIMAL(9,"
                                                + " 2)'},{'name':'placed','type':'TIMESTAMP(3)'}],'key':['id']}");
                            assertThat(records)
                                    .filteredOn(record -> meta(record) != null)
                                    .hasSize(1);
                        });
        assertThat(config().get("retention.ms").value()).isEqualTo("2592000000");
        assertThat(config().get("cleanup.policy").value()).isEqualTo("compact,delete");
        assertThat(
                        run(
                                        """
                                        CREATE TABLE t (id INT, amount DECIMAL(9, 2), placed TIMESTAMP(3)) WITH (
                                          'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'format' = 'debezium-json',
                                          'properties.isolation.level' = 'read_committed', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
                                        SELECT * FROM t
                                        """
                                                .formatted(topic.name(), Servers.kafka()),
                                        "--output",
                                        "csv")
                                .lines()
                                .stream()
                                .skip(1))
                .hasSizeGreaterThan(10)
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aDatabaseHoldsItsSourcesUnderKeysThatNameThem() throws Exception {
        Map<Integer, Integer> orders = writeOrders();

        run(
                        "CREATE TOPIC "
                                + topic.name()
                                + " WITH META AS DATABASE shop;"
                                + SHOP
                                + "CREATE TABLE shop.itself (id INT) WITH ("
                                + topic.options()
                                + ");"
                                + """
                                CREATE TABLE shop.copy LIKE shop.users;
                                CREATE TABLE shop.backup WITH ('path' = '${DIR}/backup') LIKE shop.users;
                                CREATE TABLE shop.target (id INT) WITH ('connector' = 'merge', 'url' = 'jdbc:postgresql://localhost/unused', 'table-name' = 't');
                                CREATE TABLE shop.screen (id INT) WITH ('connector' = 'print');
                                CREATE VIEW shop.names AS SELECT name FROM shop.users;
                                CREATE TABLE elsewhere LIKE shop.users;
                                INSERT INTO shop.backup SELECT * FROM shop.users;
                                """,
                        "-D",
                        "parallelism.default=2",
                        "-D",
                        "tidemark.topic.partitions=2")
                .lines();

        Eventually.holds(() -> assertThat(topic.table()).hasSize(orders.size() + 4));
        assertThat(topic.read().stream().map(record -> record.key().replace('"', '\'')))
                .contains(
                        "{'__table':'orders','id':1}",
                        "{'__table':'users','id':1}",
                        "{'__table':'copy','id':1}",
                        "{'__table':'users','__tidemark':'meta'}")
                .allMatch(key -> key.matches("\\{'__table':'(orders|users|copy)',.*"));
        assertThat(config().get("cleanup.policy").value()).isEqualTo("compact");
        assertThat(subscribe("csv"))
                .startsWith("op,table,id,amount,placed,name")
                .contains("+I,users,1,,,张三")
                .filteredOn(line -> line.startsWith("op,"))
                .hasSize(1);
        assertThat(subscribe("table")).contains("# users (id INT, name STRING) key (id)");
        Files.write(folder.resolve("saved"), subscribe("jsonl"));
        assertThat(
                        run(
                                        """
                                        CREATE TABLE live (id INT PRIMARY KEY NOT ENFORCED, name STRING) WITH (%s, 'table-name' = 'users', 'bounded' = 'true');
                                        CREATE TABLE saved (id INT PRIMARY KEY NOT ENFORCED, name STRING) WITH ('connector' = 'changelog', 'path' = '${DIR}/saved', 'table-name' = 'users');
                                        SELECT * FROM live UNION ALL SELECT * FROM saved
                                        """
                                                .formatted(topic.options()),
                                        "--output",
                                        "csv")
                                .lines())
                .containsExactlyInAnyOrder("id,name", "1,张三", "2,x", "1,张三", "2,x");
        assertThat(Cli.rejects(folder)).isEmpty();
    }

    @Test
    void metaIsRepeatedOnlyWhenTheColumnsChange() throws Exception {
        TestTopic source = TestTopic.unborn().create(1);
        int rows = 0;
        for (String type : List.of("VARCHAR(5)", "VARCHAR(5)", "STRING")) {
            source.sendRows(rows, rows + 1, 1);
            int expected = ++rows;
            try (Cli job =
                    Cli.start(
                            folder,
                            "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, name %s) WITH (%s); CREATE TOPIC %s WITH META AS STABLE t"
                                    .formatted(type, source.options(), topic.name()),
                            "--state",
                            folder.resolve("state").toString(),
                            "-D",
                            "tidemark.kafka=" + Servers.kafka())) {
                job.until(() -> assertThat(topic.table()).hasSize(expected));
                assertThat(job.stop().status()).isZero();
            }
        }

        assertThat(subscribe("csv")).containsExactly("op,id,name", "+I,0,", "+I,1,", "+I,2,");
        assertThat(subscribe("table").stream().map(line -> line.replaceAll(" +", " ")))
                .containsExactly(
                        "op id name",
                        "# t (id INT, name VARCHAR(5)) key (id)",
                        "+I 0 NULL",
                        "+I 1 NULL",
                        "# t (id INT, name STRING) key (id)",
                        "+I 2 NULL");
    }

    @Test
    void whatKafkaWouldNotTakeIsRefused() throws Exception {
        writeOrders();
        String script = SHOP + "CREATE TOPIC " + topic.name() + " AS SELECT name FROM shop.users";

        assertThat(run(script, "-D", "tidemark.topic.replication-factor=2").error(1))
                .contains("2 replicas", "tidemark.topic.replication-factor");
        topic.create(1, Map.of("cleanup.policy", "compact"));
        assertThat(run(script).error(1)).contains("is compacted", "cleanup.policy");
    }
}
