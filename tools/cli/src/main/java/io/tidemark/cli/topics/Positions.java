package io.tidemark.cli.topics;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.format.MalformedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A position in JSON: an object from partitions to offsets. */
public final class Positions {
    private Positions() {}

    public static void write(String field, Map<Integer, Long> position, JsonGenerator json)
            throws IOException {
        json.writeObjectFieldStart(field);
        for (Map.Entry<Integer, Long> partition : new TreeMap<>(position).entrySet()) {
            json.writeNumberField(partition.getKey().toString(), partition.getValue());
        }
        json.writeEndObject();
    }

    public static Map<Integer, Long> parse(JsonNode fields) throws MalformedException {
        if (!fields.isObject() || !fields.propertyStream().allMatch(Positions::isOffset)) {
            throw new MalformedException(
                    "'position' must give an offset for each partition, as in {\"0\": 42}");
        }
        Map<Integer, Long> position = new HashMap<>();
        fields.forEachEntry(
                (partition, offset) -> position.put(Integer.valueOf(partition), offset.asLong()));
        return position;
    }

    private static boolean isOffset(Map.Entry<String, JsonNode> field) {
        JsonNode offset = field.getValue();
        return field.getKey().matches("[0-9]{1,5}")
                && offset.isIntegralNumber()
                && offset.canConvertToLong()
                && offset.asLong() >= 0;
    }
}
