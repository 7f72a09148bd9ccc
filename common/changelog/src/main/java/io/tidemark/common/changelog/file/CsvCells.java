package io.tidemark.common.changelog.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Turns a CSV field into the JSON value that a message would hold.
 *
 * @param decimalComma whether the file writes 1.5 as 1,5, and so 1500 perhaps as 1.500. Null if an
 *     option says so, and the text is left to the message reader
 */
record CsvCells(@Nullable Boolean decimalComma) {
    /** The ways in which exports write NULL. In a text column, only {@code \N} counts. */
    private static final Set<String> NULLS = Set.of("\\N", "", "NULL", "null", "NA", "N/A");

    private static final Pattern WITH_COMMA =
            Pattern.compile("[+-]?(\\d+|[1-9]\\d{0,2}([.\\h]\\d{3})++)(,\\d+)?([eE][+-]?\\d+)?");
    private static final Pattern THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2},\\d{3}");
    private static final Pattern SERIAL_DAY = Pattern.compile("\\d{5}([.,]\\d+)?");
    private static final Pattern HEX = Pattern.compile("\\\\x(\\p{XDigit}{2})*+");

    /** True for 1,5, whose comma must be a decimal separator, and false for 1,234. */
    static boolean showsDecimalComma(String number) {
        return number.contains(",")
                && WITH_COMMA.matcher(number).matches()
                && !THOUSANDS.matcher(number).matches();
    }

    JsonNode read(@Nullable String field, LogicalType type) throws MalformedException {
        if (field == null || field.equals("\\N")) {
            return NullNode.getInstance();
        } else if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return TextNode.valueOf(field);
        }
        String text = field.strip();
        if (NULLS.contains(text)) {
            return NullNode.getInstance();
        } else if (type.is(LogicalTypeFamily.NUMERIC)
                && decimalComma != null
                && (decimalComma ? WITH_COMMA.matcher(text).matches() : showsDecimalComma(text))) {
            return TextNode.valueOf(text.replaceAll("[.\\h]", "").replace(',', '.'));
        } else if (type.is(LogicalTypeFamily.DATETIME) && SERIAL_DAY.matcher(text).matches()) {
            throw new MalformedException(
                    text
                            + " may count days from 1900, as a spreadsheet does, or from 1970."
                            + " Format the column as a date, and save the file again");
        } else if (type.is(LogicalTypeFamily.BINARY_STRING) && HEX.matcher(text).matches()) {
            return BinaryNode.valueOf(HexFormat.of().parseHex(text, 2, text.length()));
        } else if (type.is(LogicalTypeFamily.CONSTRUCTED)) {
            return Json.parse(text.getBytes(UTF_8));
        }
        return TextNode.valueOf(text);
    }
}
