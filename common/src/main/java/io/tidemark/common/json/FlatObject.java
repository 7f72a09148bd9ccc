package io.tidemark.common.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The wanted fields of one JSON object after another, read without a tree. It remembers the order
 * of the last object's names. Those of the next are then only compared, and need no look-up and no
 * check for repeats.
 */
final class FlatObject {
    private static final int UNWANTED = -1;

    /** Checking a new order takes quadratic time. */
    private static final int MAX_UNWANTED = 500;

    /** Stands in the slot of an object whose own fields have been read. */
    private static final JsonNode OBJECT = JsonNodeFactory.instance.objectNode();

    private record Field(SerializedString name, int slot) {}

    private final List<String> wanted;
    private final @Nullable FlatObject[] inner;
    private final JsonNode[] values;
    private final List<Field> order = new ArrayList<>();

    /**
     * A field's slot is its place in {@code wanted}. Only those in {@code objects} may be objects.
     */
    FlatObject(List<String> wanted, Map<String, FlatObject> objects) {
        this.wanted = wanted;
        this.inner = wanted.stream().map(objects::get).toArray(FlatObject[]::new);
        this.values = new JsonNode[wanted.size()];
    }

    /** A missing node if the last object had no such field. */
    JsonNode get(int slot) {
        return values[slot];
    }

    /**
     * Reads the object at whose start the parser stands. Gives up, with false, at a name that is
     * there twice or spelt otherwise than wanted, and at an array or object that it does not
     * expect.
     */
    boolean read(JsonParser json) throws IOException {
        clear();
        return readFields(json);
    }

    private void clear() {
        for (int slot = 0; slot < values.length; slot++) {
            values[slot] = MissingNode.getInstance();
            if (inner[slot] != null) {
                inner[slot].clear();
            }
        }
    }

    private boolean readFields(JsonParser json) throws IOException {
        for (int place = 0; ; place++) {
            boolean asBefore = false;
            if (place < order.size()) {
                asBefore = json.nextFieldName(order.get(place).name());
            } else {
                json.nextToken();
            }
            if (json.currentToken() == JsonToken.END_OBJECT) {
                return true;
            }
            if (!(asBefore || learn(place, json.currentName()))
                    || !readValue(json, order.get(place).slot())) {
                return false;
            }
        }
    }

    private boolean learn(int place, String name) {
        order.subList(place, order.size()).clear();
        int slot = wanted.indexOf(name);
        if (place > wanted.size() + MAX_UNWANTED
                || name.chars().anyMatch(c -> Character.isSurrogate((char) c))
                || order.stream().anyMatch(field -> field.name().getValue().equals(name))
                || (slot == UNWANTED && wanted.stream().anyMatch(name.strip()::equalsIgnoreCase))) {
            return false;
        }
        return order.add(new Field(new SerializedString(name), slot));
    }

    private boolean readValue(JsonParser json, int slot) throws IOException {
        JsonToken token = json.nextToken();
        FlatObject object = slot == UNWANTED ? null : inner[slot];
        if (token == JsonToken.START_OBJECT && object != null) {
            values[slot] = OBJECT;
            return object.readFields(json);
        }
        JsonNode value = scalar(token, json);
        if (value != null && slot != UNWANTED) {
            values[slot] = value;
        }
        return value != null;
    }

    /** The node that {@link Json#parse} would make. */
    private static @Nullable JsonNode scalar(JsonToken token, JsonParser json) throws IOException {
        return switch (token) {
            case VALUE_STRING -> TextNode.valueOf(json.getText());
            case VALUE_NULL -> NullNode.getInstance();
            case VALUE_TRUE, VALUE_FALSE -> BooleanNode.valueOf(token == JsonToken.VALUE_TRUE);
            case VALUE_NUMBER_FLOAT ->
                    json.isNaN() ? null : DecimalNode.valueOf(json.getDecimalValue());
            case VALUE_NUMBER_INT ->
                    switch (json.getNumberType()) {
                        case INT -> IntNode.valueOf(json.getIntValue());
                        case LONG -> LongNode.valueOf(json.getLongValue());
                        default -> null;
                    };
            default -> null;
        };
    }
}
