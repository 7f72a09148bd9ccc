package io.tidemark.common.changelog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * A message that is not a row. It has a reserved key and no value, so that other readers skip it as
 * a tombstone, and a header that holds its content.
 *
 * @param table the table that it is about, as the topic's rows name it
 * @param timeMs an event time, for the types that have one
 */
public record Marker(Type type, String table, long timeMs) {
    public enum Type {
        SNAPSHOT_START("snapshot-start"),
        SNAPSHOT_END("snapshot-end"),
        WHOLE("whole"),
        MARK("mark"),
        EARLY_MARK("early-mark"),
        REST("rest");

        private final String text;

        Type(String text) {
            this.text = text;
        }

        String text() {
            return text;
        }

        private boolean hasTime() {
            return this == MARK || this == EARLY_MARK || this == REST;
        }
    }

    public static final String HEADER = "tidemark.marker";

    /**
     * An empty header on each row of a writer that publishes watermarks. A marker would not do: a
     * reader may start after it, or compaction may have removed it.
     */
    public static final String MARKED_HEADER = "tidemark.marked";

    static final StoredFormat FORMAT = new StoredFormat("marker", 1);

    public static Marker snapshot(String table, boolean started) {
        return new Marker(started ? Type.SNAPSHOT_START : Type.SNAPSHOT_END, table, Clocks.UNSET);
    }

    public OutgoingRecord toMessage(int partition, UnaryOperator<byte[]> kafkaKeys) {
        byte[] header =
                Json.toBytes(
                        out -> {
                            out.writeStartObject();
                            out.writeNumberField("version", FORMAT.version());
                            out.writeStringField("type", type.text);
                            out.writeStringField("table", table);
                            if (type.hasTime()) {
                                out.writeNumberField("time", timeMs);
                            }
                            out.writeEndObject();
                        });
        byte[] key = ("{\"__tidemark\":\"" + type.text + "\"}").getBytes(UTF_8);
        return new OutgoingRecord(partition, kafkaKeys.apply(key), null, header);
    }

    public SplitEvent toSplitEvent(int split) {
        return switch (type) {
            case MARK -> SplitEvent.watermark(split, timeMs);
            case EARLY_MARK -> SplitEvent.earlyWatermark(split, timeMs);
            case REST -> SplitEvent.rest(split, timeMs);
            case WHOLE -> SplitEvent.of(SplitEvent.Kind.WHOLE_TABLE, split);
            case SNAPSHOT_START, SNAPSHOT_END ->
                    SplitEvent.snapshot(split, type == Type.SNAPSHOT_START);
        };
    }

    /** Empty also for a malformed one, which is rejected where the topic is a source. */
    public static Optional<Marker> on(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        try {
            return header == null || header.value() == null
                    ? Optional.empty()
                    : parse(header.value());
        } catch (MalformedException e) {
            return Optional.empty();
        }
    }

    /** Empty for a type that a later release added, which this one can do without. */
    public static Optional<Marker> parse(byte[] header) throws MalformedException {
        JsonNode fields = Json.parse(header);
        FORMAT.check(fields.path("version").asLong());
        Optional<Type> type =
                Arrays.stream(Type.values())
                        .filter(known -> known.text.equals(fields.path("type").asText()))
                        .findFirst();
        JsonNode time = fields.path("time");
        if (type.filter(Type::hasTime).isPresent()
                && !(time.isIntegralNumber() && time.canConvertToLong())) {
            throw new MalformedException("a mark without a 'time' in milliseconds");
        }
        return type.map(
                known ->
                        new Marker(
                                known, fields.path("table").asText(), time.asLong(Clocks.UNSET)));
    }
}
