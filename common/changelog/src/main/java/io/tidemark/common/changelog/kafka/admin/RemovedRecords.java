package io.tidemark.common.changelog.kafka.admin;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Map;
import java.util.Set;

/**
 * Tells whether retention or compaction has removed records. Kafka does not say, so this looks for
 * offsets without a record, among those that are old enough. A transaction's marker is such an
 * offset too.
 */
public record RemovedRecords(Topic topic) {
    /** Whether more offsets are empty right at one of these than so many markers explain. */
    public boolean followAny(Map<Integer, Long> offsets, int markers) {
        CommittedRecords log = new CommittedRecords(topic);
        Map<Integer, Long> first = log.firstOffsets();
        Map<Integer, Long> compacted = compactedUpTo(offsets.keySet());
        return offsets.entrySet().stream()
                .anyMatch(
                        from -> {
                            long until = from.getValue() + markers + 1;
                            return first.getOrDefault(from.getKey(), 0L) >= until
                                    || (compacted.getOrDefault(from.getKey(), 0L) >= until
                                            && log.hasGap(
                                                    from.getKey(),
                                                    from.getValue(),
                                                    until,
                                                    markers + 1));
                        });
    }

    /** Whether compaction may have removed a record at or after one of these offsets. */
    public boolean mayLieAfter(Map<Integer, Long> offsets) {
        CommittedRecords log = new CommittedRecords(topic);
        return compactedUpTo(offsets.keySet()).entrySet().stream()
                .anyMatch(
                        until ->
                                log.hasGap(
                                        until.getKey(),
                                        requireNonNull(offsets.get(until.getKey())),
                                        until.getValue(),
                                        1));
    }

    /** For each partition, the first offset that is too young for compaction. */
    private Map<Integer, Long> compactedUpTo(Set<Integer> partitions) {
        return topic.compaction()
                .map(
                        compaction ->
                                new CommittedRecords(topic)
                                        .firstOffsetsSince(
                                                partitions, Instant.now().minus(compaction.lag())))
                .orElse(Map.of());
    }
}
