package io.tidemark.e2e.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What other tools write, and the options that explain it, in whole jobs. */
class ForeignMessagesIT {
    @TempDir Path folder;

    private void save(String file, String messages) throws IOException {
        Files.writeString(folder.resolve(file), messages.replace('\'', '"'));
    }

    /** Sends a flattened row, or with null its tombstone. */
    private static void send(TestTopic topic, int id, @Nullable String fields) {
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(
                        Map.<String, Object>of("bootstrap.servers", topic.brokers()),
                        new StringSerializer(),
                        new StringSerializer())) {
            String key = "{\"id\":" + id + "}";
            String value =
                    fields == null ? null : key.replace("}", "," + fields.replace('\'', '"') + "}");
            var unused = producer.send(new ProducerRecord<>(topic.name(), key, value));
        }
    }

    @Test
    void aFlattenedTopicLosesItsDeletedRowsAndKeepsItsUnchangedValues() throws Exception {
        TestTopic topic = TestTopic.unborn().create(2);
        send(topic, 1, "'v':5,'body':'gone'");
        send(topic, 2, "'v':5,'body':'long'");
        send(topic, 1, null);
        send(topic, 2, "'v':6,'body':'__debezium_unavailable_value'");
        send(topic, 3, "'v':7,'body':'__debezium_unavailable_value'");

        Outcome outcome =
                Cli.run(
                        folder,
                        """
                        CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, v INT, body STRING NOT NULL) WITH (%s, 'bounded' = 'true');
                        SELECT * FROM m;
                        """
                                .formatted(topic.options()),
                        "--output",
                        "csv");

        assertThat(outcome.lines()).containsExactly("id,v,body", "2,6,long");
        assertThat(Cli.rejects(folder))
                .singleElement()
                .asString()
                .contains("column 'body'", "REPLICA IDENTITY FULL");
    }

    @Test
    void aPlainCopyStopsAtAnUnchangedValueAndItsAdviceWorks() throws Exception {
        TestTopic topic = TestTopic.unborn().create(1);
        send(topic, 1, "'v':5,'body':'gone'");
        send(topic, 2, "'v':5,'body':'long'");
        send(topic, 1, null);
        String state = folder.resolve("state").toString();
        try (TestDatabase database = TestDatabase.create()) {
            String script =
                    """
                    CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, v INT, body STRING) WITH (%s MORE);
                    CREATE TABLE t WITH (%s) LIKE m (EXCLUDING OPTIONS);
                    INSERT INTO t SELECT * FROM m;
                    """
                            .formatted(topic.options(), database.options("merge", "t"));
            String rows = "SELECT id, v, body FROM t";
            try (Cli job = Cli.start(folder, script.replace("MORE", ""), "--state", state)) {
                job.until(() -> assertThat(database.rows(rows)).containsExactly("2,5,long"));
            }

            send(topic, 2, "'v':6,'body':'__debezium_unavailable_value'");
            assertThat(Cli.run(folder, script.replace("MORE", ""), "--state", state).error(1))
                    .contains(
                            "-0:3",
                            "column 'body'",
                            "'key-index' to 'always'",
                            "without the saved state");

            String advised = script.replace("MORE", ", 'key-index' = 'always'");
            try (Cli job = Cli.start(folder, advised)) {
                job.until(() -> assertThat(database.rows(rows)).containsExactly("2,6,long"));
            }
        }
    }

    @Test
    void optionsSayWhatAValueDoesNot() throws Exception {
        save(
                "m.jsonl",
                "{'d':'BOI=','e':'1234','day':'6/1/2025','n':'1.234,5','ts':5,'at':'2025-06-01"
                        + " 16:00:00','t':60000000}");
        String script =
                """
                CREATE TABLE m (d DECIMAL(10, 2), e DECIMAL(10, 2), `day` DATE, n DOUBLE, ts TIMESTAMP(3), `at` TIMESTAMP_LTZ(3), t TIME(6))
                WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl' %s);
                SELECT * FROM m;
                """;

        assertThat(Cli.run(folder, script.formatted("")).error(1))
                .contains("m.jsonl:1", "column 'd'", "'decimal-encoding'");
        String options =
                """
                , 'decimal-encoding' = 'base64', 'date-order' = 'dmy', 'decimal-separator' = 'comma',
                'timestamp-unit' = 's', 'time-zone' = 'Asia/Shanghai'
                """;
        assertThat(Cli.run(folder, script.formatted(options), "--output", "csv").lines())
                .last()
                .isEqualTo(
                        "12.50,-26588.24,2025-01-06,1234.5,1970-01-01 00:00:05,2025-06-01"
                                + " 08:00:00Z,00:01:00");
        assertThat(Cli.run(folder, script.formatted(", 'time-zone' = 'Mars'")).error(2))
                .contains("'Mars' is not a time zone");
    }

    @Test
    void canalsTimestampIsInTheScriptsZoneAndItsDatetimeInNone() throws Exception {
        save(
                "m.jsonl",
                """
                {'type':'INSERT','isDdl':false,'mysqlType':{'a':'timestamp','b':'datetime(3)'},'data':[{'a':'2025-06-01 16:00:00','b':'2025-06-01 16:00:00'}]}
                """);

        assertThat(
                        Cli.run(
                                        folder,
                                        """
                                        SET 'table.local-time-zone' = 'Asia/Shanghai';
                                        CREATE TABLE m (a TIMESTAMP_LTZ(3), b TIMESTAMP(3)) WITH ('connector' = 'changelog', 'path' = '${DIR}/m.jsonl');
                                        SELECT * FROM m;
                                        """,
                                        "--output",
                                        "csv")
                                .lines())
                .last()
                .isEqualTo("2025-06-01 08:00:00Z,2025-06-01 16:00:00");
    }
}
