package io.tidemark.common.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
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
 * Holds the wanted fields of the JSON object last read from a streaming parser, without a tree. It
 * expects the field names in the order of the previous object. Jackson then only compares their
 * bytes, and they need no look-up and no check for duplicates.
 */
public final class FlatObject {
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
    public FlatObject(List<String> wanted, Map<String, FlatObject> objects) {
        this.wanted = wanted;
        this.inner = wanted.stream().map(objects::get).toArray(FlatObject[]::new);
        this.values = new JsonNode[wanted.size()];
    }

    /** A missing node if the last object had no such field. */
    public JsonNode get(int slot) {
        return values[slot];
    }

    /**
     * Reads the next object. Returns false at a duplicate name, at a wanted name in another letter
     * case, and at an array or object that it does not expect.
     */
    boolean read(JsonParser json) throws IOException {
        clear();
        return json.nextToken() == JsonToken.START_OBJECT && readFields(json);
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
        for (int index = 0; ; index++) {
            if (index == order.size()) {
                json.nextToken();
            }
            if (index == order.size() || !json.nextFieldName(order.get(index).name())) {
                if (json.hasToken(JsonToken.END_OBJECT)) {
                    return true;
                } else if (!expectFromNowOn(index, json.currentName())) {
                    return false;
                }
            }
            if (!readValue(json, order.get(index).slot())) {
                return false;
            }
        }
    }

    private boolean expectFromNowOn(int index, String name) {
        order.subList(index, order.size()).clear();
        int slot = wanted.indexOf(name);
        if (index > wanted.size() + MAX_UNWANTED
                // SerializedString throws at half a surrogate pair.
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
        if (object != null && token == JsonToken.START_OBJECT) {
            values[slot] = OBJECT;
            return object.readFields(json);
        }
        JsonNode value = scalar(json, token);
        if (value != null && slot != UNWANTED) {
            values[slot] = value;
        }
        return value != null;
    }

    /** The node that {@link Json#parse} would build, or null for an array or object. */
    private static @Nullable JsonNode scalar(JsonParser json, JsonToken token) throws IOException {
        return switch (token) {
            case VALUE_STRING -> TextNode.valueOf(json.getText());
            case VALUE_NULL -> NullNode.getInstance();
            case VALUE_TRUE, VALUE_FALSE -> BooleanNode.valueOf(json.getBooleanValue());
            case VALUE_NUMBER_FLOAT -> DecimalNode.valueOf(json.getDecimalValue());
            case VALUE_NUMBER_INT ->
                    switch (json.getNumberType()) {
                        case INT -> IntNode.valueOf(json.getIntValue());
                        case LONG -> LongNode.valueOf(json.getLongValue());
                        default -> BigIntegerNode.valueOf(json.getBigIntegerValue());
                    };
            default -> null;
        };
    }
}
