package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.RowWriter;
import io.tidemark.common.format.message.MessageReader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Reads back one table's rows from a topic, so that a repair can delete those that are gone. */
record TopicScanner(TopicTable place, TopicWriterSpec writing) implements SinkScanner {
    /** How many rows are read first, to detect another key or another job's writes. */
    private static final int SAMPLED_ROWS = 100;

    @Override
    public OptionalInt versionColumn() {
        return OptionalInt.empty();
    }

    @Override
    public Reader open() {
        Messages messages = new Messages(this);
        messages.read(SAMPLED_ROWS, (kept, change) -> {});
        return messages;
    }

    private static final class Messages implements Reader {
        private final String table;
        private final TopicWriterSpec writing;
        private final CommittedRecords records;
        private final Map<Integer, Long> firstOffsets;
        private final MessageReader messages;
        private final RowWriter keys;
        private final RowWriter rows;
        private final UnaryOperator<byte[]> kafkaKeys;
        private long rowsLeft;

        Messages(TopicScanner topic) {
            TableShape table = topic.place.shape();
            this.table = table.name();
            this.writing = topic.writing;
            this.records = new CommittedRecords(topic.place.topic());
            this.firstOffsets = records.firstOffsets();
            this.messages =
                    new MessageReader(
                            new MessageReader.Format(
                                    table, MessageReader.Envelope.DEBEZIUM, true, table.name()));
            this.keys = new RowWriter(table.rowType(), table.key());
            this.rows = new RowWriter(table.rowType());
            this.kafkaKeys = topic.place.kafkaKeys();
        }

        @Override
        public Kept keptAs(BinaryRowData row) {
            return new Kept(
                    new Bytes(kafkaKeys.apply(keys.toBytes(row))), new Bytes(rows.toBytes(row)));
        }

        @Override
        public boolean hasLostRows() {
            return firstOffsets.values().stream().anyMatch(offset -> offset > 0);
        }

        @Override
        public void replay(BiConsumer<Kept, Change> reader) {
            read(Long.MAX_VALUE, reader);
        }

        private void read(long mostRows, BiConsumer<Kept, Change> reader) {
            rowsLeft = mostRows;
            var unused =
                    records.hasAnyFrom(
                            firstOffsets,
                            record -> {
                                if (record.value() != null) {
                                    give(
                                            messages.read(
                                                    record.value(),
                                                    record.key(),
                                                    Origin.computed()),
                                            record,
                                            reader);
                                } else if (Marker.on(record)
                                        .filter(marker -> marker.table().equals(table))
                                        .isPresent()) {
                                    // A snapshot's start marker may be the only record that names
                                    // its writer.
                                    refuseIfForeign(record);
                                }
                                return rowsLeft <= 0;
                            });
        }

        private void give(
                List<Event> events,
                ConsumerRecord<byte[], byte[]> record,
                BiConsumer<Kept, Change> reader) {
            if (events.isEmpty()) {
                return;
            }
            Event last = events.get(events.size() - 1);
            if (last instanceof Reject reject) {
                throw refusal(record, "does not fit the table's key: " + reject.detail());
            }
            if (!(last instanceof Change change)) {
                throw refusal(record, "is another tool's truncate");
            }
            Kept kept = keptAs(change.row());
            if (!Arrays.equals(kept.key().array(), record.key())) {
                throw refusal(record, "has another key than the table has now");
            }
            refuseIfForeign(record);
            rowsLeft--;
            if (events.get(0) instanceof Reject) {
                // An edit has changed a column's type. The row is there, and equals no new one.
                reader.accept(
                        new Kept(kept.key(), Bytes.EMPTY), change.withRows(null, change.row()));
            } else {
                reader.accept(kept, change);
            }
        }

        private void refuseIfForeign(ConsumerRecord<byte[], byte[]> record) {
            if (writing.anotherHasSigned(record)) {
                throw refusal(record, "is another job's, whose rows would be deleted");
            }
        }

        private NonRecoverableException refusal(
                ConsumerRecord<byte[], byte[]> record, String fault) {
            return writing.refusal(
                    "cannot have its rows replaced: the message at offset %d of partition %d %s. Write to a new topic, under a new name in the script."
                            .formatted(record.offset(), record.partition(), fault));
        }
    }
}
