package io.tidemark.common.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The wanted fields of one JSON object after another, read without a tree. It remembers the order
 * of the last object's names. Those of the next are then only compared, and need no look-up and no
 * check for repeats.
 */
public final class FlatObject {
    private static final int UNWANTED = -1;

    /** Checking a new order takes quadratic time. */
    private static final int MAX_UNWANTED = 500;

    /** Stands in the slot of an object whose own fields have been read. */
    private static final JsonNode OBJECT = JsonNodeFactory.instance.objectNode();

    /** Far less than the limit of {@link Json#parse}, which then has the last word. */
    private static final int MAX_LEAD_BYTES = 1_000;

    /** Its lead is all from the end of the value before it up to its colon. */
    @SuppressWarnings("ArrayRecordComponent") // Fields are never compared.
    private record Field(byte[] lead, String name, int slot) {}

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
     * Reads the object that comes next. Gives up, with false, at a name that is there twice or
     * spelt otherwise than wanted, and at an array or object that it does not expect.
     */
    public boolean read(JsonCursor json) throws MalformedException {
        clear();
        return json.take('{') && readFields(json);
    }

    private void clear() {
        for (int slot = 0; slot < values.length; slot++) {
            values[slot] = MissingNode.getInstance();
            if (inner[slot] != null) {
                inner[slot].clear();
            }
        }
    }

    private boolean readFields(JsonCursor json) throws MalformedException {
        for (int place = 0; ; place++) {
            if (place >= order.size() || !json.take(order.get(place).lead())) {
                int start = json.position();
                if (json.take('}')) {
                    return true;
                } else if (!learn(place, json, start)) {
                    return false;
                }
            }
            if (!readValue(json, order.get(place).slot())) {
                return false;
            }
        }
    }

    private boolean learn(int place, JsonCursor json, int start) throws MalformedException {
        order.subList(place, order.size()).clear();
        JsonNode key = place == 0 || json.take(',') ? json.scalar() : null;
        if (key == null || !key.isTextual() || !json.take(':')) {
            return false;
        }
        String name = key.textValue();
        int slot = wanted.indexOf(name);
        if (place > wanted.size() + MAX_UNWANTED
                || json.position() - start > MAX_LEAD_BYTES
                || name.chars().anyMatch(c -> Character.isSurrogate((char) c))
                || order.stream().anyMatch(field -> field.name().equals(name))
                || (slot == UNWANTED && wanted.stream().anyMatch(name.strip()::equalsIgnoreCase))) {
            return false;
        }
        return order.add(new Field(json.bytesSince(start), name, slot));
    }

    private boolean readValue(JsonCursor json, int slot) throws MalformedException {
        FlatObject object = slot == UNWANTED ? null : inner[slot];
        if (object != null && json.take('{')) {
            values[slot] = OBJECT;
            return object.readFields(json);
        }
        JsonNode value = json.scalar();
        if (value != null && slot != UNWANTED) {
            values[slot] = value;
        }
        return value != null;
    }
}
