package io.tidemark.common.changelog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.normalize.RowLayouts;
import io.tidemark.common.script.Token;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A table's columns and key, as {@code WITH META} and the topic registry publish them. */
public record TableMeta(String table, List<Column> columns, List<String> key)
        implements Serializable {
    /**
     * A column, with its type as Flink SQL spells it.
     *
     * @param source the one that a copy of it can keep, if there is one
     */
    public record Column(String name, String type, @Nullable NativeType source)
            implements Serializable {}

    private static final String TYPE = "meta";

    public static TableMeta of(TableShape shape) {
        return of(shape, Map.of());
    }

    public static TableMeta of(TableShape shape, Map<String, NativeType> nativeTypes) {
        return new TableMeta(
                shape.name(),
                shape.rowType().getFields().stream()
                        .map(
                                field ->
                                        new Column(
                                                field.getName(),
                                                field.getType().copy(true).asSummaryString(),
                                                nativeTypes.get(field.getName())))
                        .toList(),
                shape.keyNames());
    }

    public static TableMeta parse(JsonNode fields) {
        return new TableMeta(
                fields.path("table").asText(),
                fields.path("columns")
                        .valueStream()
                        .map(
                                column ->
                                        new Column(
                                                column.path("name").asText(),
                                                column.path("type").asText(),
                                                column.has("source")
                                                        ? NativeType.of(column.path("source"))
                                                        : null))
                        .toList(),
                fields.path("key").valueStream().map(JsonNode::asText).toList());
    }

    /** Empty unless the record is a meta message. */
    public static Optional<TableMeta> in(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(Marker.HEADER);
        try {
            return header == null || header.value() == null
                    ? Optional.empty()
                    : Optional.of(Json.parse(header.value()))
                            .filter(TableMeta::isMeta)
                            .map(TableMeta::parse);
        } catch (MalformedException e) {
            return Optional.empty();
        }
    }

    private static boolean isMeta(JsonNode header) {
        Marker.FORMAT.check(header.path("version").asLong());
        return header.path("type").asText().equals(TYPE);
    }

    public TableShape toShape() {
        RowType rowType =
                RowLayouts.parse(
                        columns.stream()
                                .map(column -> Token.quote(column.name()) + " " + column.type())
                                .collect(joining(", ")));
        return new TableShape(table, rowType, key.stream().map(rowType::getFieldIndex).toList());
    }

    public Map<String, NativeType> nativeTypes() {
        return columns.stream()
                .filter(column -> column.source() != null)
                .collect(toMap(Column::name, column -> requireNonNull(column.source())));
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Writes its fields into an object that is open. */
    public void writeFields(JsonGenerator json) throws IOException {
        json.writeStringField("table", table);
        json.writeArrayFieldStart("columns");
        for (Column column : columns) {
            json.writeStartObject();
            json.writeStringField("name", column.name());
            json.writeStringField("type", column.type());
            if (column.source() != null) {
                json.writeFieldName("source");
                json.writeRawValue(column.source().toJson().toString());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeFieldName("key");
        json.writeArray(key.toArray(String[]::new), 0, key.size());
    }

    /** Writes the field {@code tables}. */
    public static void writeAll(List<TableMeta> tables, JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("tables");
        for (TableMeta table : tables) {
            json.writeStartObject();
            table.writeFields(json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    /** Reads the field {@code tables}. */
    public static List<TableMeta> parseAll(JsonNode parent) {
        return parent.path("tables").valueStream().map(TableMeta::parse).toList();
    }

    public byte[] toHeader() {
        return Json.toBytes(
                json -> {
                    json.writeStartObject();
                    json.writeNumberField("version", Marker.FORMAT.version());
                    json.writeStringField("type", TYPE);
                    writeFields(json);
                    json.writeEndObject();
                });
    }

    /**
     * Its value is empty. Readers of Debezium skip that like a tombstone, but compaction keeps it.
     */
    public OutgoingRecord toMessage(int partition, UnaryOperator<byte[]> kafkaKeys) {
        byte[] name = ("{\"__tidemark\":\"" + TYPE + "\"}").getBytes(UTF_8);
        return new OutgoingRecord(partition, kafkaKeys.apply(name), new byte[0], toHeader());
    }
}
