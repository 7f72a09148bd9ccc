package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.ExactHeader;
import io.tidemark.common.changelog.kafka.Marker;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.TopicLayout;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.format.ValueNotation;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.normalize.RowLayouts;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads again what has passed a dormant key index, so that the index comes to hold the rows that
 * its readers have.
 */
final class TopicSeeds implements AutoCloseable {
    /** With a day to spare, in which to read the seeds. */
    private static final long UNCOMPACTED_MS = TopicLayout.UNCOMPACTED.minusDays(1).toMillis();

    private static final Duration POLL = Duration.ofMillis(20);

    private final TopicSource source;
    private final CommittedRecords records;
    private final MessageReader messages;
    private final ExactHeader header;
    private final UnaryOperator<BinaryRowData> conversion;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();
    private @Nullable TopicPartition assigned;

    /** {@code columns} are those under which the changes were first read. */
    TopicSeeds(TopicSource source, RowType columns) {
        TableShape now = source.format().table();
        this.source = source;
        this.conversion =
                RowLayouts.conversion(columns, now.rowType())
                        .orElseThrow(
                                () ->
                                        refusal(
                                                source,
                                                "the table's columns were edited twice meanwhile"));
        // A renamed column keeps its place.
        List<Integer> key =
                now.key().stream()
                        .map(
                                place -> {
                                    int named =
                                            columns.getFieldIndex(
                                                    now.rowType().getFieldNames().get(place));
                                    return named < 0 ? place : named;
                                })
                        .toList();
        TableShape then = new TableShape(now.name(), columns, key);
        Set<String> unused = new HashSet<>(columns.getFieldNames());
        then.keyNames().forEach(unused::remove);
        this.messages =
                new MessageReader(
                        new MessageReader.Format(
                                then,
                                MessageReader.Envelope.AUTO,
                                true,
                                source.format().onlyTable(),
                                ValueNotation.DEFAULT,
                                new ColumnUse(unused, null)));
        this.header = new ExactHeader(then);
        this.records = new CommittedRecords(source.topic());
        this.consumer = records.open(IsolationLevel.READ_COMMITTED);
    }

    /**
     * Whether compaction can have removed neither this record nor, for its sake, an earlier one.
     */
    static boolean isUncompacted(ConsumerRecord<byte[], byte[]> record, long nowMs) {
        return nowMs - record.timestamp() < UNCOMPACTED_MS;
    }

    /** Sends the next seed of a partition, if one has been fetched, and moves its position on. */
    void step(int partition, ExactPosition position, Consumer<Change> seeds) {
        TopicPartition place = new TopicPartition(source.topic().name(), partition);
        if (!place.equals(assigned)) {
            assigned = place;
            position.seedingSinceMs =
                    position.seededUpTo == 0 ? System.currentTimeMillis() : position.seedingSinceMs;
            fetched = Collections.emptyIterator();
            consumer.assign(List.of(place));
            consumer.seek(place, position.seededUpTo);
        }
        if (!fetched.hasNext()) {
            position.seededUpTo = Math.min(consumer.position(place), position.end);
            fetched = consumer.poll(POLL).iterator();
            if (!fetched.hasNext()
                    && consumer.endOffsets(List.of(place)).getOrDefault(place, 0L) < position.end) {
                throw refusal(source, "it is shorter than it was");
            }
        } else {
            ConsumerRecord<byte[], byte[]> record = fetched.next();
            position.seededUpTo = Math.min(record.offset() + 1, position.end);
            if (record.offset() < position.end) {
                send(record, position, seeds);
            }
        }
        if (position.seededUpTo == position.end && position.seeds != position.changes) {
            demandNewestRows(partition, position, seeds);
        }
    }

    private void send(
            ConsumerRecord<byte[], byte[]> record, ExactPosition position, Consumer<Change> seeds) {
        Origin origin = Origin.computed();
        if (header.on(record) == ExactHeader.NONE) {
            return;
        }
        if (record.value() == null) {
            // Compaction may remove a delete after its row has been sent.
            messages.readTombstone(record.key(), origin).forEach(event -> send(event, seeds));
            return;
        }
        for (Event event : messages.read(record.value(), record.key(), origin)) {
            position.seeds += event instanceof Change ? 1 : 0;
            send(event, seeds);
        }
    }

    private void send(Event event, Consumer<Change> seeds) {
        if (event instanceof Change change) {
            seeds.accept(change.withRows(convert(change.before()), convert(change.after())));
        }
    }

    private @Nullable BinaryRowData convert(@Nullable BinaryRowData row) {
        return row == null ? null : conversion.apply(row);
    }

    /** Some changes are gone. That does no harm if each has given way to a later seed. */
    private void demandNewestRows(int partition, ExactPosition position, Consumer<Change> seeds) {
        var unused =
                records.hasAnyFrom(
                        Map.of(partition, position.end),
                        next -> {
                            if (endsLastChange(next, header, position)) {
                                send(next, position, seeds);
                            }
                            return !isMarker(next);
                        });
        if (isNextOld(records, header, partition, position)
                || outlastsTombstones(position)
                || records.firstOffsets().getOrDefault(partition, 0L) > 0
                || !source.topic().keepsChanges()) {
            throw refusal(source, "retention or compaction has removed some of them");
        }
    }

    /** Whether a delete may have vanished with its tombstone, since its row was sent as a seed. */
    private boolean outlastsTombstones(ExactPosition position) {
        long tookMs = System.currentTimeMillis() - position.seedingSinceMs;
        return source.topic()
                .compaction()
                .filter(compaction -> tookMs >= compaction.deleteRetention().toMillis())
                .isPresent();
    }

    /**
     * Whether the first message that has not passed is old enough to have displaced earlier ones.
     */
    static boolean isNextOld(
            CommittedRecords records, ExactHeader header, int partition, ExactPosition position) {
        long nowMs = System.currentTimeMillis();
        AtomicBoolean isOld = new AtomicBoolean();
        var unused =
                records.hasAnyFrom(
                        Map.of(partition, position.end),
                        next -> {
                            boolean isNew =
                                    !isMarker(next) && !endsLastChange(next, header, position);
                            isOld.set(isNew && !isUncompacted(next, nowMs));
                            return isNew;
                        });
        return isOld.get();
    }

    private static boolean isMarker(ConsumerRecord<byte[], byte[]> record) {
        return record.headers().lastHeader(Marker.HEADER) != null;
    }

    /** Whether it is the tombstone of the last change that has passed. */
    private static boolean endsLastChange(
            ConsumerRecord<byte[], byte[]> record, ExactHeader header, ExactPosition position) {
        return record.value() == null && header.on(record) == position.changes;
    }

    static NonRecoverableException refusal(TopicSource source, String cause) {
        return new NonRecoverableException(
                "%s: this job has kept no copy of the rows of topic '%s', and needs one now, but %s. Start it with --resnapshot %s, and --rebuild for each stream that reads that table. Behind a join or an aggregate, start without the saved state."
                        .formatted(
                                source.topic().declaredAt(),
                                source.topic().name(),
                                cause,
                                source.format().table().name()));
    }

    @Override
    public void close() {
        consumer.close();
    }
}
