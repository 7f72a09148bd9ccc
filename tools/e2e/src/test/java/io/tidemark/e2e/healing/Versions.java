package io.tidemark.e2e.healing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.e2e.support.SlowWriters;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What a topic has told of each row: its values in their order, and {@code deleted}. */
final class Versions {
    private static final String DELETED = "deleted";

    private Versions() {}

    /** By id. */
    static Map<Integer, List<String>> in(TestTopic topic) throws MalformedException {
        Map<Integer, List<String>> versions = new TreeMap<>();
        for (ConsumerRecord<String, String> record : topic.read()) {
            if (record.value() != null && !record.value().isEmpty()) {
                JsonNode message = Json.parse(record.value().getBytes(UTF_8));
                boolean deleted = message.get("after").isNull();
                JsonNode row = message.get(deleted ? "before" : "after");
                versions.computeIfAbsent(row.get("id").asInt(), id -> new ArrayList<>())
                        .add(deleted ? DELETED : row.get("v").asText());
            }
        }
        return versions;
    }

    /** Two writers, who insert rows from the id 100 on with a 0, count them up, and delete them. */
    static SlowWriters startCounting(TestDatabase database, String table, AtomicInteger inserts) {
        return new SlowWriters(
                database,
                2,
                (random, writer) -> {
                    int recentId = 100 + 2 * (inserts.get() - random.nextInt(20)) + writer;
                    String row = " WHERE id >= 100 AND id = " + recentId;
                    return switch (random.nextInt(8)) {
                        case 0, 1 ->
                                "INSERT INTO %s VALUES (%d, 0)"
                                        .formatted(
                                                table,
                                                100 + 2 * inserts.incrementAndGet() + writer);
                        case 2 -> "DELETE FROM " + table + row;
                        default -> "UPDATE " + table + " SET v = v + 1" + row;
                    };
                });
    }

    /** No value of {@link #startCounting} is missing, repeated or out of its order. */
    static void assertEachCountOnce(TestTopic topic) throws MalformedException {
        Map<Integer, List<String>> versions = in(topic);
        versions.keySet().removeIf(id -> id < 100);
        assertThat(versions.values()).anyMatch(values -> values.size() > 2);
        versions.forEach(
                (id, values) -> {
                    List<String> expected = new ArrayList<>();
                    IntStream.range(0, values.size()).forEach(count -> expected.add("" + count));
                    if (values.size() > 1 && values.contains(DELETED)) {
                        expected.set(values.size() - 1, DELETED);
                    }
                    assertThat(values).as("the row " + id).isEqualTo(expected);
                });
    }
}
