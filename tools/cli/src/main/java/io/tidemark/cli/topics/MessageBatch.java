package io.tidemark.cli.topics;

import io.tidemark.common.changelog.kafka.TableMeta;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one poll, without tombstones and markers.
 *
 * @param position the next offset to read after them, for each assigned partition
 */
public record MessageBatch(List<Message> messages, Map<Integer, Long> position) {
    /** A change, or with {@code meta} a table's description. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
    public record Message(
            int partition,
            long offset,
            byte @Nullable [] key,
            byte[] value,
            @Nullable TableMeta meta) {}
}
