package io.tidemark.common.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Writes rows as JSON objects, with times spelled as Flink's own JSON formats expect them. */
public final class RowWriter {

    private final List<RowType.RowField> fields;
    private final List<RowData.FieldGetter> getters;
    private final List<SerializedString> names;

    public RowWriter(RowType rowType) {
        this(rowType, IntStream.range(0, rowType.getFieldCount()).boxed().toList());
    }

    /** Writes only the given columns. */
    public RowWriter(RowType rowType, List<Integer> columns) {
        this.fields = columns.stream().map(rowType.getFields()::get).toList();
        this.names = fields.stream().map(field -> new SerializedString(field.getName())).toList();
        this.getters =
                columns.stream()
                        .map(i -> RowData.createFieldGetter(rowType.getTypeAt(i).copy(true), i))
                        .toList();
    }

    public byte[] toBytes(RowData row) {
        return Json.toBytes(json -> write(row, json));
    }

    public String toText(RowData row) {
        return new String(toBytes(row), UTF_8);
    }

    public void write(@Nullable RowData row, JsonGenerator json) throws IOException {
        if (row == null) {
            json.writeNull();
            return;
        }
        json.writeStartObject();
        for (int i = 0; i < fields.size(); i++) {
            json.writeFieldName(names.get(i));
            writeValue(getters.get(i).getFieldOrNull(row), fields.get(i).getType(), json);
        }
        json.writeEndObject();
    }

    /** Each column as plain text, or null. Nested values are JSON. */
    public List<@Nullable String> cells(RowData row) {
        List<@Nullable String> cells = new ArrayList<>(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            Object value = getters.get(i).getFieldOrNull(row);
            cells.add(value == null ? null : text(value, fields.get(i).getType()));
        }
        return cells;
    }

    private static String text(Object value, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case DECIMAL -> ((DecimalData) value).toBigDecimal().toPlainString();
            case DATE -> LocalDate.ofEpochDay((int) value).toString();
            case TIME_WITHOUT_TIME_ZONE ->
                    DateTimeFormatter.ISO_LOCAL_TIME.format(
                            LocalTime.MIDNIGHT.plus(Duration.ofMillis((int) value)));
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                    IsoTimes.format(((TimestampData) value).toLocalDateTime());
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    IsoTimes.format(((TimestampData) value).toLocalDateTime()) + "Z";
            case BINARY, VARBINARY -> Base64.getEncoder().encodeToString((byte[]) value);
            case ARRAY, MAP, MULTISET, ROW ->
                    new String(Json.toBytes(json -> writeValue(value, type, json)), UTF_8);
            default -> value.toString();
        };
    }

    private static void writeValue(@Nullable Object value, LogicalType type, JsonGenerator json)
            throws IOException {
        if (value == null) {
            json.writeNull();
            return;
        }
        switch (type.getTypeRoot()) {
            case BOOLEAN -> json.writeBoolean((boolean) value);
            case TINYINT, SMALLINT, INTEGER, BIGINT, INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME ->
                    json.writeNumber(((Number) value).longValue());
            case FLOAT -> json.writeNumber((float) value);
            case DOUBLE -> json.writeNumber((double) value);
            case DECIMAL -> json.writeNumber(((DecimalData) value).toBigDecimal());
            case ROW -> new RowWriter((RowType) type).write((RowData) value, json);
            case ARRAY -> {
                ArrayData array = (ArrayData) value;
                LogicalType element = type.getChildren().get(0);
                json.writeStartArray();
                for (int i = 0; i < array.size(); i++) {
                    writeValue(element(array, i, element), element, json);
                }
                json.writeEndArray();
            }
            case MAP, MULTISET -> {
                MapData map = (MapData) value;
                LogicalType keys = type.getChildren().get(0);
                LogicalType values =
                        type instanceof MapType mapType ? mapType.getValueType() : new IntType();
                json.writeStartObject();
                for (int i = 0; i < map.size(); i++) {
                    Object key = element(map.keyArray(), i, keys);
                    json.writeFieldName(key == null ? "null" : text(key, keys));
                    writeValue(element(map.valueArray(), i, values), values, json);
                }
                json.writeEndObject();
            }
            default -> json.writeString(text(value, type));
        }
    }

    private static @Nullable Object element(ArrayData array, int index, LogicalType type) {
        return ArrayData.createElementGetter(type.copy(true)).getElementOrNull(array, index);
    }
}
