package io.tidemark.common.format.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tidemark.common.format.IsoTimes;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.RowReader;
import io.tidemark.common.format.ValueNotation;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Decodes the values that Canal writes in a form of its own: bytes, enums, sets, timestamps. */
record CanalValues(RowImages images, ValueNotation notation) {
    private static final Pattern LABELLED = Pattern.compile("(?is)(enum|set)\\s*+(\\(.*)?");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}");

    /**
     * @param mysqlTypes each column's type in MySQL, as the message has it
     * @param queried whether the row is from a query, which gives labels, and not from the log
     */
    JsonNode decode(JsonNode row, JsonNode mysqlTypes, boolean queried) throws MalformedException {
        ObjectNode decoded = JsonNodeFactory.instance.objectNode();
        for (RowType.RowField column : images.columns()) {
            String name = images.nameIn(row, column.getName());
            if (name == null || !row.get(name).isTextual()) {
                continue;
            }
            JsonNode value = row.get(name);
            try {
                JsonNode usual =
                        decode(value, column.getType(), mysqlTypes.path(name).asText(), queried);
                if (!usual.equals(value)) {
                    decoded.set(name, usual);
                }
            } catch (MalformedException e) {
                decoded.set(name, RowReader.unreadable(e));
            }
        }
        return decoded.isEmpty() ? row : RowImages.overlay(row, decoded);
    }

    private JsonNode decode(JsonNode value, LogicalType type, String mysqlType, boolean queried)
            throws MalformedException {
        return switch (type.getTypeRoot()) {
            case BINARY, VARBINARY -> bytes(value.textValue());
            case CHAR, VARCHAR -> queried ? value : labelled(value, mysqlType);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    EnvelopeFields.fold(mysqlType).startsWith("date") ? value : instant(value);
            default -> value;
        };
    }

    /** Canal writes one character for each byte, where the other tools write base64. */
    private static JsonNode bytes(String text) throws MalformedException {
        if (!ISO_8859_1.newEncoder().canEncode(text)) {
            throw new MalformedException("it holds text and not bytes");
        }
        return BinaryNode.valueOf(text.getBytes(ISO_8859_1));
    }

    /** Canal writes a {@code timestamp} in the time zone of its own host, without an offset. */
    private JsonNode instant(JsonNode value) {
        try {
            ZoneId zone = requireNonNullElse(notation.zone(), notation.scriptZone());
            LocalDateTime utc = IsoTimes.parse(value.textValue(), zone);
            return TextNode.valueOf(utc.toInstant(ZoneOffset.UTC).toString());
        } catch (DateTimeException zeroOrFaulty) {
            return value;
        }
    }

    /**
     * MySQL's binlog has an {@code enum} as its label's index, from 1, and a {@code set} as bits.
     */
    private static JsonNode labelled(JsonNode value, String mysqlType) throws MalformedException {
        Matcher type = LABELLED.matcher(mysqlType);
        if (!type.matches() || !NUMBER.matcher(value.textValue()).matches()) {
            return value;
        }
        List<String> labels =
                LABEL.matcher(mysqlType)
                        .results()
                        .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
                        .toList();
        // The 64th bit of a set may come as a sign.
        long number = new BigInteger(value.textValue()).longValue();
        if (type.group(1).equalsIgnoreCase("set")) {
            if (Long.SIZE - Long.numberOfLeadingZeros(number) <= labels.size()) {
                return TextNode.valueOf(
                        IntStream.range(0, Math.min(labels.size(), Long.SIZE))
                                .filter(bit -> (number >>> bit & 1) == 1)
                                .mapToObj(labels::get)
                                .collect(joining(",")));
            }
        } else if (number >= 0 && number <= labels.size()) {
            return TextNode.valueOf(number == 0 ? "" : labels.get((int) number - 1));
        }
        if (labels.contains(value.textValue())) {
            return value;
        }
        throw new MalformedException(
                "%s stands for no label of its 'mysqlType', %.80s. Have the writer send the whole type, or declare the column as a number"
                        .formatted(value.textValue(), mysqlType));
    }
}
