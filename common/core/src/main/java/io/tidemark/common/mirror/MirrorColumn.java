package io.tidemark.common.mirror;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/**
 * A column of a {@link MirrorTable}.
 *
 * @param id stays the same through a rename, and is never used again
 * @param type says how its texts are spelt, and what holds them in another kind of database
 * @param fill the value that the table's rows got when the column was added
 */
public record MirrorColumn(
        int id, String name, LogicalType type, NativeType nativeType, @Nullable String fill)
        implements Serializable {
    /** Tells the rows of a bag apart: a hash of the row, and which of its equal rows this is. */
    public static final MirrorColumn BAG_KEY =
            new MirrorColumn(
                    0,
                    "tidemark_key",
                    VarCharType.STRING_TYPE,
                    new NativeType("", "", false, List.of()),
                    null);

    public MirrorColumn named(String other) {
        return new MirrorColumn(id, other, type, nativeType, fill);
    }

    public MirrorColumn withLabel(String label) {
        return new MirrorColumn(id, name, type, nativeType.withLabel(label), fill);
    }

    ObjectNode toJson() {
        ObjectNode json =
                JsonNodeFactory.instance
                        .objectNode()
                        .put("name", name)
                        .put("type", type.asSummaryString())
                        .put("id", id);
        json.set("source", nativeType.toJson());
        return fill == null ? json : json.put("fill", fill);
    }

    static MirrorColumn of(JsonNode json) {
        return new MirrorColumn(
                json.path("id").asInt(),
                json.path("name").asText(),
                LogicalTypeParser.parse(
                        json.path("type").asText(), MirrorColumn.class.getClassLoader()),
                NativeType.of(json.path("source")),
                json.path("fill").textValue());
    }
}
