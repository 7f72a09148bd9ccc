package io.tidemark.common.changelog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.error.Causes;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.ReusedJsonGenerator;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.format.message.MessageWriter;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** The Kafka records of one definition of a mirrored table. Not thread-safe. */
public final class MirrorMessages {
    /** The types of the markers that only a mirror writes. */
    public static final String LOADED = "loaded";

    public static final String EXCLUDED = "excluded";
    public static final String COMMIT = "commit";

    /** All tables share one partition, and so one order. */
    private static final int PARTITION = 0;

    private static final Pattern JSON_NUMBER =
            Pattern.compile("-?(0|[1-9]\\d{0,64})(\\.\\d{1,64})?([eE][-+]?\\d{1,3})?");

    private final MirrorTable table;
    private final List<Integer> key;
    private final List<Integer> all;
    private final Map<String, Integer> places = new HashMap<>();
    private final ReusedJsonGenerator generator = new ReusedJsonGenerator();

    public MirrorMessages(MirrorTable table) {
        this.table = table;
        this.key = table.keyPlaces();
        this.all = IntStream.range(0, table.columns().size()).boxed().toList();
        all.forEach(place -> places.put(table.columns().get(place).name(), place));
    }

    public MirrorTable table() {
        return table;
    }

    /** Each definition has a key of its own, since the rows that compaction leaves need theirs. */
    public OutgoingRecord meta() {
        return kept("meta", table.load().id() + "/" + table.revision(), table.toJson());
    }

    /** A marker that compaction keeps. */
    public OutgoingRecord marker(String type) {
        return kept(
                type,
                table.load().id(),
                JsonNodeFactory.instance.objectNode().put("table", table.name()));
    }

    private OutgoingRecord kept(String type, String id, ObjectNode fields) {
        return new OutgoingRecord(
                PARTITION,
                bytesOf(keyOfTable().put("__tidemark", type).put("of", id)),
                new byte[0],
                bytesOf(headerOf(type).setAll(fields)));
    }

    /** What a reader of this table alone takes as the start or the end of its snapshot. */
    public OutgoingRecord snapshot(int partition, boolean started) {
        Marker marker = Marker.snapshot(table.name(), started);
        return marker.toMessage(
                partition, unused -> bytesOf(keyOfTable().put("__tidemark", marker.type().text())));
    }

    public static OutgoingRecord commit() {
        return new OutgoingRecord(
                PARTITION,
                bytesOf(JsonNodeFactory.instance.objectNode().put("__tidemark", COMMIT)),
                null,
                bytesOf(headerOf(COMMIT)));
    }

    private ObjectNode keyOfTable() {
        return JsonNodeFactory.instance.objectNode().put(MessageReader.TABLE_IN_KEY, table.name());
    }

