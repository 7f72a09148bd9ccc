package io.tidemark.cli.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.cli.console.TextTable;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads what the pipeline wrote, and compares it with PostgreSQL's own answer. */
record DemoResults(Connection database, String brokers) {
    private static final int ROWS_SHOWN = 12;
    private static final List<String> COLUMNS =
            List.of(
                    "window_start",
                    "location",
                    "readings",
                    "avg_voltage",
                    "min_voltage",
                    "max_voltage");
    private static final String LAST_ROWS =
            """
            SELECT * FROM (SELECT window_start, location, readings, \
            round(avg_voltage::numeric, 3), min_voltage, max_voltage FROM voltage_10m \
            ORDER BY 1 DESC, 2 DESC LIMIT ?) last ORDER BY 1, 2\
            """;

    /** The windows of the source, beside those of the target. */
    private static final String SIDE_BY_SIDE =
            """
            WITH batch AS (
              SELECT date_bin('10 minutes', ts, '1970-01-01') AS window_start, location,
                     count(*) AS readings, avg(voltage) AS avg, min(voltage) AS min, max(voltage) AS max
              FROM meters
              GROUP BY 1, 2)
            SELECT count(*), count(t.readings), count(*) FILTER (
                     WHERE (t.readings, t.min_voltage, t.max_voltage) = (b.readings, b.min, b.max)
                       AND abs(t.avg_voltage - b.avg) < 1e-9)
            FROM batch b FULL JOIN voltage_10m t USING (window_start, location)\
            """;

    /** Counts of windows: on either side, in the target, and equal on both. */
    record Comparison(long windows, long stored, long matching) {
        boolean allMatch() {
            return windows > 0 && matching == windows;
        }
    }

    Comparison compare() throws SQLException {
        if (!exists("voltage_10m")) {
            return new Comparison(0, 0, 0);
        }
        return Sql.first(
                        database,
                        SIDE_BY_SIDE,
                        row -> new Comparison(row.getLong(1), row.getLong(2), row.getLong(3)))
                .orElseThrow();
    }

    /** Whether the final averages have reached the last window, and the topic has their alerts. */
    boolean alertsAreComplete() throws SQLException, MalformedException {
        return exists("voltage_10m_final")
                && Sql.holds(
                        database,
                        "SELECT max(ts) = (SELECT date_bin('10 minutes', max(ts), '1970-01-01')"
                                + " FROM meters) FROM voltage_10m_final")
                && Sql.holds(
                        database,
                        "SELECT count(*) = ? FROM voltage_10m_final WHERE voltage > 220",
                        alerts().size());
    }

    /** Returns whether all is as it should be. */
    boolean print(PrintStream out) throws SQLException, MalformedException {
        Comparison comparison = compare();
        if (exists("voltage_10m")) {
            out.println(
                    "\nTable voltage_10m, corrected for late, changed and deleted readings (the last %s of %s rows):\n"
                            .formatted(ROWS_SHOWN, comparison.stored()));
            TextTable.print(
                    COLUMNS, Sql.list(database, LAST_ROWS, DemoResults::cells, ROWS_SHOWN), out);
        }
        out.println(
                "\nAlerts in topic topic_name, for averages above 220 V as each window closed:\n");
        TextTable.print(List.of("ts", "location", "voltage"), alerts(), out);
        boolean alertsComplete = alertsAreComplete();
        out.println(
                "\n%s of %s windows match PostgreSQL's GROUP BY over the source.%s"
                        .formatted(
                                comparison.matching(),
                                comparison.windows(),
                                alertsComplete ? "" : " The alerts are incomplete."));
        return comparison.allMatch() && alertsComplete;
    }

    private static List<String> cells(ResultSet row) throws SQLException {
        List<String> cells = new ArrayList<>();
        for (int column = 1; column <= COLUMNS.size(); column++) {
            cells.add(row.getString(column));
        }
        return cells;
    }

    private List<List<String>> alerts() throws MalformedException {
        Map<String, Object> config =
                Map.of(
                        ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        brokers,
                        ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                        "read_committed",
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                        50);
        List<List<String>> alerts = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(
                        config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            TopicPartition topic = new TopicPartition("topic_name", 0);
            consumer.assign(List.of(topic));
            consumer.seekToBeginning(List.of(topic));
            long end = requireNonNull(consumer.endOffsets(List.of(topic)).get(topic));
            while (consumer.position(topic) < end) {
                for (ConsumerRecord<byte[], byte[]> message :
                        consumer.poll(Duration.ofMillis(100))) {
                    if (message.value() == null) {
                        continue; // A marker, such as a watermark.
                    }
                    JsonNode row = Json.parse(message.value()).path("after");
                    String voltage =
                            String.format(Locale.ROOT, "%.3f", row.path("voltage").asDouble());
                    alerts.add(
                            List.of(
                                    row.path("ts").asText(),
                                    row.path("location").asText(),
                                    voltage));
                }
            }
        }
        return alerts;
    }

    private boolean exists(String table) throws SQLException {
        return new TableName(null, table).resolve(database).isPresent();
    }
}
