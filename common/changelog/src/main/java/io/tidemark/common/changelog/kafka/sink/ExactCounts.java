package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.ExactHeader;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.state.UnionState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the rows of each partition for their {@link ExactHeader}. It stops for good when a row
 * might not follow from those before it: at a gap, and at a start with another recipe.
 */
final class ExactCounts {
    private static final StoredFormat FORMAT = new StoredFormat("exact rows written", 1);
    private static final long ENDED = Long.MAX_VALUE;

    private final ExactHeader header;
    private final UnionState state;
    private final Map<Integer, Long> counts = new HashMap<>();
    private String recipe;

    /**
     * @param recipe all that decides how a row is written, or empty if the rows are not exact
     */
    ExactCounts(TableShape table, String recipe, StateInitializationContext context)
            throws Exception {
        this.header = new ExactHeader(table);
        this.state = new UnionState(context, FORMAT);
        List<ByteReader> restored = state.restored();
        this.recipe = context.isRestored() && restored.isEmpty() ? "" : recipe;
        for (ByteReader stored : restored) {
            this.recipe = stored.readText().equals(this.recipe) ? this.recipe : "";
            while (stored.hasMore()) {
                counts.merge(stored.readInt(), stored.readLong(), Math::max);
            }
        }
    }

    void end(int partition) {
        counts.put(partition, ENDED);
    }

    /**
     * The header's value, if the record gets one. A tombstone is not counted, since its delete is.
     */
    byte @Nullable [] next(OutgoingRecord record) {
        long count = recipe.isEmpty() ? ENDED : counts.getOrDefault(record.partition(), 0L);
        if (count == ENDED || record.markerHeader() != null) {
            return null;
        }
        counts.put(record.partition(), count + (record.value() == null ? 0 : 1));
        return header.valueOf(count);
    }

    void save() throws Exception {
        state.store(
                out -> {
                    out.writeText(recipe);
                    counts.forEach((partition, count) -> out.writeLong(partition).writeLong(count));
                });
    }
}
