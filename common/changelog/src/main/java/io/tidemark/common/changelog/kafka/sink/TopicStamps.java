package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.changelog.kafka.StampHeader;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.error.NonRecoverableException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Finds the stamps that the rows of one table in a topic bear. */
final class TopicStamps {
    private final TopicWriterSpec writer;
    private final Predicate<byte @Nullable []> ownKeys;
    private final Set<SourceStamp> found = new HashSet<>();

    private TopicStamps(TopicWriterSpec writer, TopicTable table) {
        this.writer = writer;
        this.ownKeys = table.ownKeys();
    }

    /** Reads the topic to its end. Empty if a row has no stamp, or another job has written it. */
    static Set<SourceStamp> read(TopicTable table, TopicWriterSpec writer) {
        CommittedRecords records = new CommittedRecords(table.topic());
        TopicStamps stamps = new TopicStamps(writer, table);
        Map<Integer, Long> starts = records.firstOffsets();
        if (starts.isEmpty()
                || records.hasAnyWrittenFrom(starts, stamps::isForeign)
                || stamps.found.isEmpty()) {
            return Set.of();
        }
        try {
            var unused = new TopicScanner(table, writer).open();
            return stamps.found;
        } catch (NonRecoverableException e) {
            // The key's type was edited, and the old messages do not fit it.
            return Set.of();
        }
    }

    private boolean isForeign(ConsumerRecord<byte[], byte[]> record) {
        if (writer.anotherHasSigned(record)) {
            return true;
        } else if (record.value() == null
                || record.value().length == 0
                || !ownKeys.test(record.key())) {
            return false;
        }
        Optional<SourceStamp> stamp = StampHeader.on(record);
        stamp.ifPresent(found::add);
        return stamp.isEmpty();
    }
}
