package io.tidemark.common.mirror;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * A column's type as its own database spells it, which a target of the same kind can keep.
 *
 * @param product {@code postgresql} or {@code mysql}
 * @param custom whether a user or an extension has defined it, so that another server may lack it
 * @param labels those of a PostgreSQL enum, or of an array of one
 */
public record NativeType(String product, String name, boolean custom, List<String> labels)
        implements Serializable {
    public static final String POSTGRESQL = "postgresql";
    public static final String MYSQL = "mysql";

    private static final Pattern ZERO_DATE = Pattern.compile("0000-|\\d{4}-(00|\\d\\d-00)");

    /** Whether this is a MySQL date with a zero part, which is NULL to all but MySQL. */
    public static boolean isZeroDate(String text, LogicalType type) {
        return type.is(LogicalTypeFamily.DATETIME) && ZERO_DATE.matcher(text).lookingAt();
    }

    public NativeType withLabel(String label) {
        return new NativeType(
                product, name, custom, Stream.concat(labels.stream(), Stream.of(label)).toList());
    }

    public ObjectNode toJson() {
        ObjectNode json =
                JsonNodeFactory.instance.objectNode().put("database", product).put("type", name);
        if (custom) {
            labels.forEach(json.put("custom", true).putArray("labels")::add);
        }
        return json;
    }

    public static NativeType of(JsonNode json) {
        return new NativeType(
                json.path("database").asText(),
                json.path("type").asText(),
                json.path("custom").asBoolean(),
                MirrorTable.texts(json.path("labels")));
    }
}
