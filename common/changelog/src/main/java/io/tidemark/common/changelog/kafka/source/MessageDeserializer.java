package io.tidemark.common.changelog.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.changelog.kafka.ExactHeader;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.message.MessageReader;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Turns a Kafka record into changes, rejects, a split event, or nothing. */
final class MessageDeserializer implements KafkaRecordDeserializationSchema<Event> {
    private static final long serialVersionUID = 1L;

    private final MessageReader.Format format;
    private final BitSet watermarkedSplits = new BitSet();
    private final BitSet unmarkedSplits = new BitSet();
    private transient @Nullable MessageReader messages;
    private transient @Nullable ExactHeader exact;
    private final HashMap<Integer, String> places = new HashMap<>();

    MessageDeserializer(MessageReader.Format format) {
        this.format = format;
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Event> out) {
        if (messages == null || exact == null) {
            messages = new MessageReader(format);
            exact = new ExactHeader(format.table());
        }
        long nowMs = System.currentTimeMillis();
        long number = TopicSeeds.isUncompacted(record, nowMs) ? exact.on(record) : ExactHeader.NONE;
        Origin origin =
                new Origin(
                        record.partition(),
                        places.computeIfAbsent(
                                record.partition(),
                                unused -> record.topic() + "-" + record.partition()),
                        record.offset(),
                        0,
                        nowMs);
        if (record.value() == null) {
            Header header = record.headers().lastHeader(Marker.HEADER);
            Event marker = marker(header, origin);
            if (marker != null) {
                if (marker instanceof SplitEvent event
                        && event.kind() == SplitEvent.Kind.WATERMARK) {
                    unmarkedSplits.clear(origin.split());
                }
                out.collect(marker);
            } else if (header == null) {
                messages.readTombstone(record.key(), origin).forEach(out::collect);
            }
            return;
        }
        List<Event> events = messages.read(record.value(), record.key(), origin);
        for (Event event : events) {
            if (event instanceof Change) {
                announceWriter(
                        origin.split(),
                        record.headers().lastHeader(Marker.MARKED_HEADER) != null,
                        out);
                if (number != ExactHeader.NONE && events.size() == 1) {
                    out.collect(new SplitEvent(SplitEvent.Kind.EXACT, origin.split(), number));
                }
            }
            out.collect(event);
        }
    }

    /** Says whether rows or watermarks move a split's clock, whenever that changes. */
    private void announceWriter(int split, boolean marked, Collector<Event> out) {
        if (!(marked ? watermarkedSplits : unmarkedSplits).get(split)) {
            watermarkedSplits.set(split, marked);
            unmarkedSplits.set(split, !marked);
            out.collect(
                    marked
                            ? SplitEvent.watermark(split, Clocks.UNSET)
                            : SplitEvent.of(SplitEvent.Kind.UNMARKED, split));
        }
    }

    private @Nullable Event marker(@Nullable Header header, Origin origin) {
        if (header == null || header.value() == null) {
            return null;
        }
        try {
            return Marker.parse(header.value())
                    .filter(
                            marker ->
                                    format.onlyTable() == null
                                            || format.onlyTable().equals(marker.table()))
                    .map(marker -> marker.toSplitEvent(origin.split()))
                    .orElse(null);
        } catch (MalformedException e) {
            return Reject.malformed(
                    format.table().name(),
                    origin,
                    "the marker is " + e.detail(),
                    new String(header.value(), UTF_8));
        }
    }

    @Override
    public TypeInformation<Event> getProducedType() {
        return EventSerializer.TYPE;
    }
}
