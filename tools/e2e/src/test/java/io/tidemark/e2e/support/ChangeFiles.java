package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The files of a {@code changelog} table that a job has written. */
public final class ChangeFiles {
    private ChangeFiles() {}

    /**
     * The rows that the committed messages leave. Each message must follow from the one before it.
     */
    public static List<JsonNode> table(Path folder, String... key)
            throws IOException, MalformedException {
        Map<List<JsonNode>, JsonNode> rows = new HashMap<>();
        for (JsonNode message : messages(folder)) {
            JsonNode before = message.get("before");
            JsonNode after = message.get("after");
            JsonNode held = rows.remove(keyOf(before.isNull() ? after : before, key));
            assertThat(before)
                    .as("the row before %s", message)
                    .isEqualTo(held == null ? NullNode.getInstance() : held)
                    .isNotEqualTo(after);
            if (!after.isNull()) {
                assertThat(rows.put(keyOf(after, key), after))
                        .as("the row under the key of %s", message)
                        .isNull();
            }
        }
        return List.copyOf(rows.values());
    }

    /** The same, with each row as its values joined by commas. */
    public static List<String> lines(Path folder, String... key)
            throws IOException, MalformedException {
        return table(folder, key).stream()
                .map(row -> row.valueStream().map(JsonNode::asText).collect(joining(",")))
                .sorted()
                .toList();
    }

    private static List<JsonNode> keyOf(JsonNode row, String... key) {
        return Arrays.stream(key).map(row::get).toList();
    }

    private static List<JsonNode> messages(Path folder) throws IOException, MalformedException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        List<JsonNode> messages = new ArrayList<>();
        try (Stream<Path> files =
                Files.find(
                        folder,
                        2,
                        (file, attributes) -> file.getFileName().toString().startsWith("part-"))) {
            Comparator<Path> byStartAndNumber =
                    Comparator.comparing(Path::getParent)
                            .thenComparingInt(file -> file.toString().length())
                            .thenComparing(Comparator.naturalOrder());
            for (Path file : files.sorted(byStartAndNumber).toList()) {
                for (String line : Files.readAllLines(file)) {
                    messages.add(Json.parse(line.getBytes(UTF_8)));
                }
            }
        }
        return messages;
    }
}