    private static ObjectNode headerOf(String type) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("version", Marker.FORMAT.version())
                .put("type", type);
    }

    private static byte[] bytesOf(JsonNode json) {
        return json.toString().getBytes(UTF_8);
    }

    /** The fields of a marker's header. */
    public static JsonNode readMarker(byte[] header) throws MalformedException {
        JsonNode fields = Json.parse(header);
        Marker.FORMAT.check(fields.path("version").asLong());
        return fields;
    }

    /** A Debezium message. An update has no old row. */
    public OutgoingRecord write(MirrorEvent.Row row) {
        boolean removes = row.operation().removes();
        byte[] kafkaKey =
                generator.toBytes(
                        json -> {
                            json.writeStartObject();
                            json.writeStringField(MessageReader.TABLE_IN_KEY, table.name());
                            writeCells(row, key, json);
                            json.writeEndObject();
                        });
        byte[] value =
                generator.toBytes(
                        json -> {
                            json.writeStartObject();
                            json.writeNullField(removes ? "after" : "before");
                            json.writeObjectFieldStart(removes ? "before" : "after");
                            writeCells(row, all, json);
                            json.writeEndObject();
                            json.writeStringField("op", removes ? "d" : row.operation().letter());
                            json.writeNumberField("ts_ms", row.processMs());
                            json.writeObjectFieldStart("source");
                            json.writeStringField("connector", "tidemark");
                            json.writeNumberField("format", MessageWriter.FORMAT_VERSION);
                            json.writeStringField("table", table.name());
                            json.writeNumberField("ts_ms", row.commitMs());
                            if (row.operation() == MirrorEvent.Operation.REPLACE) {
                                json.writeBooleanField("replaced", true);
                            }
                            json.writeEndObject();
                            json.writeEndObject();
                        });
        return new OutgoingRecord(PARTITION, kafkaKey, value, null);
    }

    /** A value keeps its exact text, also where it is written as a number. */
    private void writeCells(MirrorEvent.Row row, List<Integer> columns, JsonGenerator json)
            throws IOException {
        for (int place : columns) {
            MirrorColumn column = table.columns().get(place);
            String cell = row.cells().get(place);
            json.writeFieldName(column.name());
            if (cell == null) {
                json.writeNull();
            } else if (column.type().is(LogicalTypeRoot.BOOLEAN)
                    ? cell.equals("true") || cell.equals("false")
                    : column.type().is(LogicalTypeFamily.NUMERIC)
                            && JSON_NUMBER.matcher(cell).matches()) {
                json.writeRawValue(cell);
            } else {
                json.writeString(cell);
            }
        }
    }

    /** The table that a row's Kafka key names. */
    public static String tableIn(byte @Nullable [] kafkaKey) throws MalformedException {
        try (JsonParser json = Json.tokens(requireNonNullElse(kafkaKey, new byte[0]))) {
            if (json.nextToken() == JsonToken.START_OBJECT
                    && MessageReader.TABLE_IN_KEY.equals(json.nextFieldName())
                    && json.nextToken() == JsonToken.VALUE_STRING) {
                return json.getText();
            }
        } catch (IOException e) {
            // As for any other key.
        }
        throw new MalformedException("a record whose key names no table");
    }

    /** Reads what {@link #write} wrote. A tombstone, which has no value, is a delete. */
    public MirrorEvent.Row read(byte[] kafkaKey, byte @Nullable [] value)
            throws MalformedException {
        Fields fields = new Fields();
        try (JsonParser json = Json.tokens(value == null ? kafkaKey : value)) {
            json.nextToken();
            if (value == null) {
                fields.letter = "d";
                fields.readCells(json);
            } else {
                fields.readMessage(json);
            }
        } catch (IOException e) {
            throw new MalformedException("not JSON: " + Causes.describe(e));
        }
        if (key.stream().anyMatch(place -> fields.cells[place] == null)) {
            throw new MalformedException(
                    "a change without the key of table '" + table.name() + "'");
        }
        MirrorEvent.Operation operation =
                switch (fields.letter) {
                    case "r" -> MirrorEvent.Operation.READ;
                    case "c" -> MirrorEvent.Operation.INSERT;
                    case "u" -> MirrorEvent.Operation.UPDATE;
                    case "d" ->
                            fields.replaced
                                    ? MirrorEvent.Operation.REPLACE
                                    : MirrorEvent.Operation.DELETE;
                    default ->
                            throw new MalformedException("a change whose 'op' is not r, c, u or d");
                };
        return new MirrorEvent.Row(
                table.name(),
                operation,
                Arrays.asList(fields.cells),
                fields.commitMs,
                fields.processMs);
    }

    /** Each method starts at the opening brace of its object. */
    private final class Fields {
        final @Nullable String[] cells = new String[all.size()];
        String letter = "";
        boolean replaced;
        long commitMs;
        long processMs = System.currentTimeMillis();

        void readMessage(JsonParser json) throws IOException {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
                if (isObject && (name.equals("before") || name.equals("after"))) {
                    readCells(json);
                } else if (isObject && name.equals("source")) {
                    readSource(json);
                } else {
                    letter = name.equals("op") ? json.getText() : letter;
                    processMs = name.equals("ts_ms") ? json.getValueAsLong() : processMs;
                    json.skipChildren();
                }
            }
        }

        void readCells(JsonParser json) throws IOException {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                Integer place = places.get(name);
                if (json.nextToken() != JsonToken.VALUE_NULL && place != null) {
                    cells[place] = json.getText();
                }
                json.skipChildren();
            }
        }

        private void readSource(JsonParser json) throws IOException {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                commitMs = name.equals("ts_ms") ? json.getValueAsLong() : commitMs;
                replaced |= name.equals("replaced");
                json.skipChildren();
            }
        }
    }
}
