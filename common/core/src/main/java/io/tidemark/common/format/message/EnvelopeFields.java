package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.TimeReader;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of an envelope, under names in any letter case. Callers ask in lower case. */
final class EnvelopeFields {
    private final JsonNode object;

    /** Null if every name is in lower case already. A name with two spellings maps to null. */
    private final @Nullable Map<String, @Nullable JsonNode> folded;

    EnvelopeFields(JsonNode object) {
        this.object = object;
        boolean lowerCase = true;
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            lowerCase &= fold(field.getKey()).equals(field.getKey());
        }
        this.folded = lowerCase ? null : foldNames(object);
    }

    private static Map<String, @Nullable JsonNode> foldNames(JsonNode object) {
        Map<String, @Nullable JsonNode> folded = new HashMap<>();
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            String name = fold(field.getKey());
            folded.put(name, folded.containsKey(name) ? null : field.getValue());
        }
        return folded;
    }

    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** The message as JSON. */
    String toJson() {
        return object.toString();
    }

    int size() {
        return object.size();
    }

    boolean has(String name) {
        return folded == null ? object.has(name) : folded.containsKey(name);
    }

    /** A missing node if there is no such field. */
    JsonNode get(String name) throws MalformedException {
        if (folded == null) {
            return object.path(name);
        }
        JsonNode value = folded.getOrDefault(name, MissingNode.getInstance());
        if (value == null) {
            throw new MalformedException(
                    "the field '" + name + "' is there twice, in different letter case");
        }
        return value;
    }

    /** Empty for a null or missing field. */
    String text(String name) throws MalformedException {
        return get(name).asText("");
    }

    /** A word such as an operation's name, in lower case. */
    String word(String name) throws MalformedException {
        return fold(text(name).strip());
    }

    /** A time since 1970, in milliseconds. {@code unitMs} is the unit in which it is written. */
    long timeMs(String name, int unitMs, long otherwise) throws MalformedException {
        return timeMs(get(name), unitMs, otherwise);
    }

    static long timeMs(JsonNode time, int unitMs, long otherwise) {
        return time.isNumber() || time.isTextual()
                ? TimeReader.stampMs(time, unitMs).orElse(otherwise)
                : otherwise;
    }

    static boolean isAbsent(JsonNode value) {
        return value.isNull() || value.isMissingNode();
    }
}
