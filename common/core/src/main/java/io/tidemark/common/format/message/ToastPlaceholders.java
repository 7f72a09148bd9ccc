package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.format.MalformedException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;

/**
 * Replaces {@code __debezium_unavailable_value}, which Debezium writes for a large (TOASTed) value
 * that an update did not change and PostgreSQL therefore did not log.
 */
final class ToastPlaceholders {
    private static final String UNAVAILABLE = "__debezium_unavailable_value";
    private static final byte[] UNAVAILABLE_BYTES = UNAVAILABLE.getBytes(UTF_8);

    /** As text, as bytes and as a UUID. */
    private static final Set<String> SPELLINGS =
            Set.of(
                    UNAVAILABLE,
                    Base64.getEncoder().encodeToString(UNAVAILABLE_BYTES),
                    UUID.nameUUIDFromBytes(UNAVAILABLE_BYTES).toString());

    private ToastPlaceholders() {}

    /**
     * Puts the old image's values in place of an image's placeholders.
     *
     * @return the columns whose values the old image lacks too, which are left to the key index
     */
    static List<String> fill(JsonNode image, JsonNode old, RowImages images)
            throws MalformedException {
        if (!(image instanceof ObjectNode row)
                || row.valueStream().noneMatch(ToastPlaceholders::isPlaceholder)) {
            return List.of();
        }
        List<String> unchanged = new ArrayList<>();
        for (RowType.RowField column : images.columns()) {
            String name = images.nameIn(row, column.getName());
            if (name == null || !isPlaceholder(row.get(name))) {
                continue;
            }
            String oldName = images.nameIn(old, column.getName());
            JsonNode value = oldName == null ? MissingNode.getInstance() : old.get(oldName);
            // An old image of only the key is null or empty here, which a large value never is.
            if (!(value.isEmpty() && value.asText("").isEmpty()) && !isPlaceholder(value)) {
                row.set(name, value);
            } else if (images.matchedByKey() && !images.isKey(column.getName())) {
                unchanged.add(column.getName());
            } else if (!images.uses(column.getName())) {
                row.putNull(name);
            } else {
                throw new MalformedException(
                        "column '%s' holds %s in place of its value. Give the source table REPLICA IDENTITY FULL"
                                .formatted(column.getName(), UNAVAILABLE));
            }
        }
        return unchanged;
    }

    static boolean isPlaceholder(JsonNode value) {
        if (value.isTextual()) {
            String text = value.textValue();
            // An hstore is JSON text, with the placeholder as its one key and value.
            return text.length() < 100
                    && (SPELLINGS.contains(text) || text.startsWith("{\"" + UNAVAILABLE + "\""));
        }
        if (value.isArray() && value.size() == UNAVAILABLE_BYTES.length) {
            return IntStream.range(0, value.size())
                    .allMatch(i -> value.get(i).asLong() == UNAVAILABLE_BYTES[i]);
        }
        return value.size() == 1 && (value.has(UNAVAILABLE) || isPlaceholder(value.path(0)));
    }
}
