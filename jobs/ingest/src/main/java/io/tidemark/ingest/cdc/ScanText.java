package io.tidemark.ingest.cdc;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Turns a value as the log spells it into the text that a scan's select list gives, so that both
 * are read alike.
 */
final class ScanText {
    private static final Set<String> NUMBERS =
            Set.of("int2", "int4", "int8", "float4", "float8", "numeric");
    private static final Pattern FINITE = Pattern.compile("-?\\d.*");

    private ScanText() {}

    /** For a column that is read as this type. A mirror takes a {@code real} as it is. */
    static UnaryOperator<String> of(String type, LogicalType declared, boolean mirrored) {
        boolean asItIs =
                type.startsWith("_")
                        ? !declared.is(LogicalTypeRoot.ARRAY)
                        : mirrored && type.equals("float4");
        return asItIs ? UnaryOperator.identity() : of(type);
    }

    /**
     * Takes the name of a type in {@code pg_type}, where that of an array starts with an
     * underscore.
     */
    static UnaryOperator<String> of(String type) {
        return switch (type) {
            case "bool" -> text -> String.valueOf(text.equals("t"));
            case "float4" -> text -> Double.toString(Float.parseFloat(text));
            case "bytea" ->
                    text ->
                            Base64.getEncoder()
                                    .encodeToString(
                                            HexFormat.of().parseHex(text, 2, text.length()));
            default ->
                    type.startsWith("_")
                            ? text -> text.endsWith("}") ? jsonOf(text, type.substring(1)) : text
                            : UnaryOperator.identity();
        };
    }

    /** From an array such as {@code [0:1]={"a b",NULL}}, whose bounds are dropped. */
    private static String jsonOf(String array, String type) {
        StringBuilder json = new StringBuilder();
        for (int at = Math.max(array.indexOf('{'), 0); at < array.length(); at++) {
            char next = array.charAt(at);
            if (next == '{' || next == '}' || next == ',') {
                json.append(next == '{' ? '[' : next == '}' ? ']' : ',');
            } else if (next == '"') {
                StringBuilder element = new StringBuilder();
                while (++at < array.length() && array.charAt(at) != '"') {
                    element.append(array.charAt(array.charAt(at) == '\\' ? ++at : at));
                }
                json.append(TextNode.valueOf(element.toString()));
            } else {
                int from = at;
                while (array.charAt(at + 1) != ',' && array.charAt(at + 1) != '}') {
                    at++;
                }
                json.append(bare(array.substring(from, at + 1), type));
            }
        }
        return json.toString();
    }

    private static String bare(String element, String type) {
        if (element.equals("NULL")) {
            return "null";
        } else if (type.equals("bool")) {
            return of(type).apply(element);
        }
        return NUMBERS.contains(type) && FINITE.matcher(element).matches()
                ? element
                : TextNode.valueOf(element).toString();
    }
}
